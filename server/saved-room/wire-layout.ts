// A client that rides through keeps the schema that it was first told. A release may have changed that since.
import { Schema } from '@colyseus/schema';
import { type Class, classesIn, declaredFields, type FieldType } from '../colyseus/schema.ts';

/** For each class by its number: whether clients are ever told that number, and its fields in their order. */
type WireLayout = [isSubclass: boolean, fields: [name: string, type: string | number | object][]][];

const layouts = new WeakMap<Class, string>();

export function wireLayoutOf(state: Class): string {
  const known = layouts.get(state);
  if (known) return known;
  const classes = classesIn(state);
  const spell = (type: FieldType): string | number | object => {
    if (typeof type !== 'object') return typeof type === 'string' ? type : classes.indexOf(type);
    const [kind = '', item] = Object.entries(type)[0] ?? [];
    return { [kind]: kind === 'quantized' ? JSON.stringify(item) : spell(item as FieldType) };
  };
  const layout: WireLayout = classes.map((type) => [
    Object.getPrototypeOf(type).name !== Schema.name,
    declaredFields(type).map(({ name, type: fieldType }) => [name, spell(fieldType)]),
  ]);
  layouts.set(state, JSON.stringify(layout));
  return layouts.get(state) as string;
}

/** Whether a client that knows the old layout reads the new one rightly. It skips fields that were added at the end. */
export function canRead(oldLayout: string, newLayout: string): boolean {
  const [old, next]: WireLayout[] = [JSON.parse(oldLayout), JSON.parse(newLayout)];
  const checked = new Set<string>();
  const fitsType = (was: unknown, now: unknown): boolean => {
    if (typeof was === 'number' && typeof now === 'number') return fitsClass(was, now);
    if (typeof was !== 'object' || typeof now !== 'object' || !was || !now) return was === now;
    return Object.entries(was).every(([kind, item]) => fitsType(item, Reflect.get(now, kind)));
  };
  const fitsClass = (was: number, now: number): boolean => {
    if (checked.size === checked.add(`${was} ${now}`).size) return true;
    const fields = next?.[now]?.[1];
    return !!old?.[was]?.[1].every(
      ([name, type], at) => fields?.[at]?.[0] === name && fitsType(type, fields[at]?.[1]),
    );
  };
  return fitsClass(0, 0) && !!old?.every(([isSubclass], number) => !isSubclass || fitsClass(number, number));
}

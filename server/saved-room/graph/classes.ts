import { type Class, classesIn, declaredFields, isSchemaClass } from '../../colyseus/schema.ts';

/** As written, and as esbuild and tsc compile it for older targets. */
const PRIVATE_FIELD = /\.#[\w$]|__privateAdd|__classPrivateField/;

/** Such fields can be neither read from outside nor made without the constructor. */
export const hasPrivateFields = (type: Class): boolean =>
  !!type.prototype && (PRIVATE_FIELD.test(String(type)) || hasPrivateFields(Object.getPrototypeOf(type)));

const samples = new WeakMap<Class, object | undefined>();

/** A new instance of a schema class. Nothing, if its constructor needs arguments. */
export function sampleOf(type: Class): object | undefined {
  if (samples.has(type)) return samples.get(type);
  try {
    samples.set(type, new type());
  } catch {
    samples.set(type, undefined);
  }
  return samples.get(type);
}

/** The names under which a room's classes are saved. */
export class Classes {
  readonly #labels = new Map<Class, string>();
  readonly #types = new Map<string, Class>();
  readonly #listed: ReadonlySet<Class>;

  /** Every class that the state's schema can hold is known without being listed. */
  constructor(state: Class | undefined, listed: readonly Class[] = []) {
    this.#listed = new Set(listed);
    this.add(state ? [state, ...listed] : listed);
  }

  add(types: readonly Class[]): void {
    const reachable = types.flatMap((type) => (isSchemaClass(type) ? classesIn(type) : [type]));
    const all = [...new Set(reachable)].filter((type) => !this.#labels.has(type));
    for (const type of all) {
      // `schema()` calls every class that it is given no name for "klass".
      const named = type.name !== 'klass' && all.every((other) => other === type || other.name !== type.name);
      const fields = declaredFields(type).map(({ name }) => name);
      let label = named ? type.name : `${type.name}(${fields})`;
      while (this.#types.has(label)) label += "'";
      this.#labels.set(type, label);
      this.#types.set(label, type);
    }
  }

  labelOf(type: Class): string | undefined {
    return this.#labels.get(type);
  }

  isListed(type: Class): boolean {
    return this.#listed.has(type);
  }

  /** Where a field admits only one class, that class may have been renamed since. */
  resolve(label: string | undefined, declared?: Class): Class | undefined {
    if (label === undefined) return declared;
    const found = this.#types.get(label);
    if (!declared || found === declared || found?.prototype instanceof declared) return found;
    return [...this.#labels.keys()].some((type) => type.prototype instanceof declared) ? undefined : declared;
  }
}

import { Schema } from '@colyseus/schema';
import type { z } from 'zod';
import { SMOOTH_TICK, speedFieldOf } from '../../../shared/protocol/smooth.ts';
import { definitionOf } from '../zod-shape.ts';
import {
  defineClass,
  type Field,
  type ItemShape,
  type ObjectShape,
  type SchemaClass,
  type Shape,
  wireTypeOf,
} from './shape.ts';
import { canBeMissing, chooserOf, optionsOf, valuesOf } from './zod-union.ts';

/** By a field's name, or the end of its path: how far from the truth a client's value may be. */
export type Smooth = Readonly<Record<string, number>>;

/** The most that a Colyseus schema holds. */
export const MOST_FIELDS = 63;

type Member = [name: string, source: Field['source'], schema: unknown];

const cannotShow = (path: string, what: string, remedy = 'Leave it out') =>
  new Error(`mirror cannot show ${path}, ${what}. ${remedy}, or write the view and project yourself`);

/** Colyseus keeps a class's fields in one object, by number and by name, beside entries of its own. */
const isReserved = (name: string, count: number) =>
  name in Schema.prototype || name.startsWith('~') || (String(Number(name) >>> 0) === name && +name < count);

/** The wire types that a schema's values need, if they are all strings, numbers or booleans. */
function primitiveTypesOf(option: unknown): string[] | undefined {
  const { type } = definitionOf(option);
  // Colyseus's `number` sends a small integer in a byte, but rounds a fraction to 32 bits.
  const numberType = (isInteger: unknown) => (isInteger ? 'number' : 'float64');
  if (type === 'string' || type === 'boolean') return [type];
  if (type === 'number') return [numberType((option as z.ZodNumber).isInt)];
  return valuesOf(option)
    ?.filter((value) => value !== null && value !== undefined)
    .map((value) => (typeof value === 'number' ? numberType(Number.isInteger(value)) : typeof value));
}

/** The one wire type that holds the values of all these options. */
function commonTypeOf(options: unknown[]): string | undefined {
  const types = new Set(options.flatMap((option) => primitiveTypesOf(option) ?? ['other']));
  if (types.has('float64')) types.delete('number');
  const [type = 'boolean'] = types;
  return types.size <= 1 && ['string', 'boolean', 'number', 'float64'].includes(type) ? type : undefined;
}

function hasId(option: unknown): boolean {
  const id = definitionOf(option).shape?.id;
  return !!id && !id.safeParse(undefined).success && !id.safeParse(null).success;
}

class ShapeReader {
  readonly unusedSmooth: Set<string>;

  constructor(private readonly smooth: Smooth) {
    this.unusedSmooth = new Set(Object.keys(smooth));
  }

  shapeOf(schema: unknown, path: string, ancestors: unknown[]): Shape {
    const options = optionsOf(schema);
    const type = commonTypeOf(options);
    if (type) return { kind: 'primitive', type, path };
    if (options.some((option) => ancestors.includes(option))) throw cannotShow(path, 'which holds itself');
    const within = [...ancestors, ...options];
    if (options.length > 1 || valuesOf(options[0])) return this.#union(options, path, within);
    const definition = definitionOf(options[0]);
    switch (definition.type) {
      case 'object':
        return this.#object(membersOf(options[0]), path, within);
      case 'tuple':
        return this.#tuple(definition, path, within);
      case 'record':
        return { kind: 'map', item: this.#item(definition.valueType, path, within, false) };
      case 'array': {
        const hasGaps = canBeMissing(definition.element);
        const item = this.#item(definition.element, path, within, hasGaps);
        const isKeyed = !hasGaps && optionsOf(definition.element).every(hasId);
        return isKeyed ? { kind: 'map', item, key: 'id' } : { kind: 'array', item };
      }
      default:
        throw cannotShow(path, `which is a zod ${definition.type}`);
    }
  }

  /** Colyseus's collections hold neither gaps nor other collections, so each such item goes in a `{ value }`. */
  #item(schema: unknown, path: string, ancestors: unknown[], hasGaps: boolean): ItemShape {
    const shape = this.shapeOf(schema, `${path}[]`, ancestors);
    if (!hasGaps && shape.kind !== 'array' && shape.kind !== 'map') return shape;
    const Class = defineClass(`${path}[]`, [['value', wireTypeOf(shape)]]);
    return { kind: 'object', Class, fields: [{ name: 'value', index: 0, shape, source: (item) => item }] };
  }

  #tuple({ items, rest }: { items: unknown[]; rest?: unknown }, path: string, ancestors: unknown[]): Shape {
    const parts = rest ? [...items, rest] : items;
    const type = parts.some(canBeMissing) ? undefined : commonTypeOf(parts.flatMap(optionsOf));
    if (type) return { kind: 'array', item: { kind: 'primitive', type, path: `${path}[]` } };
    if (rest) throw cannotShow(path, 'a tuple of several types and no fixed length', 'Make it an object');
    const members = items.map((item, index): Member => [`_${index}`, index, item]);
    return this.#object(members, path, ancestors);
  }

  #union(options: unknown[], path: string, ancestors: unknown[]): Shape {
    if (options.some((option) => definitionOf(option).type !== 'object'))
      throw cannotShow(path, 'which has values of several types', 'Make each an object');
    const Class = defineClass(path, []);
    const shapes = options.map((option) => this.#object(membersOf(option), path, ancestors, Class));
    return { kind: 'union', Class, options: shapes, choose: chooserOf(options, path) };
  }

  #object(members: Member[], path: string, ancestors: unknown[], Base?: SchemaClass): ObjectShape {
    const added: [name: string, type: string][] = [];
    const addField = (name: string) => members.length + added.push([name, 'number']) - 1;
    const fields = members.map(([name, source, schema], index): Field => {
      const shape = this.shapeOf(schema, `${path}.${name}`, ancestors);
      const within = this.#smoothnessOf(`${path}.${name}`);
      if (within === undefined) return { name, index, source, shape };
      if (shape.kind !== 'primitive' || !['number', 'float64'].includes(shape.type) || canBeMissing(schema))
        throw new Error(`${path}.${name} cannot be smooth, since it is not always a number`);
      const smooth = { within, speedIndex: addField(speedFieldOf(name)) };
      return { name, index, source, shape: { ...shape, type: 'number' }, smooth };
    });
    const smoothTickIndex = added.length > 0 ? addField(SMOOTH_TICK) : undefined;
    const types = [
      ...fields.map(({ name, shape }): [string, unknown] => [name, wireTypeOf(shape)]),
      ...added,
    ];
    if (types.length > MOST_FIELDS)
      throw cannotShow(path, `which needs more than ${MOST_FIELDS} fields`, 'Group some in an object');
    for (const { name } of fields) {
      if (isReserved(name, types.length)) throw cannotShow(`${path}.${name}`, 'whose name Colyseus uses');
      if (added.some(([other]) => other === name))
        throw cannotShow(`${path}.${name}`, 'whose name the smooth fields use');
    }
    return { kind: 'object', Class: defineClass(path, types, Base), fields, smoothTickIndex };
  }

  /** The longest key that fits wins. */
  #smoothnessOf(path: string): number | undefined {
    const plainPath = path.replaceAll('[]', '');
    const keys = Object.keys(this.smooth).filter((key) => `.${plainPath}`.endsWith(`.${key}`));
    for (const key of keys) this.unusedSmooth.delete(key);
    const [longest] = keys.sort((one, other) => other.length - one.length);
    return longest === undefined ? undefined : this.smooth[longest];
  }
}

const membersOf = (object: unknown): Member[] =>
  Object.entries(definitionOf(object).shape).map(([name, schema]) => [name, name, schema]);

/** The shape of a zod object. Errors call it by `name`. */
export function shapeOfZod(object: unknown, name: string, smooth: Smooth = {}): ObjectShape {
  const isError = (within: number) => Number.isFinite(within) && within > 0;
  if (typeof smooth !== 'object' || !smooth || !Object.values(smooth).every(isError))
    throw new Error('smooth must give each field the error that it may have, above 0, as in { x: 0.05 }');
  const reader = new ShapeReader(smooth);
  const shape = reader.shapeOf(object, name, []) as ObjectShape;
  const [unused] = reader.unusedSmooth;
  if (unused !== undefined) throw new Error(`smooth names "${unused}", but ${name} shows no such field`);
  return shape;
}

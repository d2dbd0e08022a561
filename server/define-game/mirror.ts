import type { ArraySchema, MapSchema, Schema } from '@colyseus/schema';
import * as colyseus from '@colyseus/schema';
import type { z } from 'zod';
import { coreOf, definitionOf } from './zod-shape.ts';

type MirroredValue<Value> = Value extends null
  ? undefined
  : Value extends readonly (infer Item)[]
    ? Item extends { id: string | number }
      ? MapSchema<Mirrored<Item>>
      : ArraySchema<MirroredValue<Item>>
    : Value extends object
      ? string extends keyof Value
        ? MapSchema<MirroredValue<Value[keyof Value]>>
        : Mirrored<Value>
      : Value;

/** What a client sees of some plain data. A list of things that have an `id` is a map, and null is undefined. */
export type Mirrored<Shown> = Schema & { [Key in keyof Shown]: MirroredValue<Shown[Key]> };

// biome-ignore lint/suspicious/noExplicitAny: the types are made at run time
type Any = any;

interface Reflector {
  /** As `@colyseus/schema` declares it. */
  type: Any;
  isCollection?: boolean;
  /** Brings what is shown up to date, in place if it can, and returns it. */
  sync(shown: Any, value: Any): unknown;
}

const primitive = (type: string): Reflector => ({ type, sync: (_shown, value) => value });

const cannotShow = (path: string, what: string, remedy = 'Leave it out') =>
  new Error(`mirror cannot show ${path}, ${what}. ${remedy}, or write the view and project yourself`);

function objectReflector(shape: Record<string, unknown>, path: string): Reflector {
  const fields = Object.entries(shape).map(
    ([key, field]) => [key, reflectorOf(field, `${path}.${key}`)] as const,
  );
  const reserved = fields.find(([key]) => key in colyseus.Schema.prototype);
  if (reserved) throw cannotShow(`${path}.${reserved[0]}`, 'whose name Colyseus uses');
  const builders = fields.map(([key, { type }]) => [key, new colyseus.FieldBuilder(type).optional()]);
  const Shown: Any = colyseus.schema(Object.fromEntries(builders), path);
  return {
    type: Shown,
    sync(shown = new Shown(), value) {
      for (const [key, { sync }] of fields) {
        const field = value[key] ?? undefined;
        shown[key] = field === undefined ? undefined : sync(shown[key], field);
      }
      return shown;
    },
  };
}

function itemReflector(schema: unknown, path: string): Reflector {
  const item = reflectorOf(schema, `${path}[]`);
  if (item.isCollection) throw cannotShow(path, 'since Colyseus has no list of lists', 'Keep it as one list');
  if (schema !== coreOf(schema))
    throw cannotShow(
      path,
      'since Colyseus has no list with gaps',
      "Let a value such as '' or 0 stand for nothing",
    );
  return item;
}

function mapReflector(item: Reflector, entriesOf: (value: Any) => [string, unknown][]): Reflector {
  return {
    type: { map: item.type },
    isCollection: true,
    sync(shown = new colyseus.MapSchema(), value) {
      const entries = entriesOf(value);
      for (const [key, each] of entries) shown.set(key, item.sync(shown.get(key), each));
      const live = new Set(entries.map(([key]) => key));
      if (shown.size > live.size) for (const key of [...shown.keys()]) if (!live.has(key)) shown.delete(key);
      return shown;
    },
  };
}

function listReflector(item: Reflector): Reflector {
  return {
    type: { array: item.type },
    isCollection: true,
    sync(shown = new colyseus.ArraySchema(), values: unknown[]) {
      while (shown.length > values.length) shown.pop();
      for (const [at, value] of values.entries()) {
        const next = item.sync(shown[at], value);
        if (at >= shown.length) shown.push(next);
        else if (shown[at] !== next) shown[at] = next;
      }
      return shown;
    },
  };
}

/** Of an enum, a literal or a union whose values are all of one type. */
function choiceReflector({ entries, values, options }: Any, path: string): Reflector {
  const types = new Set<string>(
    options?.map((option: unknown) => reflectorOf(option, path).type) ??
      (values ?? Object.values(entries)).map((value: unknown) => typeof value),
  );
  const [type] = [...types].map((each) => (each === 'number' ? 'float64' : each));
  if (types.size === 1 && typeof type === 'string' && type !== 'object') return primitive(type);
  throw cannotShow(path, 'which has values of several types');
}

function reflectorOf(schema: unknown, path: string): Reflector {
  const core = coreOf(schema);
  const definition = definitionOf(core);
  switch (definition.type) {
    case 'string':
    case 'boolean':
      return primitive(definition.type);
    case 'number':
      // Colyseus's `number` sends a small integer in a byte, but rounds a fraction to 32 bits.
      return primitive((core as z.ZodNumber).isInt ? 'number' : 'float64');
    case 'enum':
    case 'literal':
    case 'union':
      return choiceReflector(definition, path);
    case 'object':
      return objectReflector(definition.shape, path);
    case 'record':
      return mapReflector(itemReflector(definition.valueType, path), Object.entries);
    case 'array': {
      const item = itemReflector(definition.element, path);
      const id = definitionOf(definition.element).shape?.id;
      if (!id || id.safeParse(undefined).success || id.safeParse(null).success) return listReflector(item);
      return mapReflector(item, (items) => items.map((each: Any) => [String(each.id), each]));
    }
    default:
      throw cannotShow(path, `which is a zod ${definition.type}`);
  }
}

/**
 * A game's `view` and `project`, which show every client the part of the world that this schema describes.
 * It visits all of that part on every tick, so a game with thousands of things does better to write its own.
 */
export function mirror<Shown extends object>(
  shown: z.ZodType<Shown>,
): { view: new () => Mirrored<Shown>; project(world: Shown, view: Mirrored<Shown>): void } {
  if (definitionOf(shown)?.type !== 'object')
    throw new Error('Pass mirror a zod object, such as World.omit({ rng: true })');
  const { type, sync } = reflectorOf(shown, 'world');
  return { view: type, project: (world, view) => void sync(view, world) };
}

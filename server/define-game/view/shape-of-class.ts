import { encode, Metadata, Schema } from '@colyseus/schema';
import type { ListChanges } from './list-changes.ts';
import type { Any, Field, ItemShape, ObjectShape, SchemaClass, Shape } from './shape.ts';

type ItemOf<Value> = Value extends { get(key: string): infer Item }
  ? NonNullable<Item>
  : Value extends Iterable<infer Item>
    ? Item
    : Value;

/**
 * Where the fields of a view come from, if not from the data's field of the same name. Each has a function that
 * works it out or, if it holds objects, the sources of their fields.
 */
export type Sources<World, Cache, Data, View> = {
  [Name in Exclude<keyof View, keyof Schema>]?:
    | ((data: Data, world: World) => unknown)
    | (Name extends keyof Data
        ? Sources<World, Cache, ItemOf<NonNullable<Data[Name]>>, ItemOf<View[Name]>>
        : never);
} & {
  /** For a map of objects, which shows a list: the field of each item that is its key. It is `id` unless given. */
  $key?: keyof Data & string;
  /** For such a map: where rules report what they do to the list. No other item is then compared. */
  $changes?(cache: Cache): ListChanges<Data>;
};

const cannotFill = (path: string, what: string) =>
  new Error(`mirrorInto cannot fill ${path}, ${what}. Write the project yourself`);

function itemShapeOf(type: Any, sources: Any, path: string, ancestors: unknown[]): ItemShape {
  if (typeof type === 'string' && type in encode && !type.startsWith('big'))
    return { kind: 'primitive', type, path };
  if (Schema.is(type)) return shapeOfClass(type, sources, path, ancestors);
  throw cannotFill(path, `which is a ${typeof type === 'string' ? type : Object.keys(type)[0]}`);
}

function shapeOfField(type: Any, sources: Any, path: string, ancestors: unknown[]): Shape {
  const { $key: key = 'id', $changes: changes, ...rest } = sources;
  if (typeof type.map === 'string')
    return { kind: 'map', item: itemShapeOf(type.map, sources, `${path}[]`, ancestors) };
  if (type.map)
    return { kind: 'map', item: itemShapeOf(type.map, rest, `${path}[]`, ancestors), key, changes, path };
  if (type.array) return { kind: 'array', item: itemShapeOf(type.array, sources, `${path}[]`, ancestors) };
  return itemShapeOf(type, sources, path, ancestors);
}

function isSentAsUsual({ [Symbol.metadata]: metadata }: Any, index: number): boolean {
  const marks = [
    Metadata.hasViewTagAtIndex,
    Metadata.hasUnreliableAtIndex,
    Metadata.hasPatchOnlyAtIndex,
    Metadata.hasFullStateOnlyAtIndex,
    Metadata.hasStreamAtIndex,
  ];
  return !marks.some((has) => has(metadata, index)) && !metadata[index].deprecated;
}

/** The shape of a hand-written schema class. */
export function shapeOfClass(
  Class: SchemaClass,
  sources: Any,
  path: string,
  ancestors: unknown[] = [],
): ObjectShape {
  if (ancestors.includes(Class)) throw cannotFill(path, 'which holds itself');
  const types = Metadata.getFields(Class);
  const unknown = Object.keys(sources).find((name) => !Object.hasOwn(types, name));
  if (unknown !== undefined)
    throw new Error(`mirrorInto has a source for ${path}.${unknown}, which the view lacks`);
  const fields = Object.entries(types).map(([name, type], index): Field => {
    if (!isSentAsUsual(Class, index))
      throw cannotFill(`${path}.${name}`, 'which is not sent to everyone in every patch');
    const given = Object.hasOwn(sources, name) ? sources[name] : {};
    const isWorkedOut = typeof given === 'function';
    const shape = shapeOfField(type, isWorkedOut ? {} : given, `${path}.${name}`, [...ancestors, Class]);
    return { name, index, shape, source: isWorkedOut ? given : name };
  });
  return { kind: 'object', Class, fields };
}

// A shape says how some plain data appears in a Colyseus schema. The encoder and `copyInto` both follow it.
import { FieldBuilder, type Schema, schema } from '@colyseus/schema';
import type { ListChanges } from './list-changes.ts';

// biome-ignore lint/suspicious/noExplicitAny: the types of a view are made at run time
export type Any = any;

export type SchemaClass = typeof Schema;

export interface PrimitiveShape {
  kind: 'primitive';
  /** As `@colyseus/schema` names it. */
  type: string;
  /** For errors. */
  path: string;
}

export interface Field {
  name: string;
  /** Its number on the wire. */
  index: number;
  shape: Shape;
  /** The property that holds its value, or a function that works it out. */
  source: string | number | ((value: Any, world: Any) => unknown);
  /** For a field that moves smoothly: how far a client's guess may be off, and the field that holds its speed. */
  smooth?: { within: number; speedIndex: number };
}

export interface ObjectShape {
  kind: 'object';
  Class: SchemaClass;
  fields: Field[];
  /** The field that holds the tick at which the smooth fields were last sent. */
  smoothTickIndex?: number;
}

/** Each option's class extends `Class`. */
export interface UnionShape {
  kind: 'union';
  Class: SchemaClass;
  options: ObjectShape[];
  /** The index of a value's option. */
  choose(value: Any): number;
}

/** Colyseus cannot put one collection straight into another. */
export type ItemShape = PrimitiveShape | ObjectShape | UnionShape;

export interface ArrayShape {
  kind: 'array';
  item: ItemShape;
}

export interface MapShape {
  kind: 'map';
  item: ItemShape;
  /** The data is a list whose items hold their key in this property. Without it, the data is a record. */
  key?: string;
  /** Where rules report what they do to the list, if they do. */
  changes?(cache: Any): ListChanges<object>;
  /** For errors about those reports. */
  path?: string;
}

export type Shape = ItemShape | ArrayShape | MapShape;

/** The type of a field of this shape, as `@colyseus/schema` declares it. */
export function wireTypeOf(shape: Shape): Any {
  if (shape.kind === 'primitive') return shape.type;
  return 'Class' in shape ? shape.Class : { [shape.kind]: wireTypeOf(shape.item) };
}

/** Every field starts out undefined. */
export function defineClass(
  name: string,
  types: [name: string, type: unknown][],
  Base?: SchemaClass,
): SchemaClass {
  const builders = types.map(([field, type]) => [field, new FieldBuilder(type as Any).optional()]);
  return schema(Object.fromEntries(builders), name, Base) as Any;
}

const isPresent = (item: unknown) => item !== undefined && item !== null;

/** The keys and items of a record. A map has no gaps, so a key whose item is null or undefined is left out. */
export function entriesOfRecord(record: Record<string, unknown>): [keys: string[], items: unknown[]] {
  const keys = Object.keys(record);
  const items = Object.values(record);
  if (items.every(isPresent)) return [keys, items];
  return [keys.filter((_, at) => isPresent(items[at])), items.filter(isPresent)];
}

/** A key as a client gets it. Two ids that differ only in half an emoji are the same key there. */
export const wireKeyOf = (id: unknown): string => String(id).toWellFormed();

// A room's objects are saved as a table, one row each, so that shared references, cycles and any depth need no
// special care. A row is the number of its shape, then its cells.
import * as colyseus from '@colyseus/schema';

// biome-ignore lint/suspicious/noExplicitAny: these are the user's objects, of any class
export type Loose = any;

const schemaCollections = {
  MapSchema: colyseus.MapSchema,
  ArraySchema: colyseus.ArraySchema,
  SetSchema: colyseus.SetSchema,
  CollectionSchema: colyseus.CollectionSchema,
  StreamSchema: colyseus.StreamSchema,
};

/** The kinds of object that have items rather than fields. */
export const collections = { ...schemaCollections, Map, Array, Set };

export const byteArrays = {
  Buffer,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

export type Kind = keyof typeof collections | keyof typeof byteArrays | 'Date' | 'record' | 'dictionary';

export interface Shape {
  /** A `dictionary` is a record with no prototype. */
  kind: Kind;
  /** Absent for a plain object. */
  class?: string;
  keys?: string[];
  /** Those of a schema's keys that it does not sync. */
  unsynced?: string[];
}

/** A plain value stands for itself. A list refers to a row, or spells what MessagePack would change. */
export type Cell =
  | string
  | number
  | boolean
  | null
  | undefined
  | Uint8Array
  | [row: number]
  | ['bigint' | 'utf16', string]
  | ['-0' | 'left out'];

export type Row = [shape: number, ...Cell[]];

/** The first row is the root. */
export interface Graph {
  shapes: Shape[];
  rows: Row[];
}

/** Where a schema keeps its declared fields, by index. */
export const VALUES = Symbol.for('$values');
export const ITEM_TYPE = Symbol.for('$childType');
/** Where a schema or a collection keeps its changes and its place in the state. */
export const CHANGES = Symbol.for('$changes');

// By this number rather than by class, since a CommonJS project has its own copy of the classes.
const kindsByNumber = new Map(
  Object.entries(schemaCollections).map(([kind, type]) => [type?.COLLECTION_KIND as unknown, kind as Kind]),
);
const builtInKinds = new Map<unknown, Kind>(
  Object.entries({ Map, Array, Set, Date, ...byteArrays }).map(([kind, type]) => [
    type.prototype,
    kind as Kind,
  ]),
).set(null, 'dictionary');

export const kindOf = (prototype: Loose): Kind =>
  builtInKinds.get(prototype) ?? kindsByNumber.get(prototype.constructor?.COLLECTION_KIND) ?? 'record';

export const isKeyed = (kind: Kind): boolean => kind === 'Map' || kind === 'MapSchema';

export const isObject = (value: unknown): value is Loose => typeof value === 'object' && value !== null;

/** Assignment would take a key named `__proto__` for the prototype. */
export function setField(holder: Loose, key: string, value: unknown): void {
  if (key !== '__proto__') holder[key] = value;
  else Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

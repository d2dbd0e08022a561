// A room's objects are saved as a table, one row each, so that shared references, cycles and any depth need no
// special care. A row is the number of its shape, then its cells.
import { isClientPrototype } from '../../colyseus/client-fields.ts';
import { collectionKindOf, schemaCollections } from '../../colyseus/schema.ts';
import { isViewPrototype } from '../../colyseus/view.ts';

// biome-ignore lint/suspicious/noExplicitAny: these are the user's objects, of any class
export type Loose = any;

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

/** A `dictionary` is a record with no prototype. */
export type Kind =
  | keyof typeof collections
  | keyof typeof byteArrays
  | 'Date'
  | 'StateView'
  | 'client'
  | 'record'
  | 'dictionary';

export interface Shape {
  kind: Kind;
  /** Absent for a plain object. */
  class?: string;
  /** Absent for a plain object whose keys come and go. Its row is then pairs of a key and a value, like a map's. */
  keys?: string[];
  /** Those of a schema's keys that it does not sync. */
  unsynced?: string[];
  /** Set for a synced set, collection or stream whose row is its next index, then pairs of an index and an item. */
  indexed?: true;
}

/**
 * A plain value stands for itself. A list refers to a row, spells what MessagePack would change, or names
 * something that a resumed room has of its own, such as its clock.
 */
export type Cell =
  | string
  | number
  | boolean
  | null
  | undefined
  | Uint8Array
  | [row: number]
  | ['bigint' | 'utf16' | 'own', string]
  | ['-0' | 'left out'];

export type Row = [shape: number, ...Cell[]];

/** The first row is the root. A row keeps its number for as long as its object lives, so there may be gaps. */
export interface Graph {
  shapes: Shape[];
  rows: (Row | null)[];
  /** By row: the number by which clients know that object. */
  refIds?: (number | null)[];
}

const builtInKinds = new Map<unknown, Kind>(
  Object.entries({ Map, Array, Set, Date, ...byteArrays }).map(([kind, type]) => [
    type.prototype,
    kind as Kind,
  ]),
)
  .set(null, 'dictionary')
  .set(Object.prototype, 'record');

export const kindOf = (prototype: Loose): Kind =>
  builtInKinds.get(prototype) ??
  collectionKindOf(prototype.constructor) ??
  (isViewPrototype(prototype) ? 'StateView' : isClientPrototype(prototype) ? 'client' : 'record');

export const kindIn = (object: object): Kind => kindOf(Object.getPrototypeOf(object));
export const isKeyed = (kind: Kind): boolean => kind === 'Map' || kind === 'MapSchema';
export const isList = (kind: Kind): boolean => kind in collections && !isKeyed(kind);
export const isRecord = (kind: Kind): boolean => kind === 'record' || kind === 'dictionary';
export const isObject = (value: unknown): value is Loose => typeof value === 'object' && value !== null;

export const rowIn = (cell: Cell): number | undefined =>
  Array.isArray(cell) && typeof cell[0] === 'number' ? cell[0] : undefined;

export const shapeOf = ({ shapes }: Graph, row: Row): Shape => shapes[row[0]] as Shape;

/** Where a record's row has the cell for a key. */
export function placeOf(graph: Graph, row: Row, key: string): number | undefined {
  const { keys } = shapeOf(graph, row);
  const at = keys ? keys.indexOf(key) : row.findIndex((cell, index) => index % 2 === 1 && cell === key);
  return at < 0 ? undefined : at + 1;
}

/** The cell at the end of a path of keys from the root. */
export function cellAt(graph: Graph, path: readonly string[]): Cell {
  let cell: Cell = [0];
  for (const key of path) {
    const row: Row | null | undefined = graph.rows[rowIn(cell) ?? -1];
    cell = row?.[placeOf(graph, row, key) ?? -1];
  }
  return cell;
}

/** Assignment would take a key named `__proto__` for the prototype. */
export function setField(holder: Loose, key: string, value: unknown): void {
  if (key !== '__proto__') holder[key] = value;
  else Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Numbers the shapes of one graph. */
export class Shapes {
  readonly list: Shape[] = [];
  readonly #numbers = new Map<string, number>();

  numberOf(shape: Shape): number {
    const text = JSON.stringify(shape);
    if (!this.#numbers.has(text)) this.#numbers.set(text, this.list.push(shape) - 1);
    return this.#numbers.get(text) as number;
  }
}

/** Empties the rows that the root no longer leads to. */
export function dropUnreachable(graph: Graph): void {
  const reached = new Set([0]);
  for (const number of reached) {
    for (const cell of graph.rows[number] ?? []) {
      const row = rowIn(cell);
      if (row !== undefined) reached.add(row);
    }
  }
  graph.rows = Array.from(graph.rows, (row, number) => (reached.has(number) ? row : null));
}

// The parts of a graph that can be made with no knowledge of a room's classes.
import { byteArrays, type Cell, collections, type Kind } from './graph.ts';

/** By the word with which a schema declares a collection. */
export const declaredKinds: Record<string, Kind> = {
  map: 'MapSchema',
  array: 'ArraySchema',
  set: 'SetSchema',
  collection: 'CollectionSchema',
  stream: 'StreamSchema',
};

/** What a migration gets in place of each. */
export const plainKinds: Partial<Record<Kind, Kind>> = {
  MapSchema: 'Map',
  ArraySchema: 'Array',
  SetSchema: 'Set',
  CollectionSchema: 'Array',
  StreamSchema: 'Array',
};

export const LEFT_OUT = Symbol('left out');

export function decode(cell: Exclude<Extract<Cell, unknown[]>, [number]>): unknown {
  if (cell[0] === 'bigint') return BigInt(cell[1]);
  if (cell[0] === 'utf16') return Buffer.from(cell[1], 'base64').toString('utf16le');
  return cell[0] === '-0' ? -0 : LEFT_OUT;
}

export function makeEmpty(kind: Kind): object {
  if (kind in collections) return new collections[kind as 'Array']();
  return kind === 'dictionary' ? Object.create(null) : {};
}

export function makeValue(kind: Kind, cell: Cell): object {
  if (kind === 'Date') return new Date(cell as number);
  const { buffer } = new Uint8Array(cell as Uint8Array);
  return kind === 'Buffer' ? Buffer.from(buffer) : new byteArrays[kind as 'Uint8Array'](buffer);
}

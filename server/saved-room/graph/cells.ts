// Values to cells and back, as far as that needs no knowledge of a room's classes.
import { byteArrays, type Cell, collections, type Kind } from './graph.ts';

export const LEFT_OUT = Symbol('left out');

/** For anything but an object, a function or a symbol. */
export function encodePrimitive(value: unknown): Cell {
  if (typeof value === 'number') return value === 0 && 1 / value < 0 ? ['-0'] : value;
  if (typeof value === 'string')
    return value.isWellFormed() ? value : ['utf16', Buffer.from(value, 'utf16le').toString('base64')];
  return typeof value === 'bigint' ? ['bigint', String(value)] : (value as Cell);
}

export function decodePrimitive(cell: Exclude<Extract<Cell, unknown[]>, [number]>): unknown {
  if (cell[0] === 'bigint') return BigInt(cell[1]);
  if (cell[0] === 'utf16') return Buffer.from(cell[1], 'base64').toString('utf16le');
  return cell[0] === '-0' ? -0 : LEFT_OUT;
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

export function makeEmpty(kind: Kind): object {
  if (kind in collections) return new collections[kind as 'Array']();
  return kind === 'dictionary' ? Object.create(null) : {};
}

export function makeValue(kind: Kind, cell: Cell): object {
  if (kind === 'Date') return new Date(cell as number);
  const { buffer } = new Uint8Array(cell as Uint8Array);
  return kind === 'Buffer' ? Buffer.from(buffer) : new byteArrays[kind as 'Uint8Array'](buffer);
}

// Most of what changes in a busy room is numbers, such as positions. They are journalled as one block of doubles,
// which costs far less than packing each: a row's number and a mask of its cells in one, and then those cells.

import { encodePrimitive } from './cells.ts';
import type { Graph, Row } from './graph.ts';
import { firstIn, MASKED_CELLS } from './masks.ts';

const PER_ROW = 2 ** MASKED_CELLS;
/** Above this, a row's number and its mask would not fit one double. */
export const MOST_ROWS = 2 ** 23;

/** Shared by all rooms, since each look ends before the next begins. */
let numbers = new Float64Array(4096);
let count = 0;

/** Every value of `now` that the mask names must be a number. */
export function addNumbers(row: number, mask: number, now: readonly unknown[]): void {
  if (count + MASKED_CELLS >= numbers.length) {
    const larger = new Float64Array(numbers.length * 2);
    larger.set(numbers);
    numbers = larger;
  }
  numbers[count++] = row * PER_ROW + mask;
  for (let left = mask; left !== 0; left &= left - 1) {
    const at = firstIn(left);
    numbers[count++] = now[at] as number;
  }
}

export function takeNumbers(): Uint8Array | undefined {
  const bytes = count > 0 ? Buffer.from(new Uint8Array(numbers.buffer, 0, count * 8)) : undefined;
  count = 0;
  return bytes;
}

export function applyNumbers({ rows }: Graph, bytes: Uint8Array): void {
  const block = new Float64Array(new Uint8Array(bytes).buffer);
  for (let at = 0; at < block.length; ) {
    const first = block[at++] as number;
    const row = rows[Math.floor(first / PER_ROW)] as Row;
    for (let mask = first % PER_ROW; mask !== 0; mask &= mask - 1)
      row[1 + firstIn(mask)] = encodePrimitive(block[at++]);
  }
}

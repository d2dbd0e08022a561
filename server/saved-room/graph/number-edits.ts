// Most of what changes in a busy room is numbers, such as positions. They are journalled as one block of doubles,
// which costs far less than packing each: a row's number and a mask of its cells in one, and then those cells.

import { firstIn } from '../../../shared/math/first-in.ts';
import { withRoom } from '../../../shared/math/with-room.ts';
import { encodePrimitive } from './cells.ts';
import type { Graph, Row } from './graph.ts';
import { MASKED_CELLS } from './masks.ts';

const PER_ROW = 2 ** MASKED_CELLS;
/** Above this, a row's number and its mask would not fit one double. */
export const MOST_ROWS = 2 ** 23;

export class NumberEdits {
  #block = new Float64Array(0);
  #count = 0;
  /** Where the numbers begin that `take` has not handed out. */
  #taken = 0;

  /** The row's cells that the mask names are those of `numbers`, counted from `start`. */
  add(row: number, mask: number, numbers: Float64Array, start: number): void {
    let count = this.#count;
    if (count + MASKED_CELLS >= this.#block.length)
      this.#block = withRoom(this.#block, count + MASKED_CELLS + 1);
    const block = this.#block;
    block[count++] = row * PER_ROW + mask;
    for (let left = mask; left !== 0; left &= left - 1)
      block[count++] = numbers[start + firstIn(left)] as number;
    this.#count = count;
  }

  /** What has been added since the last call. It is not a copy, and holds until `clear` is called. */
  take(): Uint8Array | undefined {
    const start = this.#taken;
    this.#taken = this.#count;
    if (start === this.#count) return undefined;
    return new Uint8Array(this.#block.buffer, start * 8, (this.#count - start) * 8);
  }

  clear(): void {
    this.#count = this.#taken = 0;
  }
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

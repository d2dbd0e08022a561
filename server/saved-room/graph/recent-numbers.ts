import type { Copy } from './copy.ts';
import { firstIn } from './masks.ts';

/** How many of a schema's fields it holds. */
export const RECENT_CELLS = 8;

/**
 * The numbers that were last journalled for objects that move on every tick. Writing them into each one's copy would
 * miss the CPU's cache several times and keep the garbage collector busy, so that is put off until the copy is read.
 */
export class RecentNumbers {
  #numbers = new Float64Array(0);

  put(copy: Copy, mask: number, now: readonly unknown[]): void {
    const start = copy.row * RECENT_CELLS;
    if (start >= this.#numbers.length) {
      const larger = new Float64Array((copy.row + (copy.row >> 2) + 1) * RECENT_CELLS);
      larger.set(this.#numbers);
      this.#numbers = larger;
    }
    for (let left = mask; left !== 0; left &= left - 1) {
      const at = firstIn(left);
      this.#numbers[start + at] = now[at] as number;
    }
    copy.recent |= mask;
  }

  /** Brings a copy's values up to date. */
  settle(copy: Copy): void {
    for (; copy.recent !== 0; copy.recent &= copy.recent - 1) {
      const at = firstIn(copy.recent);
      copy.values[at] = this.#numbers[copy.row * RECENT_CELLS + at];
    }
  }
}

import { CENTRE } from '../../../../shared/island/terrain.ts';
import { clamp } from '../../../../shared/math/clamp.ts';
import { firstIn } from '../../../../shared/math/first-in.ts';
import { withRoom } from '../../../../shared/math/with-room.ts';

// The middle of the map is cut into columns and rows. The outermost ones run on to its edge.
const BANDS = 16;
const BAND_TILES = 4;
const FIRST_BAND = CENTRE - (BANDS * BAND_TILES) / 2;
const WORDS_PER_GROUP = 2 * BANDS;

const columnOf = (x: number) => clamp(((x - FIRST_BAND) / BAND_TILES) | 0, 0, BANDS - 1);
const rowOf = (y: number) => BANDS + columnOf(y);

/**
 * Which boxes may overlap another. Slots come in groups of 32, and a group has one word for each column and
 * each row, with a bit set for each box that touches it. So a search tests 32 boxes at a time.
 */
export class BandIndex {
  /** What the last search found. */
  slots = new Int32Array(0);
  #words = new Int32Array(0);

  makeRoom(slotCount: number): void {
    this.slots = withRoom(this.slots, slotCount);
    this.#words = withRoom(this.#words, Math.ceil(slotCount / 32) * WORDS_PER_GROUP);
  }

  clear(slot: number): void {
    const group = (slot >> 5) * WORDS_PER_GROUP;
    for (let word = group; word < group + WORDS_PER_GROUP; word++)
      (this.#words[word] as number) &= ~(1 << slot);
  }

  /** By any two opposite corners. */
  set(slot: number, x1: number, y1: number, x2: number, y2: number): void {
    this.clear(slot);
    this.#fill(slot, columnOf(x1), columnOf(x2));
    this.#fill(slot, rowOf(y1), rowOf(y2));
  }

  /** Puts in `slots` each box that may come within `range` of a point, in order, and returns how many. */
  search(x: number, y: number, range: number, slotCount: number): number {
    const left = columnOf(x - range);
    const right = columnOf(x + range);
    const top = rowOf(y - range);
    const bottom = rowOf(y + range);
    let count = 0;
    for (let first = 0; first < slotCount; first += 32) {
      const group = (first >> 5) * WORDS_PER_GROUP;
      let hits = this.#union(group + left, group + right) & this.#union(group + top, group + bottom);
      for (; hits !== 0; hits &= hits - 1) this.slots[count++] = first + firstIn(hits);
    }
    return count;
  }

  #fill(slot: number, one: number, other: number): void {
    const group = (slot >> 5) * WORDS_PER_GROUP;
    for (let band = Math.min(one, other); band <= Math.max(one, other); band++) {
      (this.#words[group + band] as number) |= 1 << slot;
    }
  }

  #union(first: number, last: number): number {
    let bits = 0;
    for (let word = first; word <= last; word++) bits |= this.#words[word] as number;
    return bits;
  }
}

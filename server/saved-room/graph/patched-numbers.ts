// Journals the numbers that change in a room's state from tables that lie side by side in memory. Going through each
// object's copy would miss the CPU's cache several times for each, so a copy is brought up to date only when it is read.
import { firstIn } from '../../../shared/math/first-in.ts';
import { withRoom } from '../../../shared/math/with-room.ts';
import { DirtyFields } from '../../colyseus/dirty-fields.ts';
import type { NumberChanges } from '../../colyseus/number-changes.ts';
import type { Copy } from './copy.ts';
import { MASKED_CELLS } from './masks.ts';
import { MOST_ROWS, type NumberEdits } from './number-edits.ts';

/** What the table holds for each slot of `NumberChanges`, as offsets. */
const ROW = 0;
/** Where its journalled numbers begin, and how many there is room for. */
const START = 1;
const WIDTH = 2;
/** Masks of its fields: those whose change can wait, and those that are out of date in its copy. */
const DEFERRED = 3;
const AHEAD = 4;
const SLOT = 5;

export class PatchedNumbers {
  /** By slot. */
  readonly #copies: (Copy | undefined)[] = [];
  #table = new Int32Array(0);
  #numbers = new Float64Array(0);
  #numberCount = 0;
  /** Changed, and let wait. */
  readonly #waiting = new DirtyFields();
  #changes: NumberChanges | undefined;

  constructor(private readonly copyOf: (object: object) => Copy | undefined) {}

  /** `released` gets each schema that loses its slot, whose last changes may not have been journalled. */
  follow(changes: NumberChanges | undefined, released: (object: object) => void): void {
    this.#changes?.close();
    this.#changes = changes;
    if (!changes) return;
    changes.onRelease = (slot) => {
      const copy = this.#copies[slot];
      if (copy) this.forget(copy);
      released(changes.trees[slot]?.ref as object);
    };
  }

  /** Journals what has changed. `other` gets each schema that has a change which cannot be journalled from here. */
  write(edits: NumberEdits, mayDefer: boolean, other: (copy: Copy) => void): void {
    if (!this.#changes) return;
    const { unjournalled, values } = this.#changes;
    const waiting = this.#waiting;
    for (let slot = mayDefer ? -1 : waiting.next(0); slot >= 0; slot = waiting.next(slot + 1))
      unjournalled.mark(slot, waiting.take(slot));
    for (let slot = unjournalled.next(0); slot >= 0; slot = unjournalled.next(slot + 1)) {
      const fields = unjournalled.take(slot);
      if (this.#copies[slot] === undefined && !this.#attach(slot, other)) continue;
      const deferred = this.#table[slot * SLOT + DEFERRED] as number;
      if (mayDefer && (fields & ~deferred) === 0) waiting.mark(slot, fields);
      else if (!this.#write(slot, deferred ? fields | waiting.take(slot) : fields, values[slot] ?? [], edits))
        other(this.#copies[slot] as unknown as Copy);
    }
  }

  /** Brings a copy's values up to date. */
  settle({ slot, values }: Copy): void {
    if (slot < 0) return;
    const start = this.#table[slot * SLOT + START] as number;
    for (let left = this.#table[slot * SLOT + AHEAD] as number; left !== 0; left &= left - 1)
      values[firstIn(left)] = this.#numbers[start + firstIn(left)];
    this.#table[slot * SLOT + AHEAD] = 0;
  }

  /** Settles a copy, and holds nothing more for it. */
  forget(copy: Copy): void {
    if (copy.slot < 0) return;
    this.settle(copy);
    this.#waiting.take(copy.slot);
    this.#copies[copy.slot] = undefined;
    copy.slot = -1;
  }

  /** False if any of the fields holds something other than a number. */
  #write(slot: number, fields: number, live: readonly unknown[], edits: NumberEdits): boolean {
    const table = this.#table;
    const numbers = this.#numbers;
    const base = slot * SLOT;
    const start = table[base + START] as number;
    const ahead = table[base + AHEAD] as number;
    let changed = 0;
    let areNumbers = true;
    for (let left = fields; left !== 0; left &= left - 1) {
      const at = firstIn(left);
      const value = live[at];
      areNumbers &&= typeof value === 'number';
      if (typeof value !== 'number') continue;
      const was = (ahead >> at) & 1 ? numbers[start + at] : this.#copies[slot]?.values[at];
      // The first test is much the quicker, and settles all but 0 and -0, and NaN.
      if ((was === value || Number.isNaN(value)) && Object.is(was, value)) continue;
      numbers[start + at] = value;
      changed |= 1 << at;
    }
    table[base + AHEAD] = ahead | changed;
    if (changed !== 0) edits.add(table[base + ROW] as number, changed, numbers, start);
    return areNumbers;
  }

  /** An object that has no copy yet is journalled whole when it gets one. */
  #attach(slot: number, other: (copy: Copy) => void): boolean {
    const copy = this.copyOf(this.#changes?.trees[slot]?.ref as object);
    if (!copy) return false;
    const width = copy.layout.declared?.length ?? Number.POSITIVE_INFINITY;
    if (width > MASKED_CELLS || copy.row >= MOST_ROWS || copy.hasNewRefId) {
      other(copy);
      return false;
    }
    const base = slot * SLOT;
    this.#table = withRoom(this.#table, base + SLOT);
    this.#waiting.makeRoomFor(slot);
    if (width > (this.#table[base + WIDTH] as number)) {
      this.#table[base + START] = this.#numberCount;
      this.#table[base + WIDTH] = width;
      this.#numberCount += width;
      this.#numbers = withRoom(this.#numbers, this.#numberCount);
    }
    this.#table[base + ROW] = copy.row;
    this.#table[base + DEFERRED] = copy.deferred;
    this.#copies[slot] = copy;
    copy.slot = slot;
    return true;
  }
}

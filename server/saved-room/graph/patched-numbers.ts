// Most of what changes in a busy room is numbers in its state, such as positions, and Colyseus says which. They are
// journalled from tables that lie side by side in memory. Going through each object's copy would miss the CPU's cache
// several times for each, so a copy is brought up to date only when it is next read.

import { firstIn } from '../../../shared/math/first-in.ts';
import { withRoom } from '../../../shared/math/with-room.ts';
import type { Copy } from './copy.ts';
import { MASKED_CELLS } from './masks.ts';
import { MOST_ROWS, type NumberEdits } from './number-edits.ts';

/** What the table holds for each schema, as offsets into its slot. Those from `DEFERRED` on are masks of its fields. */
const ROW = 0;
/** Where its journalled numbers begin. */
const START = 1;
/** The slot that changed after it the last time. A room's objects tend to change in the same order. */
const NEXT = 2;
const DEFERRED = 3;
const PATCHED = 4;
/** Changed, and let wait. */
const WAITING = 5;
/** Journalled from here, and so out of date in its copy. */
const AHEAD = 6;
const SLOT = 7;

export class PatchedNumbers {
  /** By slot. */
  readonly #copies: (Copy | undefined)[] = [];
  readonly #objects: (object | undefined)[] = [];
  readonly #live: (readonly unknown[] | undefined)[] = [];
  #table = new Int32Array(0);
  #numbers = new Float64Array(0);
  #numberCount = 0;
  /** By the number of fields that they have room for. */
  readonly #freeSlots: number[][] = [];
  #last = 0;
  readonly #patched = new SlotList();
  readonly #waiting = new SlotList();

  constructor(private readonly copyOf: (object: object) => Copy | undefined) {}

  /** Notes that these fields of a schema have changed. False if it is not one that this table can hold. */
  note(object: object, fields: number): boolean {
    let slot = this.#table[this.#last * SLOT + NEXT] ?? 0;
    if (this.#objects[slot] !== object) {
      slot = this.#slotOf(object);
      if (slot < 0) return false;
      this.#table[this.#last * SLOT + NEXT] = slot;
    }
    this.#last = slot;
    const at = slot * SLOT + PATCHED;
    if (this.#table[at] === 0) this.#patched.add(slot);
    (this.#table[at] as number) |= fields;
    return true;
  }

  /** Journals what has been noted. `other` gets each schema in which anything but a number has changed. */
  write(edits: NumberEdits, mayDefer: boolean, other: (copy: Copy) => void): void {
    const table = this.#table;
    for (let at = 0; at < this.#patched.length; at++) {
      const slot = this.#patched.slots[at] as number;
      const base = slot * SLOT;
      const patched = table[base + PATCHED] as number;
      table[base + PATCHED] = 0;
      const hasWaited = table[base + WAITING] !== 0;
      (table[base + WAITING] as number) |= patched;
      if (!mayDefer || (patched & ~(table[base + DEFERRED] as number)) !== 0) this.#write(slot, edits, other);
      else if (!hasWaited) this.#waiting.add(slot);
    }
    this.#patched.length = 0;
    if (mayDefer) return;
    for (let at = 0; at < this.#waiting.length; at++)
      this.#write(this.#waiting.slots[at] as number, edits, other);
    this.#waiting.length = 0;
  }

  /** Brings a copy's values up to date. */
  settle({ slot, values }: Copy): void {
    if (slot < 0) return;
    const start = this.#table[slot * SLOT + START] as number;
    for (let left = this.#table[slot * SLOT + AHEAD] as number; left !== 0; left &= left - 1)
      values[firstIn(left)] = this.#numbers[start + firstIn(left)];
    this.#table[slot * SLOT + AHEAD] = 0;
  }

  forget(copy: Copy): void {
    const { slot } = copy;
    if (slot < 0) return;
    copy.slot = -1;
    this.#copies[slot] = this.#objects[slot] = this.#live[slot] = undefined;
    this.#table.fill(0, slot * SLOT + DEFERRED, (slot + 1) * SLOT);
    this.#freeSlots[copy.layout.declared?.length ?? 0]?.push(slot);
  }

  #write(slot: number, edits: NumberEdits, other: (copy: Copy) => void): void {
    const table = this.#table;
    const numbers = this.#numbers;
    const base = slot * SLOT;
    const live = this.#live[slot] as readonly unknown[];
    const start = table[base + START] as number;
    const ahead = table[base + AHEAD] as number;
    let changed = 0;
    let hasOther = false;
    for (let left = table[base + WAITING] as number; left !== 0; left &= left - 1) {
      const at = firstIn(left);
      const value = live[at];
      hasOther ||= typeof value !== 'number';
      if (typeof value !== 'number') continue;
      const isSame =
        (ahead >> at) & 1
          ? Object.is(numbers[start + at], value)
          : Object.is(this.#copies[slot]?.values[at], value);
      if (isSame) continue;
      numbers[start + at] = value;
      changed |= 1 << at;
    }
    table[base + WAITING] = 0;
    table[base + AHEAD] = ahead | changed;
    if (changed !== 0) edits.add(table[base + ROW] as number, changed, numbers, start);
    if (hasOther) other(this.#copies[slot] as Copy);
  }

  #slotOf(object: object): number {
    const copy = this.copyOf(object);
    const width = copy?.layout.declared?.length ?? Number.POSITIVE_INFINITY;
    if (!copy || width > MASKED_CELLS || copy.row >= MOST_ROWS) return -1;
    if (copy.slot >= 0) return copy.slot;
    this.#freeSlots[width] ??= [];
    const slot = this.#freeSlots[width].pop() ?? this.#addSlot(width);
    copy.slot = slot;
    this.#copies[slot] = copy;
    this.#objects[slot] = object;
    this.#live[slot] = copy.synced;
    this.#table[slot * SLOT + ROW] = copy.row;
    this.#table[slot * SLOT + DEFERRED] = copy.deferred;
    return slot;
  }

  #addSlot(width: number): number {
    const slot = this.#copies.length;
    this.#table = withRoom(this.#table, (slot + 1) * SLOT);
    this.#table[slot * SLOT + START] = this.#numberCount;
    this.#numberCount += width;
    this.#numbers = withRoom(this.#numbers, this.#numberCount);
    return slot;
  }
}

/** An array that is emptied loses its memory, and would have to grow again on every tick. */
class SlotList {
  slots = new Int32Array(0);
  length = 0;

  add(slot: number): void {
    this.slots = withRoom(this.slots, this.length + 1);
    this.slots[this.length++] = slot;
  }
}

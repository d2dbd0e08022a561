import { firstIn } from '../../shared/math/first-in.ts';
import { withRoom } from '../../shared/math/with-room.ts';

/** A mask of changed fields for each numbered slot. Going through them skips 32 unchanged slots at a time. */
export class DirtyFields {
  #masks = new Int32Array(0);
  /** A bit for each slot whose mask is not 0. */
  #marked = new Int32Array(0);

  /** Must be called for a slot before anything else is. */
  makeRoomFor(slot: number): void {
    this.#masks = withRoom(this.#masks, slot + 1);
    this.#marked = withRoom(this.#marked, (slot >> 5) + 1);
  }

  mark(slot: number, fields: number): void {
    (this.#masks[slot] as number) |= fields;
    (this.#marked[slot >> 5] as number) |= 1 << slot;
  }

  of(slot: number): number {
    return this.#masks[slot] as number;
  }

  /** Returns the slot's mask, and clears it. */
  take(slot: number): number {
    const fields = this.of(slot);
    this.#masks[slot] = 0;
    (this.#marked[slot >> 5] as number) &= ~(1 << slot);
    return fields;
  }

  /** The first slot from this one on that has a changed field, or -1. */
  next(from: number): number {
    const marked = this.#marked;
    for (let word = from >> 5, wanted = -1 << from; word < marked.length; word++, wanted = -1) {
      const bits = (marked[word] as number) & wanted;
      if (bits !== 0) return (word << 5) + firstIn(bits);
    }
    return -1;
  }

  clear(): void {
    for (let slot = this.next(0); slot >= 0; slot = this.next(slot + 1)) this.take(slot);
  }
}

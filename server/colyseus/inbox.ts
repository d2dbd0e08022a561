import type { EventEmitter } from 'node:events';
import { wrap } from './wrap.ts';

/** A frame of this size holds a closing, or one of Colyseus's own codes: a ping, a leave or the end of a join. */
const URGENT_BYTES = 8;
/** Past this, all is read at once, so that a flood is found and not stored. */
const MOST_HELD_BYTES = 16 * 1024;
/** The events of a socket that must not overtake what it has received. */
const AFTER_DATA: (string | symbol)[] = ['data', 'end', 'error', 'close'];

/**
 * What a room's sockets have received since its last tick. A command waits for the next tick anyway. Reading it only
 * then, with those of all other rooms, takes half the time, because the code that does so stays in the CPU's cache.
 */
export class Inbox {
  #isHolding = false;
  #held: (() => void)[] = [];
  #heldBytes = 0;

  /** Until `stopHolding`, the caller must call `readAll` before every tick. */
  startHolding(): void {
    this.#isHolding = true;
  }

  stopHolding(): void {
    this.#isHolding = false;
    this.readAll();
  }

  /** Stands between a socket and its listeners. */
  add(stream: EventEmitter): void {
    wrap(stream, 'emit', (emit, event, ...args) => {
      const chunk = args[0] as Buffer;
      if (event === 'data' && this.#mayHold(chunk)) {
        this.#heldBytes += chunk.length;
        this.#held.push(() => emit(event, chunk));
        return true;
      }
      if (AFTER_DATA.includes(event)) this.readAll();
      return emit(event, ...args);
    });
  }

  readAll(): void {
    const held = this.#held;
    if (held.length === 0) return;
    this.#held = [];
    this.#heldBytes = 0;
    for (const read of held) read();
  }

  #mayHold({ length }: Buffer): boolean {
    return this.#isHolding && length > URGENT_BYTES && this.#heldBytes + length <= MOST_HELD_BYTES;
  }
}

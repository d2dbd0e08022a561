import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

/** Live rooms wait for at most one slice before their timers and sockets are served. */
const SLICE_MS = 3;
/** The share of the main thread that all of a process's replays have together. */
const SHARE = 0.25;
/** Above this load the whole share would take time from live rooms, so replays crawl. */
const BUSY = { load: 0.7, share: 0.03 };
/** What they can save up, so that a seek runs at full speed unless others have just used the share. */
const MOST_SAVED_MS = 200;
/** The load may fall meanwhile, and a request must not time out behind one large world. */
const LONGEST_WAIT_MS = 1000;

/** Gives replays the main thread in turns, and slows them all down when they ask for more than their share. */
export class ReplayBudget {
  readonly #oneAtATime = pLimit(1);
  #savedMs = MOST_SAVED_MS;
  #countedAt = performance.now();

  /** `load` tells how busy the main thread has just been, from 0 to 1. */
  constructor(private readonly load: () => number) {}

  /** Runs work that cannot be divided. It must not wait for the store, because every other replay waits for it. */
  spend<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.#oneAtATime(async () => {
      const now = performance.now();
      const share = this.load() > BUSY.load ? BUSY.share : SHARE;
      this.#savedMs = Math.min(MOST_SAVED_MS, this.#savedMs + (now - this.#countedAt) * share);
      this.#countedAt = now;
      await (this.#savedMs < 0 ? sleep(Math.min(LONGEST_WAIT_MS, -this.#savedMs / share)) : setImmediate());
      const started = performance.now();
      try {
        return await work();
      } finally {
        this.#savedMs -= performance.now() - started;
      }
    });
  }

  /** Calls `step` for as long as `isWanted` holds, a slice at a time. */
  async repeat(isWanted: () => boolean, step: () => void): Promise<void> {
    while (isWanted()) {
      await this.spend(() => {
        const end = performance.now() + SLICE_MS;
        do step();
        while (isWanted() && performance.now() < end);
      });
    }
  }
}

import { onEvery } from '../shared-timer.ts';

/**
 * A connection is given up when the database owes an answer and has sent nothing for `ms`. It is also silent while
 * a request is still on its way, so that gets the time which its bytes take on the slowest network allowed for.
 */
export interface Patience {
  ms: number;
  bytesPerMs: number;
}

/** A server soon opens a new connection, and a tool would rather wait. */
export const patienceOf = (isTool = false): Patience =>
  isTool ? { ms: 10_000, bytesPerMs: 10 } : { ms: 2000, bytesPerMs: 1000 };

/** A short outage ends promptly, and a database that stays away costs little. */
export const redialMs = (attempts: number): number => (attempts < 100 ? 100 : 500);

const WATCH_MS = 100;

/**
 * TCP alone would keep a silent connection for minutes, and a driver's own timeout would cut off a large value that is
 * still moving. Checks are counted rather than timed, so that a stall of this process is not blamed on the database.
 */
export class SilenceWatch {
  /** Oldest first. */
  readonly #unanswered = new Set<{ allowedMs: number }>();
  readonly stop: () => void;

  constructor(
    private readonly patience: Patience,
    bytesRead: () => number,
    onSilent: (reason: string) => void,
  ) {
    let [silentMs, lastRead] = [0, 0];
    this.stop = onEvery(WATCH_MS, () => {
      const [oldest] = this.#unanswered;
      silentMs = oldest && bytesRead() === lastRead ? silentMs + WATCH_MS : 0;
      lastRead = bytesRead();
      if (oldest && silentMs >= oldest.allowedMs) onSilent(`it sent nothing for ${silentMs} ms`);
    });
  }

  /** Counts an answer as owed until it settles. */
  async expect<T>(answer: Promise<T>, sentBytes = 0, extraMs = 0): Promise<T> {
    const call = { allowedMs: this.patience.ms + sentBytes / this.patience.bytesPerMs + extraMs };
    this.#unanswered.add(call);
    try {
      return await answer;
    } finally {
      this.#unanswered.delete(call);
    }
  }
}

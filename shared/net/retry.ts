import { errorStatus, hasCode, TidekeepError } from '../protocol/errors.ts';
import { SILENCE_MS } from '../protocol/time.ts';
import { sleep } from './sleep.ts';

const RETRY_MS = 100;
const SLOWEST_RETRY_MS = 1000;
/** Retries stay quick for as long as a failover takes, and then ease off. */
const EAGER_MS = 6000;
const FIRST_JOIN_MS = 15_000;

export interface RetryPolicy {
  firstTimeoutMs: number;
  shouldRetry(error: unknown, waitedMs: number): boolean;
}

const isPassing = (error: unknown) =>
  !(error instanceof TidekeepError) || errorStatus[error.code] >= 500 || error.code === 'rate_limited';

/** Someone is waiting to hear, so it gives up after a while. */
export const firstJoin: RetryPolicy = {
  firstTimeoutMs: SILENCE_MS,
  shouldRetry: (error, waitedMs) =>
    isPassing(error) && !hasCode(error, 'server_full') && waitedMs < FIRST_JOIN_MS,
};

/** Goes on until it is refused for good. */
export const rejoin: RetryPolicy = {
  // The room closed its socket, so nothing points to a frozen process. One that loads many worlds at once is slow to
  // answer, and would be slower still if all their players gave up and asked again.
  firstTimeoutMs: EAGER_MS,
  // In a rolling upgrade an old process refuses the world, and the next one asked may be new.
  shouldRetry: (error) => isPassing(error) || hasCode(error, 'save_too_new'),
};

/** The process that fell silent may well be the first to be asked. */
export const rejoinAfterSilence: RetryPolicy = { ...rejoin, firstTimeoutMs: SILENCE_MS / 2 };

/** Repeats `attempt` until it succeeds or is no longer wanted. Throws the error at which the policy gives up. */
export async function keepTrying(
  { firstTimeoutMs, shouldRetry }: RetryPolicy,
  isWanted: () => boolean,
  attempt: (timeouts: { seatMs: number; welcomeMs: number }) => Promise<void>,
): Promise<void> {
  const started = performance.now();
  for (let failures = 0; isWanted(); failures++) {
    try {
      // A frozen process never answers, so give up early at first; a slow one needs longer each time.
      const usualMs = Math.min(SILENCE_MS * (1 + failures / 4), FIRST_JOIN_MS);
      const seatMs = failures === 0 ? firstTimeoutMs : usualMs;
      // A room that has given a seat has loaded its world, so a longer wait for the seat is no reason to wait longer here.
      return await attempt({ seatMs, welcomeMs: 2 * Math.min(seatMs, usualMs) });
    } catch (error) {
      const waitedMs = performance.now() - started;
      if (!shouldRetry(error, waitedMs)) throw error;
      // The first to be asked is often the process that was lost, and the next need not be waited for.
      if (failures > 0) await sleep(waitedMs < EAGER_MS ? RETRY_MS : SLOWEST_RETRY_MS);
    }
  }
}

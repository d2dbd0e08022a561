/** So many processes poll at the full rate. */
const FULL_RATE_PROCESSES = 16;

/**
 * Paces a poll that every process makes of the same data, so that the store is asked about as often by a thousand
 * processes as by sixteen. Returns a function to call each time that the poll is due, which says whether to make it.
 */
export function sharedPoll(processCount: () => number): () => boolean {
  let skipped = 0;
  return () => {
    if (++skipped < Math.floor(processCount() / FULL_RATE_PROCESSES)) return false;
    skipped = 0;
    return true;
  };
}

/** What is moved at once: enough to share round trips and syncs, and little enough to hold up no game. */
export const BATCH_BYTES = 1024 * 1024;

/** Splits a list, in order, into runs of at most `BATCH_BYTES`. An item that is larger is a run by itself. */
export function inBatches<T>(items: readonly T[], sizeOf: (item: T) => number): T[][] {
  const batches: T[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const item of items) {
    bytes += sizeOf(item);
    if (bytes > BATCH_BYTES) {
      batches.push([]);
      bytes = sizeOf(item);
    }
    batches.at(-1)?.push(item);
  }
  return batches;
}

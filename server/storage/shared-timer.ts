const byPeriod = new Map<number, { listeners: Set<() => void>; stop(): void }>();

/** How many whole periods have passed since the process started. */
export const periodsSoFar = (periodMs: number): number => Math.floor(performance.now() / periodMs);

function startTimer(periodMs: number) {
  const listeners = new Set<() => void>();
  let lastPeriod = periodsSoFar(periodMs);
  const wait = () =>
    setTimeout(fire, Math.max(1, Math.ceil((lastPeriod + 1) * periodMs - performance.now()))).unref();
  function fire() {
    const period = periodsSoFar(periodMs);
    // Node's timers can fire up to a millisecond early.
    const isDue = period > lastPeriod;
    lastPeriod = period;
    timer = wait();
    if (isDue) for (const listener of listeners) listener();
  }
  let timer = wait();
  return { listeners, stop: () => clearTimeout(timer) };
}

/**
 * Like `setInterval`, but calls come at multiples of the period since the process started, so the first may come early.
 * The loop's ticks do too. The process then wakes once for all that is due, and what that asks of the store goes in one
 * write. Returns a function that stops the calls.
 */
export function onEvery(periodMs: number, listener: () => void): () => void {
  const shared = byPeriod.get(periodMs) ?? startTimer(periodMs);
  byPeriod.set(periodMs, shared);
  shared.listeners.add(listener);
  return () => {
    if (!shared.listeners.delete(listener) || shared.listeners.size > 0) return;
    shared.stop();
    byPeriod.delete(periodMs);
  };
}

const byPeriod = new Map<number, { listeners: Set<() => void>; timer: NodeJS.Timeout }>();

function startTimer(periodMs: number) {
  const listeners = new Set<() => void>();
  const timer = setInterval(() => {
    for (const listener of listeners) listener();
  }, periodMs);
  return { listeners, timer: timer.unref() };
}

/**
 * Like `setInterval`, but all with the same period share one timer, so the first call may come early. The process then
 * wakes once for them all, and what they ask of the store goes in one write. Returns a function that stops the calls.
 */
export function onEvery(periodMs: number, listener: () => void): () => void {
  const shared = byPeriod.get(periodMs) ?? startTimer(periodMs);
  byPeriod.set(periodMs, shared);
  shared.listeners.add(listener);
  return () => {
    if (!shared.listeners.delete(listener) || shared.listeners.size > 0) return;
    clearInterval(shared.timer);
    byPeriod.delete(periodMs);
  };
}

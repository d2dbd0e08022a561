// The core's loop ticks 20 times a second. Worlds of any other rate keep their own time, with one timer for each rate.

const listenersByRate = new Map<number, Set<() => void>>();

/** How many ticks of this rate have been due since the process started. */
export const ticksSoFar = (rate: number): number => Math.floor((performance.now() * rate) / 1000);

function schedule(rate: number, listeners: Set<() => void>): void {
  const wait = ((ticksSoFar(rate) + 1) * 1000) / rate - performance.now();
  const tick = () => {
    if (listeners.size === 0) return void listenersByRate.delete(rate);
    for (const listener of listeners) listener();
    schedule(rate, listeners);
  };
  setTimeout(tick, Math.ceil(wait)).unref();
}

/** Returns a function that stops the calls. */
export function onEveryTick(rate: number, listener: () => void): () => void {
  const listeners = listenersByRate.get(rate) ?? new Set();
  if (!listenersByRate.has(rate)) schedule(rate, listeners);
  listenersByRate.set(rate, listeners.add(listener));
  return () => void listeners.delete(listener);
}

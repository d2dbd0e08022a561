import { PULSE_MS } from '../../shared/protocol/time.ts';

const listeners = new Set<() => void>();
let timer: NodeJS.Timeout | undefined;

/** Returns a function that stops the calls. All rooms share one timer, so that the process wakes once for them all. */
export function onEveryPulse(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => {
    for (const each of listeners) each();
  }, PULSE_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

import { PULSE_MS } from '../../shared/protocol/time.ts';

const listeners = new Set<() => void>();
let timer: NodeJS.Timeout | undefined;

/** Calls back until the returned function is. All rooms share one timer, as each would wake the process apart. */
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

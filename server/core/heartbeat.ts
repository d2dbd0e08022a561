import { HEARTBEAT_MS } from '../../shared/protocol/time.ts';
import { onEvery } from '../storage/shared-timer.ts';
import type { ProcessInfo, Store } from '../storage/store.ts';

/** Renews all of a process's leases on a timer. Returns a function that stops that, and ends the leases. */
export function keepLeases(store: Store, describe: () => ProcessInfo): () => Promise<void> {
  let beating: Promise<void> | undefined;
  const stopBeating = onEvery(HEARTBEAT_MS, () => {
    // A missed beat needs no handling: the fence, not the lease, is what keeps a stale owner from writing.
    beating ??= store
      .heartbeat(describe())
      .catch(() => {})
      .finally(() => {
        beating = undefined;
      });
  });
  return async () => {
    stopBeating();
    await beating;
    await store.retire(describe().id).catch(() => {});
  };
}

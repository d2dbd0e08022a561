import { HEARTBEAT_MS } from '../../shared/protocol/time.ts';
import type { ProcessInfo, Store } from '../storage/store.ts';

/** Keeps a process's leases until the returned function is called, which ends them. */
export function keepLeases(store: Store, describe: () => ProcessInfo): () => Promise<void> {
  let beating: Promise<void> | undefined;
  const timer = setInterval(() => {
    // A missed beat needs no handling: the fence, not the lease, is what keeps a stale owner from writing.
    beating ??= store
      .heartbeat(describe())
      .catch(() => {})
      .finally(() => {
        beating = undefined;
      });
  }, HEARTBEAT_MS);
  return async () => {
    clearInterval(timer);
    await beating;
    await store.retire(describe().id).catch(() => {});
  };
}

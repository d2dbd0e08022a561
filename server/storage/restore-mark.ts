import { TidekeepError } from '../../shared/protocol/errors.ts';

/** Takes a store's `restoring` mark. While that is set, the store lacks some of its worlds and players. */
export function refuseHalfRestored(restoring: string | undefined): void {
  if (restoring === undefined) return;
  throw new TidekeepError(
    'store_unavailable',
    `The store is incomplete, because the restore of ${restoring} has not finished. If it was stopped, run "tidekeep restore" again with that file`,
  );
}

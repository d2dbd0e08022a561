import { TidekeepError } from '../../shared/protocol/errors.ts';
import { MINUTE_MS } from '../../shared/protocol/time.ts';
import type { Lease } from './lease.ts';
import { withFaultParking } from './load-attempts.ts';
import { HUNG } from './watchdog.ts';

const STALLED = 'The world is parked: its rules held up every other room for seconds';

/**
 * Decides what follows when a world's code has stalled its process. One stall passes, since making a level may take
 * that long. But the world is parked if it stalls again soon, or if it lost its lease meanwhile: its tick was then
 * not stored, and would stall each process that took it over.
 */
export class Stalls {
  #lastAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly lease: Lease,
    private readonly parked: (error: TidekeepError) => void,
  ) {}

  async judge({ hasHung }: { hasHung: boolean }): Promise<void> {
    const { id, fence, core } = this.lease;
    const isRepeat = performance.now() - this.#lastAt < MINUTE_MS;
    this.#lastAt = performance.now();
    try {
      const stored = await core.store.getWorld(id);
      const isTaken = stored?.owner?.roomId !== undefined && stored.owner.fence !== fence;
      const record =
        hasHung || isRepeat || isTaken
          ? await core.store.updateWorld(id, (current) => withFaultParking(current, hasHung ? HUNG : STALLED))
          : stored?.record;
      if (record?.parked !== undefined) this.parked(new TidekeepError('parked', record.parked));
    } catch {
      // The world waits for the store too, and its next stall is judged again.
    }
  }
}

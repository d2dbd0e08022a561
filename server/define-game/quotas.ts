import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { RevisionInfo } from '../storage/store.ts';
import { CountByKey, rateLimiter } from '../workers/shared-limits.ts';

/** Whom quotas are counted against. */
export interface Spender {
  address: string;
  unlimited: boolean;
}

const nothing = () => {};

/** What one address may take of a server. */
export class Quotas {
  readonly #sockets = new CountByKey('sockets');
  readonly #work = rateLimiter('work', { points: limits.workPerAddressPerMinute, duration: 60 });

  /** Returns what gives the socket back. */
  admitSocket({ address, unlimited }: Spender): () => void {
    if (unlimited) return nothing;
    if (this.#sockets.of(address) < limits.socketsPerAddress) return this.#sockets.take(address);
    throw new TidekeepError(
      'quota',
      `Your address already has ${limits.socketsPerAddress} players connected`,
    );
  }

  /**
   * Counts a load, save, import, export or rollback. Every room waits while a world is packed or checked, so a
   * large one counts for more. Returns what takes the count back.
   */
  async spendWork({ address, unlimited }: Spender, world?: RevisionInfo): Promise<() => void> {
    if (unlimited) return nothing;
    const bySize = 1 + Math.floor((world?.packedBytes ?? 0) / limits.bytesPerWork);
    // Even the largest world can be loaded and saved a few times.
    const points = Math.min(bySize, limits.workPerAddressPerMinute / 8);
    const refund = () => void this.#work.reward(address, points).catch(nothing);
    await this.#work.consume(address, points).catch(({ msBeforeNext }) => {
      refund();
      const wait = `Try again in ${Math.ceil(msBeforeNext / 1000)} s`;
      throw new TidekeepError('rate_limited', `Too many loads, saves, imports and exports. ${wait}`);
    });
    return refund;
  }
}

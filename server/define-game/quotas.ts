import { RateLimiterMemory } from 'rate-limiter-flexible';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { RevisionInfo } from '../storage/store.ts';

/** Whom quotas are counted against. */
export interface Spender {
  address: string;
  unlimited: boolean;
}

/** Counts what is held at once under each key, such as an address's sockets. */
export class CountByKey {
  readonly #held = new Map<string, number>();

  of(key: string): number {
    return this.#held.get(key) ?? 0;
  }

  /** Returns what gives it back, which counts only once. */
  take(key: string): () => void {
    let held = true;
    this.#held.set(key, this.of(key) + 1);
    return () => {
      if (!held) return;
      held = false;
      if (this.of(key) > 1) this.#held.set(key, this.of(key) - 1);
      else this.#held.delete(key);
    };
  }
}

const nothing = () => {};

/** What one address may take of a process. */
export class Quotas {
  readonly #sockets = new CountByKey();
  readonly #work = new RateLimiterMemory({ points: limits.workPerAddressPerMinute, duration: 60 });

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
    const refund = () => void this.#work.reward(address, points);
    await this.#work.consume(address, points).catch(({ msBeforeNext }) => {
      refund();
      const wait = `Try again in ${Math.ceil(msBeforeNext / 1000)} s`;
      throw new TidekeepError('rate_limited', `Too many loads, saves, imports and exports. ${wait}`);
    });
    return refund;
  }
}

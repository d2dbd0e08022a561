import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Ticket } from './world-room.ts';

/** Counts a process's open sockets by the address that reserved their seats. */
export class SocketQuota {
  readonly #open = new Map<string, number>();

  /** Returns what gives the socket back. */
  admit({ address, unlimited }: Ticket): () => void {
    if (unlimited) return () => {};
    if ((this.#open.get(address) ?? 0) >= limits.socketsPerAddress) {
      throw new TidekeepError(
        'quota',
        `Your address already has ${limits.socketsPerAddress} players connected`,
      );
    }
    this.#count(address, 1);
    return () => this.#count(address, -1);
  }

  #count(address: string, change: number): void {
    const count = (this.#open.get(address) ?? 0) + change;
    if (count > 0) this.#open.set(address, count);
    else this.#open.delete(address);
  }
}

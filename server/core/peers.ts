import { HEARTBEAT_MS, LEASE_MS } from '../../shared/protocol/time.ts';
import { byWeight } from './balance.ts';
import type { CoreProcess } from './core.ts';

/** What a process says of itself in each heartbeat, so that others can choose where a world goes. */
export interface Standing {
  weight: number;
  /** It is not full, drained or stopping. */
  takesWorlds: boolean;
  isDrained: boolean;
  /** The save version of each game that it can take. */
  versions: Record<string, number>;
  /**
   * Worlds are shared out only among processes with the same one, since a page reloads when it meets another
   * release. A process that is not to be balanced has none.
   */
  release?: string;
}

export type Peer = Standing & { id: string };

/** The other processes of a store as they were last seen, so that a join need not read them. */
export class Peers {
  #peers = new Map<string, Peer>();
  /** Until when, for each, what the store says of it is older than what we know. */
  readonly #overruledUntil = new Map<string, number>();

  /** The lightest first. */
  get all(): Peer[] {
    return [...this.#peers.values()].sort(byWeight);
  }

  read(processes: CoreProcess[]): void {
    for (const [id, until] of this.#overruledUntil)
      if (until < performance.now()) this.#overruledUntil.delete(id);
    const kept = this.all.filter(({ id }) => this.#overruledUntil.has(id));
    const listed = processes.flatMap(({ id, placement }) =>
      placement && !this.#overruledUntil.has(id) ? [{ ...placement, id }] : [],
    );
    this.#peers = new Map([...kept, ...listed].map((peer) => [peer.id, peer]));
  }

  /** What a process has just said itself is newer than its last heartbeat. */
  heard(id: string, standing: Standing): void {
    this.#peers.set(id, { ...standing, id });
    this.#overruledUntil.set(id, performance.now() + 2 * HEARTBEAT_MS);
  }

  /** Lets the next `read` overrule what the others have said themselves. */
  forgetHeard(): void {
    for (const id of this.#peers.keys()) this.#overruledUntil.delete(id);
  }

  /** For one that did not answer. If it is dead, the store goes on listing it until its lease lapses. */
  passOver(id: string): void {
    this.#peers.delete(id);
    this.#overruledUntil.set(id, performance.now() + LEASE_MS);
  }
}

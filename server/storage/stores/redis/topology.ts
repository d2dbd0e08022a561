import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { onEvery } from '../../shared-timer.ts';
import { gather } from './gather.ts';
import type { Partition } from './keys.ts';
import { Primary, type PrimarySettings } from './primary.ts';
import { run } from './scripts.ts';
import { type Address, formatAddress } from './url.ts';

const CHECK_MS = 100;
/** While every primary is well, their addresses are looked up at one check in so many. */
const CHECKS_PER_LOOKUP = 10;
const LOOKUP_GAP_MS = 20;

interface TopologyEvents {
  /** A primary has connected, or another has taken its place. */
  connected: [];
  /** A primary cannot be dialled, refuses writes, or has gained or lost a replica. */
  health: [];
}

/**
 * Knows which primary serves each hash slot, and follows failovers. ioredis carries every connection, but does not
 * choose them: its own Sentinel and Cluster clients may send a write and the `WAIT` after it to different servers, and
 * they stay with a primary that is cut off but still answers.
 */
export abstract class Topology extends EventEmitter<TopologyEvents> {
  #primaries = new Map<string, Primary>();
  #bySlot = new Map<number, Primary>();
  #partitions: Partition[] = [];
  #stopChecks = () => {};
  #lookup: Promise<void> | undefined;
  protected isClosed = false;

  constructor(readonly settings: PrimarySettings) {
    super();
  }

  /** Resolves to a function that gives the address of a slot's primary. */
  protected abstract locate(): Promise<(slot: number) => Address | undefined>;

  /** See `ReplicationHooks`. */
  protected abstract vouch(primary: Primary, withinMs: number): Promise<boolean>;

  get primaries(): Primary[] {
    return [...this.#primaries.values()];
  }

  primaryOf(slot: number): Primary | undefined {
    return this.#bySlot.get(slot);
  }

  /** Connects to the primaries of these partitions, and from now on follows them. Rejects if none answers. */
  async follow(partitions: Partition[]): Promise<void> {
    this.#stopChecks();
    await this.#lookup;
    this.#partitions = partitions;
    await this.#update();
    await gather(this.primaries.map(({ connection }) => connection.opened));
    let checks = 0;
    this.#stopChecks = onEvery(CHECK_MS, () => {
      const isDue = ++checks % CHECKS_PER_LOOKUP === 0;
      if (isDue || this.primaries.some(({ isTroubled }) => isTroubled)) void this.lookAgain();
      if (isDue) for (const primary of this.primaries) primary.checkReplicas();
    });
  }

  /** Never rejects. While nobody can say where the primaries are, those that are known stay in use. */
  lookAgain(): Promise<void> {
    this.#lookup ??= sleep(LOOKUP_GAP_MS)
      .then(() => (this.isClosed ? undefined : this.#update()))
      .catch(() => {})
      .finally(() => {
        this.#lookup = undefined;
      });
    return this.#lookup;
  }

  close(): void {
    this.isClosed = true;
    this.#stopChecks();
    for (const primary of this.primaries) primary.close();
  }

  async #update(): Promise<void> {
    const addressOf = await this.locate();
    if (this.isClosed) return;
    const [primaries, bySlot] = [new Map<string, Primary>(), new Map<number, Primary>()];
    for (const { slot } of this.#partitions) {
      const address = addressOf(slot);
      if (!address) continue;
      const key = formatAddress(address);
      const primary = primaries.get(key) ?? this.#primaries.get(key) ?? this.#connect(address);
      primaries.set(key, primary);
      bySlot.set(slot, primary);
    }
    const added = [...primaries].filter(([key]) => !this.#primaries.has(key)).map(([, primary]) => primary);
    // Calls go to a new primary only once it has had time to connect, so that a resharding fails none.
    await Promise.allSettled(added.map(({ connection }) => connection.opened));
    if (this.isClosed) {
      for (const primary of added) primary.close();
      return;
    }
    const hasChanged = this.#partitions.some(({ slot }) => bySlot.get(slot) !== this.#bySlot.get(slot));
    for (const [key, primary] of this.#primaries) if (!primaries.has(key)) primary.close();
    [this.#primaries, this.#bySlot] = [primaries, bySlot];
    if (hasChanged) this.emit('connected');
  }

  #connect(address: Address): Primary {
    return new Primary(address, this.settings, {
      vouch: (primary, withinMs) => this.vouch(primary, withinMs).catch(() => false),
      touch: (primary) => {
        const partition = this.#partitions.find(({ slot }) => this.primaryOf(slot) === primary);
        if (partition) primary.connection.call(run('touch', [partition.keys.touched])).catch(() => {});
      },
      onReady: () => this.emit('connected'),
      onHealth: () => this.emit('health'),
    });
  }
}

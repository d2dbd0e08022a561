import { hasCode } from '../../../../shared/protocol/errors.ts';
import { Redirection, unavailable } from './errors.ts';
import { type Partition, partitionIndex } from './keys.ts';
import type { Primary } from './primary.ts';
import type { Call } from './scripts.ts';
import type { Topology } from './topology.ts';

/** A script cannot run while its keys are on two nodes, so its call waits this long for their slot to arrive. */
const MOVE_PATIENCE_MS = 10_000;
const SCAN_SIZE = 1000;

type Slot = Pick<Partition, 'slot'>;

/** Sends each call to the primary of its partition. */
export class Router {
  partitions: Partition[] = [];
  /** Runs when a key has the wrong type, and may throw a better error. */
  explainDamage: (() => Promise<void>) | undefined;
  /** By slot, what its calls wait for after a redirection. Later calls wait too, which keeps them in order. */
  readonly #moving = new Map<number, Promise<unknown>>();
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(readonly topology: Topology) {}

  get isCluster(): boolean {
    return this.topology.settings.kind === 'cluster';
  }

  partitionOf(id: string): Partition {
    return this.partitions[partitionIndex(id, this.partitions.length)] as Partition;
  }

  /** Resolves once it is safe from the loss of its primary. */
  write<Reply>(place: Slot, call: Call<Reply>): Promise<Reply> {
    return this.#route(place, (primary) => primary.write(call, call.sentBytes));
  }

  read<Reply>(place: Slot, call: Call<Reply>): Promise<Reply> {
    return this.#route(place, (primary) => primary.read(call));
  }

  /** Waits for no replica, for what may be lost without harm. */
  send<Reply>(place: Slot, call: Call<Reply>): Promise<Reply> {
    return this.#route(place, (primary) => primary.connection.call(call, call.sentBytes));
  }

  /** About so many fields of a hash, and the cursor for the next ones, which is `0` at the end. */
  async scan(place: Slot, key: string, cursor: string, size = SCAN_SIZE): Promise<[string, string[]]> {
    const [next, pairs] = await this.send(place, (redis) => redis.hscan(key, cursor, 'COUNT', size));
    return [next, pairs.filter((_, index) => index % 2 === 0)];
  }

  /** Lets the calls under way finish first. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#underWay);
    this.topology.close();
  }

  #route<Reply>({ slot }: Slot, send: (primary: Primary) => Promise<Reply>): Promise<Reply> {
    const reply = this.#follow(slot, send).finally(() => this.#underWay.delete(reply));
    this.#underWay.add(reply);
    return reply;
  }

  async #follow<Reply>(slot: number, send: (primary: Primary) => Promise<Reply>): Promise<Reply> {
    const { topology } = this;
    for (const deadline = performance.now() + MOVE_PATIENCE_MS; ; ) {
      if (this.#moving.has(slot)) await this.#moving.get(slot);
      const primary = topology.primaryOf(slot);
      if (!primary) throw unavailable(topology.settings.place, `has no primary for slot ${slot}`);
      try {
        return await send(primary);
      } catch (error) {
        if (hasCode(error, 'save_damaged')) await this.explainDamage?.();
        if (!(error instanceof Redirection) || performance.now() > deadline) throw error;
        if (this.#moving.has(slot)) continue;
        this.#moving.set(
          slot,
          topology.lookAgain().then(() => this.#moving.delete(slot)),
        );
      }
    }
  }
}

/** Sorts items by partition, and keeps their order. */
export function groupBy<T>(items: T[], partitionOf: (item: T) => Partition): [Partition, T[]][] {
  const groups = new Map<Partition, T[]>();
  for (const item of items) {
    const partition = partitionOf(item);
    if (!groups.get(partition)?.push(item)) groups.set(partition, [item]);
  }
  return [...groups];
}

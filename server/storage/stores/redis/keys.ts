import { crc32 } from 'node:zlib';
import { Command } from 'ioredis';

/** Every key and channel begins with this. */
export const PREFIX = 'tk:';
const SLOTS = 16_384;

export const slotOf = (key: string): number => new Command('get', [key]).getSlot();

/**
 * The keys of one partition. Those that end in a colon take an id. They are short because every write repeats them on
 * disk.
 */
function keysUnder(prefix: string) {
  return {
    /** Hash: what the store says of itself. */
    marks: `${prefix}marks`,
    /** Hash: player id to record. */
    players: `${prefix}players`,
    /** Hash: world id to the end of its journal. Its fields are the list of worlds. */
    positions: `${prefix}ends`,
    /** Hash: world id to its owner's fence. Apart from the world, so that one read checks a whole commit. */
    fences: `${prefix}fences`,
    /** Sorted set: process id by the time at which its lease lapses. */
    leases: `${prefix}live`,
    /** Hash: process id to what it last said of itself. */
    processes: `${prefix}processes`,
    /** Set: the processes that were subscribed to their own channel at their last heartbeat. */
    connected: `${prefix}connected`,
    /** Is set only so that the replicas have a write to confirm. */
    touched: `${prefix}touched`,
    /** Hash: record, members (its index keys), head, headPosition, trimmedTo, owner and process. */
    world: `${prefix}w:`,
    /** Stream: chunks, with their `to` as id. */
    journal: `${prefix}j:`,
    /** Hashes: revision number to its info, and to its bytes. */
    infos: `${prefix}i:`,
    revisions: `${prefix}r:`,
    /** Set: the worlds of one player, or with one tag. */
    index: `${prefix}m:`,
    /** For each kind of task. Sorted set: id by when it is due. Hashes: id to its data, and to its claim. */
    due: `${prefix}due:`,
    tasks: `${prefix}tasks:`,
    claims: `${prefix}claims:`,
  };
}

/** Keys that lie in one hash slot, so that one script can use them all. */
export interface Partition {
  name: string;
  slot: number;
  keys: ReturnType<typeof keysUnder>;
}

export const BUS_CHANNEL = `${PREFIX}bus:`;

/** A process subscribes to this and its id, so that scripts can tell from the count that it is there. */
export const CONNECTED_CHANNEL = `${PREFIX}c:`;

/** Outside a Cluster, one partition holds everything. */
export const wholeStore = (): Partition => ({ name: '', slot: 0, keys: keysUnder(PREFIX) });

/**
 * Partitions that lie evenly among the slots, so that shards with equal ranges get equal shares. The tag of each is
 * the lowest number whose slot is in the middle half of its range. Stored keys depend on that, so it cannot change.
 */
export function spreadPartitions(count: number): Partition[] {
  const partitions: Partition[] = Array(count);
  for (let tag = 0, found = 0; found < count; tag++) {
    const slot = slotOf(String(tag));
    const place = ((slot + 0.5) * count) / SLOTS;
    const index = Math.floor(place);
    if (partitions[index] || Math.abs(place - index - 0.5) > 0.25) continue;
    partitions[index] = { name: String(index), slot, keys: keysUnder(`${PREFIX}{${tag}}`) };
    found++;
  }
  return partitions;
}

/** Which of so many partitions holds what has this id. Stored keys depend on this too. */
export const partitionIndex = (id: string, count: number): number => (count === 1 ? 0 : crc32(id) % count);

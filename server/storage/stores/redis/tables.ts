// Players and marks. No world can be joined without them, so a Cluster keeps three copies of each, one in each third
// of its slots. Any two make a write or a read, so that one shard can be away.
import type { Table } from '../../engine.ts';
import { gather } from './gather.ts';
import { type Partition, partitionIndex, spreadPartitions } from './keys.ts';
import type { Router } from './router.ts';
import { run } from './scripts.ts';

const COPIES = 3;

/** These do not depend on the number of partitions, which is itself a mark. */
export const MARK_PARTITIONS = spreadPartitions(COPIES);

export interface Tables {
  get(table: Table, key: string): Promise<Buffer | undefined>;
  set(table: Table, key: string, text: string | undefined, ifText?: string | null): Promise<boolean>;
  /** The partitions that between them hold every player. */
  readonly playerPartitions: Partition[];
}

type Value = string | Buffer | null | undefined;

const pack = (value: Value) =>
  value === undefined || value === null ? '-' : Buffer.concat([Buffer.from('='), Buffer.from(value)]);

const getField = async (router: Router, partition: Partition, table: Table, key: string) =>
  (await router.send(partition, (redis) => redis.hgetBuffer(partition.keys[table], key))) ?? undefined;

/** `expected` is null for a field that must be absent. */
async function setField(
  router: Router,
  partition: Partition,
  table: Table,
  key: string,
  value: Value,
  expected?: Value,
) {
  const script = table === 'players' && value !== undefined ? 'setField' : 'tidyField';
  const args = [key, pack(value), ...(expected === undefined ? [] : [pack(expected)])];
  return (await router.write(partition, run(script, [partition.keys[table]], args))) === 1;
}

export class PlainTables implements Tables {
  constructor(private readonly router: Router) {}

  get playerPartitions(): Partition[] {
    return this.router.partitions;
  }

  get(table: Table, key: string) {
    return getField(this.router, this.router.partitionOf(key), table, key);
  }

  set(table: Table, key: string, text: string | undefined, ifText?: string | null) {
    return setField(this.router, this.router.partitionOf(key), table, key, text, ifText);
  }
}

/** A copy is stored as a version, a space and the text. The highest version is the one that counts. */
interface Copy {
  partition: Partition;
  stored?: Buffer;
  version: number;
}

const newest = (copies: Copy[]) => copies.reduce((a, b) => (b.version > a.version ? b : a));
const textOf = ({ stored }: Copy) => stored?.subarray(stored.indexOf(' ') + 1);
const areMost = (answers: unknown[]) => 2 * answers.length > COPIES;

export class CopiedTables implements Tables {
  constructor(private readonly router: Router) {}

  get playerPartitions(): Partition[] {
    return [0, 1].flatMap((third) => this.#third(third));
  }

  async get(table: Table, key: string) {
    const copies = await this.#read(
      table,
      key,
      (found) => areMost(found) || found.some(({ stored }) => stored),
    );
    const best = newest(copies);
    // A copy that missed a change is mended. A missing one is not, since a deletion may be under way.
    for (const { partition, stored, version } of copies)
      if (stored && version < best.version)
        setField(this.router, partition, table, key, best.stored, stored).catch(() => {});
    return textOf(best);
  }

  async set(table: Table, key: string, text: string | undefined, ifText?: string | null) {
    const copies = await this.#read(table, key, areMost);
    const [first, best] = [copies[0] as Copy, newest(copies)];
    const value = text === undefined ? text : `${Math.max(Date.now(), best.version + 1)} ${text}`;
    const write = (partition: Partition, expected?: Value) =>
      setField(this.router, partition, table, key, value, expected);
    if (ifText !== undefined) {
      if ((textOf(best)?.toString() ?? null) !== ifText) return false;
      // Of two writers that have read the same, the first copy lets one through.
      if (!(await write(first.partition, first.stored ?? null))) return false;
    }
    const writes = this.#partitions(table, key).map(async (partition) =>
      ifText !== undefined && partition === first.partition ? true : write(partition),
    );
    // A copy that outlived a deletion would bring the others back.
    await (text === undefined ? Promise.all(writes) : gather(writes, { areEnough: areMost }));
    return true;
  }

  #read(table: Table, key: string, areEnough: (copies: Copy[]) => boolean): Promise<Copy[]> {
    const reads = this.#partitions(table, key).map(async (partition) => {
      const stored = await getField(this.router, partition, table, key);
      return { partition, stored, version: stored ? Number.parseInt(stored.toString(), 10) || 0 : -1 };
    });
    return gather(reads, { areEnough });
  }

  #partitions(table: Table, key: string): Partition[] {
    if (table === 'marks') return MARK_PARTITIONS;
    return Array.from({ length: COPIES }, (_, copy) => {
      const third = this.#third(copy);
      // Each copy has its own offset, since a new shard takes the same part of every old one's range.
      const offset = Math.floor((copy * third.length) / COPIES);
      return third[(partitionIndex(key, third.length) + offset) % third.length] as Partition;
    });
  }

  #third(index: number): Partition[] {
    const { partitions } = this.router;
    const edge = (at: number) => Math.round((at * partitions.length) / COPIES);
    return partitions.slice(edge(index), edge(index + 1));
  }
}

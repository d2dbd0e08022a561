// A task lies in the partition of the world whose commit made it. One that comes by itself lies in that of its id,
// which for a wake-up is the same.
import type { Task, TaskChange, TaskClaim, TaskKind } from '../../store-types.ts';
import { gather } from './gather.ts';
import type { Partition } from './keys.ts';
import { groupBy, type Router } from './router.ts';
import { run } from './scripts.ts';

const TASKS_PER_READ = 500;
/** A shard that stalls in the middle of a claim holds up the others' tasks for no longer than this. */
const CLAIM_PATIENCE_MS = 1500;
/** Far more than a process runs at once. */
const CLAIMS_REMEMBERED = 10_000;

const keysOfKind = ({ keys }: Partition, kind: TaskKind) => [
  keys.due + kind,
  keys.tasks + kind,
  keys.claims + kind,
];

export const taskKeys = (partition: Partition): string[] => [
  ...keysOfKind(partition, 'effect'),
  ...keysOfKind(partition, 'wake'),
];

export const packChange = ({ kind, id, dueAt, data = '', claim = '' }: TaskChange): string[] => [
  kind,
  id,
  String(dueAt ?? ''),
  data,
  claim,
];

const unpackTasks = (kind: TaskKind, reply: Buffer[][]): Task[] =>
  reply.map(([id, dueAt, data]) => ({ kind, id: String(id), dueAt: Number(dueAt), data: String(data) }));

export class Tasks {
  /** Where the effects lie that this process has claimed lately, so that a change to one needs no other shard. */
  readonly #claimed = new Map<string, Partition>();

  constructor(private readonly router: Router) {}

  async change(changes: TaskChange[]): Promise<void> {
    const placed = changes.flatMap((change) => this.#place(change));
    await Promise.all(
      groupBy(placed, ([partition]) => partition).map(([partition, group]) => {
        const packed = JSON.stringify(group.map(([, change]) => packChange(change)));
        return this.router.write(partition, run('changeTasks', taskKeys(partition), [packed]));
      }),
    );
  }

  /** A shard that is away or stalled is left out. What it had claimed all the same is due again when the claim lapses. */
  async claim(kind: TaskKind, { claim, dueBy, until, most }: TaskClaim): Promise<Task[]> {
    const { router } = this;
    const claimIn = async ([partition, count]: [Partition, number]) => {
      const call = run<Buffer[][]>('claimTasks', keysOfKind(partition, kind), [claim, dueBy, until, count]);
      const tasks = unpackTasks(kind, await router.write(partition, call));
      if (kind === 'effect' && router.isCluster) for (const { id } of tasks) this.#remember(id, partition);
      return tasks;
    };
    const claims = (await this.#shares(kind, dueBy, most)).map(claimIn);
    const claimed = await (router.isCluster
      ? gather([...claims, Promise.resolve([])], { stragglerMs: CLAIM_PATIENCE_MS })
      : Promise.all(claims));
    return claimed.flat().sort((a, b) => a.dueAt - b.dueAt);
  }

  async read(kind: TaskKind, ids?: string[]): Promise<Task[]> {
    const { router } = this;
    const groups: [Partition, string[] | undefined][] =
      ids && kind === 'wake'
        ? groupBy(ids, (id) => router.partitionOf(id))
        : router.partitions.map((partition) => [partition, ids]);
    return (
      await Promise.all(groups.map(([partition, wanted]) => this.#readIn(partition, kind, wanted)))
    ).flat();
  }

  /** How many of the earliest tasks each partition has. */
  async #shares(kind: TaskKind, dueBy: number, most: number): Promise<[Partition, number][]> {
    const { router } = this;
    const peek = async (partition: Partition) => {
      if (router.isCluster && router.topology.primaryOf(partition.slot)?.isTroubled) return [];
      const reply = await router.send(partition, (redis) =>
        redis.zrangebyscore(partition.keys.due + kind, '-inf', dueBy, 'WITHSCORES', 'LIMIT', 0, most),
      );
      return reply.flat().flatMap((text, index) => (index % 2 ? { partition, dueAt: Number(text) } : []));
    };
    const due = (await gather(router.partitions.map(peek))).flat().sort((a, b) => a.dueAt - b.dueAt);
    return groupBy(due.slice(0, most), ({ partition }) => partition).map(([at, { length }]) => [at, length]);
  }

  #remember(id: string, partition: Partition): void {
    this.#claimed.delete(id);
    this.#claimed.set(id, partition);
    const [oldest = ''] = this.#claimed.keys();
    if (this.#claimed.size > CLAIMS_REMEMBERED) this.#claimed.delete(oldest);
  }

  #place(change: TaskChange): [Partition, TaskChange][] {
    const { kind, id, claim } = change;
    const own = this.router.partitionOf(id);
    const known = kind === 'wake' ? own : claim && this.#claimed.get(id);
    if (known) return [[known, change]];
    return this.router.partitions.map((partition) => [
      partition,
      claim || partition === own ? change : { kind, id },
    ]);
  }

  async #readIn(partition: Partition, kind: TaskKind, wanted?: string[]): Promise<Task[]> {
    const tasks = new Map<string, Task>();
    const read = async (ids: string[]) => {
      const reply = await this.router.read(
        partition,
        run<Buffer[][]>('readTasks', keysOfKind(partition, kind), ids),
      );
      for (const task of unpackTasks(kind, reply)) tasks.set(task.id, task);
    };
    for (let first = 0; wanted && first < wanted.length; first += TASKS_PER_READ)
      await read(wanted.slice(first, first + TASKS_PER_READ));
    for (let cursor = wanted ? undefined : '0'; cursor; ) {
      const [next, ids] = await this.router.scan(
        partition,
        partition.keys.tasks + kind,
        cursor,
        TASKS_PER_READ,
      );
      if (ids.length > 0) await read(ids);
      cursor = next === '0' ? undefined : next;
    }
    return [...tasks.values()];
  }
}

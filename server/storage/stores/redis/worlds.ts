import { asBuffer } from '../../bytes.ts';
import type { NewWorld, WorldParts, WorldReading, WorldWrite } from '../../engine.ts';
import type { JournalWrite, Verdict } from '../../store-types.ts';
import type { Partition } from './keys.ts';
import type { Leases } from './leases.ts';
import { groupBy, type Router } from './router.ts';
import { run } from './scripts.ts';
import { packChange, taskKeys } from './tasks.ts';

const VERDICTS = { s: 'stored', d: 'duplicate', g: 'gap', f: 'fenced' } as const;

type Field = Buffer | null;

type ReadReply = [
  head: Field,
  position: Field,
  trimmedTo: Field,
  record: Field,
  owner: Field,
  ownerProcess: Field,
  infos: Field[] | null,
  bytes: Field,
  chunks: [to: number, bytes: Buffer][] | null,
  hasMoreChunks: number,
];

type WriteReply = [isWritten: number, processInTheWay?: Field, world?: ReadReply];

const worldKeys = ({ keys }: Partition, id: string) => [
  ...[keys.positions, keys.fences, keys.world + id, keys.journal + id, keys.infos + id, keys.revisions + id],
  ...[keys.leases, keys.connected],
];

const indexKeys = ({ keys }: Partition, names: string[]) => names.map((name) => keys.index + name);

function without(names: string[], others: string[]): string[] {
  const unwanted = new Set(others);
  return names.filter((name) => !unwanted.has(name));
}

const numberIn = (field: Field | undefined) => (field?.length ? Number(field) : Number.NaN);

/** Reads and writes worlds, each in one script. */
export class Worlds {
  constructor(
    private readonly router: Router,
    private readonly leases: Leases,
  ) {}

  async create(id: string, { record, revisions, head, journal, tasks }: NewWorld): Promise<boolean> {
    const partition = this.router.partitionOf(id);
    const request = {
      head,
      position: journal.position,
      trimmedTo: journal.trimmedTo,
      members: record.indexKeys.join(' '),
      added: record.indexKeys.length,
      revisions: revisions.length,
      tasks: tasks.map(packChange),
    };
    const keys = [
      ...worldKeys(partition, id),
      ...indexKeys(partition, record.indexKeys),
      ...taskKeys(partition),
    ];
    const args = [
      ...[id, JSON.stringify(request), record.text],
      ...revisions.flatMap(({ revision, info, bytes }) => [revision, info, asBuffer(bytes)]),
      ...journal.chunks.flatMap(({ to, bytes }) => [to, asBuffer(bytes)]),
    ];
    return (await this.router.write(partition, run('createWorld', keys, args))) === 1;
  }

  async read(id: string, parts: WorldParts): Promise<WorldReading | undefined> {
    const partition = this.router.partitionOf(id);
    const args = [id, JSON.stringify({ parts, lapsed: this.#noneLapsed })];
    const reply = await this.router.read(
      partition,
      run<ReadReply | null>('readWorld', worldKeys(partition, id), args),
    );
    return reply ? this.#unpack(reply) : undefined;
  }

  async write(id: string, write: WorldWrite, parts?: WorldParts) {
    const { record, revision, owner, ifRecord, ...rest } = write;
    const partition = this.router.partitionOf(id);
    const added = record ? without(record.indexKeys, record.oldIndexKeys) : [];
    const removed = record ? without(record.oldIndexKeys, record.indexKeys) : [];
    const keys = [...worldKeys(partition, id), ...indexKeys(partition, [...added, ...removed])];
    const request = {
      ...rest,
      parts,
      ifRecord: ifRecord !== undefined,
      members: record?.indexKeys.join(' '),
      added: added.length,
      revision: revision && { revision: revision.revision, position: revision.position },
      owner:
        owner === null
          ? false
          : owner && { processId: owner.processId, fence: owner.fence, text: JSON.stringify(owner) },
    };
    const texts = [
      ifRecord ?? '',
      record?.text ?? '',
      revision?.info ?? '',
      revision ? asBuffer(revision.bytes) : '',
    ];
    const script = record || revision ? 'writeWorld' : 'tidyWorld';
    // A round is lost only to another process that took the world meanwhile and has died since.
    for (let lapsed = this.#noneLapsed; ; ) {
      const call = run<WriteReply>(script, keys, [id, JSON.stringify({ ...request, lapsed }), ...texts]);
      const [isWritten, inTheWay, world] = await this.router.write(partition, call);
      if (inTheWay && (await this.#hasLapsed(inTheWay))) lapsed = inTheWay.toString();
      else return { isWritten: isWritten === 1, world: world && (await this.#unpack(world)) };
    }
  }

  async delete(id: string, ifFence?: string): Promise<boolean> {
    const partition = this.router.partitionOf(id);
    const task = packChange({ kind: 'wake', id });
    for (let members = ''; ; ) {
      const removed = indexKeys(partition, members.match(/\S+/g) ?? []);
      const keys = [...worldKeys(partition, id), ...removed, ...taskKeys(partition)];
      const args = [id, JSON.stringify({ ifFence, members, removed: removed.length, task })];
      const reply = await this.router.write(partition, run<number | Buffer>('deleteWorld', keys, args));
      if (typeof reply === 'number') return reply === 1;
      members = reply.toString();
    }
  }

  async commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const [first, second] = this.router.partitions;
    if (first && !second) return this.#commitIn(first, writes);
    const verdicts: Verdict[] = [];
    const groups = groupBy([...writes.entries()], ([, { worldId }]) => this.router.partitionOf(worldId));
    await Promise.all(
      groups.map(async ([partition, group]) => {
        const own = await this.#commitIn(
          partition,
          group.map(([, write]) => write),
        );
        for (const [at, [index]] of group.entries()) verdicts[index] = own[at] as Verdict;
      }),
    );
    return verdicts;
  }

  /** Few arguments and one string back, however many worlds: the driver's cost is per argument. */
  async #commitIn(partition: Partition, writes: JournalWrite[]): Promise<Verdict[]> {
    const keys = [partition.keys.fences, partition.keys.positions];
    const fields: (string | number)[] = [];
    const chunks: Uint8Array[] = [];
    const tasks: [number, string[]][] = [];
    for (let index = 0; index < writes.length; index++) {
      const { worldId, fence, from, to, bytes, tasks: changes } = writes[index] as JournalWrite;
      fields.push(worldId, fence, from, to, bytes?.length ?? 0);
      if (changes) for (const change of changes) tasks.push([index + 1, packChange(change)]);
      if (!bytes?.length) continue;
      chunks.push(bytes);
      keys.push(partition.keys.journal + worldId);
    }
    const args = [JSON.stringify(fields), Buffer.concat(chunks)];
    if (tasks.length > 0) {
      keys.push(...taskKeys(partition));
      args.push(JSON.stringify(tasks));
    }
    const script = writes.every(({ from, to }) => from === to) ? 'checkFences' : 'commit';
    const letters = String(await this.router.write(partition, run<Buffer>(script, keys, args)));
    return writes.map((_, at) => VERDICTS[letters[at] as keyof typeof VERDICTS]);
  }

  /**
   * Outside a Cluster a script reads the leases itself. In one, it is told which process has lapsed, and none has this
   * name.
   */
  get #noneLapsed(): string | undefined {
    return this.router.isCluster ? ' ' : undefined;
  }

  async #hasLapsed(process: Buffer): Promise<boolean> {
    return this.router.isCluster && !(await this.leases.isLive(process.toString()));
  }

  async #unpack(reply: ReadReply): Promise<WorldReading> {
    const [head, position, trimmedTo, record, owner, process, infos, bytes, chunks, hasMoreChunks] = reply;
    return {
      head: numberIn(head),
      position: numberIn(position),
      trimmedTo: numberIn(trimmedTo),
      record: record ?? undefined,
      owner: owner && process && !(await this.#hasLapsed(process)) ? owner : undefined,
      infos: infos?.flatMap((field, index) =>
        index % 2 ? [] : [[numberIn(field), infos[index + 1] ?? undefined]],
      ),
      bytes: bytes ?? undefined,
      chunks: chunks?.map(([to, bytes]) => ({ to, bytes })),
      hasMoreChunks: hasMoreChunks === 1,
    };
  }
}

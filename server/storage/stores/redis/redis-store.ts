import { hasCode, TidekeepError } from '../../../../shared/protocol/errors.ts';
import { asBuffer } from '../../bytes.ts';
import { damagedWorld } from '../../damage.ts';
import { newId } from '../../ids.ts';
import { refuseHalfRestored } from '../../restore-mark.ts';
import type {
  Journal,
  JournalChunk,
  JournalWrite,
  Mark,
  OnDamage,
  Owner,
  PlayerRecord,
  ProcessInfo,
  Pruning,
  Revision,
  RevisionInfo,
  StoredWorld,
  Task,
  TaskChange,
  TaskClaim,
  TaskKind,
  Usage,
  Verdict,
  WorldContents,
  WorldFilter,
  WorldRecord,
} from '../../store.ts';
import {
  checkJournal,
  count,
  decode,
  decodeHead,
  decodeInfos,
  decodePlayer,
  decodeRecord,
  ownerSchema,
} from '../decode.ts';
import { canBeHead, checkLayout, requireHead } from '../layout.ts';
import type { StoreOptions } from '../open-store.ts';
import { indexKeyFor, indexKeysOf } from '../world-index.ts';
import { Connection, parseRedisUrl } from './connection.ts';
import { checkDurability, checkTopology, readInfo } from './requirements.ts';
import { keys, LAYOUT_VERSION } from './scripts.ts';

const VERDICTS = { s: 'stored', d: 'duplicate', g: 'gap', f: 'fenced' } as const;
const verdictOf = (letter: string): Verdict => VERDICTS[letter as keyof typeof VERDICTS];

const indexKeys = (record: WorldRecord) => indexKeysOf(record).join(' ');

const TASKS_PER_READ = 500;

const packChange = ({ kind, id, dueAt, data = '', claim = '' }: TaskChange) => [
  kind,
  id,
  String(dueAt ?? ''),
  data,
  claim,
];

const unpackTasks = (kind: TaskKind, reply: Buffer[][]): Task[] =>
  reply.map(([id, dueAt, data]) => ({ kind, id: String(id), dueAt: Number(dueAt), data: String(data) }));

type Field = Buffer | null;

function decodeField<T>(id: string, part: string, field: Field, schema: Parameters<typeof decode>[1]): T {
  const value = decode<T>(field, schema);
  if (value === undefined) throw damagedWorld(id, part);
  return value;
}

/** For `catch`. Redis does not say which key has the wrong type, but the caller knows whose it is. */
const nameDamage = (id: string, part: string) => (error: unknown) => {
  throw hasCode(error, 'save_damaged') ? damagedWorld(id, part) : error;
};

/** Writes only to a Redis that has no store yet, so that one which refuses writes can still be backed up. */
async function readLayout(connection: Connection, mustExist: boolean): Promise<number> {
  const stored = await connection.call((redis) => redis.get(keys.layout));
  if (stored !== null) return Number(stored);
  if (mustExist && !(await connection.call((redis) => redis.exists(keys.players, keys.positions)))) {
    throw new TidekeepError('not_found', `There is no store in Redis at ${connection.place}`);
  }
  return Number(await connection.run('layout', []));
}

export class RedisStore {
  private constructor(
    readonly redisUrl: string,
    private readonly connection: Connection,
    private readonly allowUnsafe: boolean,
  ) {}

  get bus() {
    return this.connection.bus;
  }

  static async open(location: string, options: StoreOptions): Promise<RedisStore> {
    const url = parseRedisUrl(location);
    const connection = new Connection(url, options.patient);
    try {
      await connection.open();
      await checkTopology(connection);
      // ioredis only logs a database number that Redis refuses, and carries on in database 0.
      await connection.call((redis) => redis.select(redis.options.db ?? 0));
      checkLayout(connection.place, await readLayout(connection, options.mustExist ?? false), LAYOUT_VERSION);
    } catch (error) {
      await connection.close();
      throw error;
    }
    return new RedisStore(url.href, connection, options.allowUnsafeRedis ?? false);
  }

  async putPlayer(player: PlayerRecord): Promise<void> {
    await this.connection.call((redis) => redis.hset(keys.players, player.id, JSON.stringify(player)));
  }

  async getPlayer(id: string): Promise<PlayerRecord | undefined> {
    return decodePlayer(id, await this.connection.call((redis) => redis.hgetBuffer(keys.players, id)));
  }

  async deletePlayer(id: string): Promise<boolean> {
    return (await this.connection.run('deletePlayer', [id])) === 1;
  }

  listPlayerIds(): Promise<string[]> {
    return this.#listFields(keys.players);
  }

  async createWorld({ record, revisions, journal, tasks = [] }: WorldContents): Promise<boolean> {
    const head = requireHead(revisions);
    const created = await this.connection.run('createWorld', [
      ...[record.id, JSON.stringify(record), indexKeys(record), head.revision, head.position],
      ...[journal.trimmedTo, journal.position, JSON.stringify(tasks.map(packChange)), revisions.length],
      ...revisions.flatMap(({ info, bytes }) => [info.revision, JSON.stringify(info), asBuffer(bytes)]),
      ...journal.chunks.flatMap(({ to, bytes }) => [to, asBuffer(bytes)]),
    ]);
    return created === 1;
  }

  async getWorld(id: string): Promise<StoredWorld | undefined> {
    const reply = await this.connection
      .run<[Field, Field, Field, Field, Field?] | null>('getWorld', [id])
      .catch(nameDamage(id, 'its record or its history'));
    if (!reply) return undefined;
    const [record, head, info, position, owner] = reply;
    return {
      record: decodeRecord(id, record),
      head: decodeHead(id, decodeField(id, 'the number of its newest revision', head, count), info),
      position: decodeField(id, 'its journal', position, count),
      ...(owner && { owner: decodeField<Owner>(id, 'its owner', owner, ownerSchema) }),
    };
  }

  async updateWorld(id: string, change: (record: WorldRecord) => WorldRecord) {
    // A round is lost only to another update that won, so this ends.
    for (;;) {
      const json = await this.connection.run<Field>('getRecord', [id]).catch(nameDamage(id, 'its record'));
      if (!json) return undefined;
      const before = decodeRecord(id, json);
      const after = change(before);
      if (after === before) return after;
      const args = [id, json, JSON.stringify(after), indexKeys(after)];
      if (await this.connection.run('replaceRecord', args)) return after;
    }
  }

  async listWorldIds(filter?: WorldFilter): Promise<string[]> {
    if (filter === undefined) return this.#listFields(keys.positions);
    const key = indexKeyFor(filter);
    return key ? this.connection.call((redis) => redis.smembers(keys.index + key)) : [];
  }

  async deleteWorld(id: string, fence?: string): Promise<boolean> {
    return (await this.connection.run('deleteWorld', fence === undefined ? [id] : [id, fence])) === 1;
  }

  async enlist(process: ProcessInfo): Promise<void> {
    if (!this.allowUnsafe) await checkDurability(this.connection);
    refuseHalfRestored(await this.readMark('restoring'));
    await this.connection.run('nameStore', [newId()]);
    this.connection.subscribe(keys.connected + process.id);
    await this.heartbeat(process);
  }

  async heartbeat(process: ProcessInfo): Promise<void> {
    await this.connection.run('heartbeat', [process.id, JSON.stringify(process)]);
  }

  async retire(processId: string): Promise<void> {
    await this.connection.run('retire', [processId]);
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    return (await this.connection.run<Buffer[]>('listProcesses', [])).map((json) =>
      JSON.parse(json.toString()),
    );
  }

  async acquire(id: string, owner: Owner, { force = false } = {}): Promise<Owner | undefined> {
    const args = [id, JSON.stringify(owner), owner.processId, owner.fence, Number(force)];
    const json = await this.connection.run<Buffer | null>('acquire', args);
    return json ? decodeField(id, 'its owner', json, ownerSchema) : undefined;
  }

  async release(id: string, fence: string): Promise<void> {
    await this.connection.run('release', [id, fence]);
  }

  /** Two arguments and one string back, however many worlds: the driver's cost is per argument. */
  async commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const fields: (string | number)[] = [];
    const chunks: Uint8Array[] = [];
    for (const { worldId, fence, from, to, bytes } of writes) {
      fields.push(worldId, fence, from, to, bytes?.length ?? 0);
      if (bytes) chunks.push(bytes);
    }
    const tasks = writes.flatMap(
      (write, index) => write.tasks?.map((task) => [index + 1, packChange(task)]) ?? [],
    );
    const script = writes.every(({ from, to }) => from === to) ? 'checkFences' : 'commit';
    const letters = await this.connection.run<Buffer>(script, [
      JSON.stringify(fields),
      Buffer.concat(chunks),
      ...(tasks.length > 0 ? [JSON.stringify(tasks)] : []),
    ]);
    return letters.toString().split('').map(verdictOf);
  }

  async readJournal(id: string, after: number): Promise<Journal | undefined> {
    type Reply = [trimmedTo: Field, position: Field, hasMore: number, ...(number | Buffer)[]];
    const chunks: JournalChunk[] = [];
    for (;;) {
      const start = Math.max(0, (chunks.at(-1)?.to ?? after) + 1);
      const reply = await this.connection
        .run<Reply | null>('readJournal', [id, start])
        .catch(nameDamage(id, 'its journal'));
      if (!reply) return undefined;
      for (let i = 3; i < reply.length; i += 2) {
        chunks.push({ to: reply[i] as number, bytes: reply[i + 1] as Buffer });
      }
      if (reply[2]) continue;
      const trimmedTo = decodeField<number>(id, 'its journal', reply[0], count);
      const position = decodeField<number>(id, 'its journal', reply[1], count);
      // The journal may have been trimmed since the first page was read.
      return checkJournal(id, { trimmedTo, position, chunks: chunks.filter(({ to }) => to > trimmedTo) });
    }
  }

  async putRevision(
    id: string,
    fence: string,
    { info, bytes }: Revision,
    pruning?: Pruning,
  ): Promise<Verdict> {
    const place = [id, fence, info.revision, info.position, Number(canBeHead(info))];
    const letter = await this.connection.run('putRevision', [
      ...place,
      JSON.stringify(info),
      asBuffer(bytes),
    ]);
    const verdict = verdictOf(String(letter));
    if (pruning && verdict === 'stored') await this.prune(id, pruning).catch(() => {});
    return verdict;
  }

  async listRevisions(id: string, onDamage?: OnDamage): Promise<RevisionInfo[]> {
    const infos = await this.connection
      .call((redis) => redis.hgetallBuffer(keys.infos + id))
      .catch(nameDamage(id, 'its history'));
    return decodeInfos(
      id,
      Object.entries(infos).map(([revision, info]) => [Number(revision), info]),
      onDamage,
    );
  }

  async readRevision(id: string, revision: number): Promise<Uint8Array | undefined> {
    const bytes = await this.connection
      .call((redis) => redis.hgetBuffer(keys.revisions + id, `${revision}`))
      .catch(nameDamage(id, 'its history'));
    return bytes ?? undefined;
  }

  async prune(id: string, { revisions, journalTo = 0 }: Pruning): Promise<void> {
    await this.connection.run('prune', [id, journalTo, ...revisions]);
  }

  async changeTasks(changes: TaskChange[]): Promise<void> {
    await this.connection.run('changeTasks', [JSON.stringify(changes.map(packChange))]);
  }

  async claimTasks(kind: TaskKind, { claim, dueBy, until, most }: TaskClaim): Promise<Task[]> {
    return unpackTasks(kind, await this.connection.run('claimTasks', [kind, claim, dueBy, until, most]));
  }

  async readTasks(kind: TaskKind, wanted?: string[]): Promise<Task[]> {
    const ids = wanted ?? (await this.#listFields(keys.tasks + kind));
    const tasks: Task[] = [];
    for (let first = 0; first < ids.length; first += TASKS_PER_READ) {
      const page = ids.slice(first, first + TASKS_PER_READ);
      tasks.push(...unpackTasks(kind, await this.connection.run('readTasks', [kind, ...page])));
    }
    return tasks;
  }

  async readMark(mark: Mark): Promise<string | undefined> {
    return (await this.connection.call((redis) => redis.hget(keys.marks, mark))) ?? undefined;
  }

  async writeMark(mark: Mark, value?: string): Promise<void> {
    await this.connection.call((redis) =>
      value === undefined ? redis.hdel(keys.marks, mark) : redis.hset(keys.marks, mark, value),
    );
  }

  async usage(): Promise<Usage> {
    const info = await readInfo(this.connection, 'memory');
    const [usedBytes, ceiling] = [Number(info.used_memory), Number(info.maxmemory)];
    return ceiling > 0 ? { usedBytes, freeBytes: Math.max(0, ceiling - usedBytes) } : { usedBytes };
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** A page at a time, so that a long list holds up no commit. */
  async #listFields(key: string): Promise<string[]> {
    const fields = new Set<string>();
    let cursor = '0';
    do {
      const [next, pairs] = await this.connection.call((redis) => redis.hscan(key, cursor, 'COUNT', 1000));
      for (let i = 0; i < pairs.length; i += 2) fields.add(pairs[i] as string);
      cursor = next;
    } while (cursor !== '0');
    return [...fields];
  }
}

import { asBuffer } from '../../bytes.ts';
import type {
  Journal,
  JournalChunk,
  JournalWrite,
  Owner,
  PlayerRecord,
  ProcessInfo,
  Pruning,
  Revision,
  RevisionInfo,
  Store,
  StoredWorld,
  Usage,
  Verdict,
  WorldContents,
  WorldFilter,
  WorldRecord,
} from '../../store.ts';
import { canBeHead, checkLayout, requireHead } from '../layout.ts';
import { indexKeyFor, indexKeysOf } from '../world-index.ts';
import { Connection, parseRedisUrl } from './connection.ts';
import { checkDurability, checkTopology, readInfo } from './requirements.ts';
import { keys, LAYOUT_VERSION, scripts } from './scripts.ts';

const VERDICTS = { s: 'stored', d: 'duplicate', g: 'gap', f: 'fenced' } as const;
const verdictOf = (letter: string): Verdict => VERDICTS[letter as keyof typeof VERDICTS];

const parse = <T>(json: Buffer | string): T => JSON.parse(json.toString());
const indexKeys = (record: WorldRecord) => indexKeysOf(record).join(' ');

export class RedisStore implements Store {
  private constructor(
    readonly redisUrl: string,
    private readonly connection: Connection,
    private readonly allowUnsafe: boolean,
  ) {}

  static async open(location: string, allowUnsafe: boolean): Promise<RedisStore> {
    const url = parseRedisUrl(location);
    const connection = new Connection(url);
    try {
      await connection.open();
      await checkTopology(connection);
      // ioredis only logs a database number that Redis refuses, and carries on in database 0.
      await connection.call((redis) => redis.select(redis.options.db ?? 0));
      checkLayout(connection.place, Number(await connection.run(scripts.layout, [])), LAYOUT_VERSION);
    } catch (error) {
      await connection.close();
      throw error;
    }
    return new RedisStore(url.href, connection, allowUnsafe);
  }

  async putPlayer(player: PlayerRecord): Promise<void> {
    await this.connection.call((redis) => redis.hset(keys.players, player.id, JSON.stringify(player)));
  }

  async getPlayer(id: string): Promise<PlayerRecord | undefined> {
    const json = await this.connection.call((redis) => redis.hget(keys.players, id));
    return json ? parse(json) : undefined;
  }

  async deletePlayer(id: string): Promise<boolean> {
    return (await this.connection.run(scripts.deletePlayer, [id])) === 1;
  }

  listPlayerIds(): Promise<string[]> {
    return this.#listFields(keys.players);
  }

  async createWorld({ record, revisions, journal }: WorldContents): Promise<boolean> {
    const head = requireHead(revisions);
    const created = await this.connection.run(scripts.createWorld, [
      ...[record.id, JSON.stringify(record), indexKeys(record), head.revision, head.position],
      ...[journal.trimmedTo, journal.position, revisions.length],
      ...revisions.flatMap(({ info, bytes }) => [info.revision, JSON.stringify(info), asBuffer(bytes)]),
      ...journal.chunks.flatMap(({ to, bytes }) => [to, asBuffer(bytes)]),
    ]);
    return created === 1;
  }

  async getWorld(id: string): Promise<StoredWorld | undefined> {
    const reply = await this.connection.run<[Buffer, Buffer, number, Buffer?] | null>(scripts.getWorld, [id]);
    if (!reply) return undefined;
    const [record, head, position, owner] = reply;
    return { record: parse(record), head: parse(head), position, ...(owner && { owner: parse(owner) }) };
  }

  async updateWorld(id: string, change: (record: WorldRecord) => WorldRecord) {
    // A round is lost only to another update that won, so this ends.
    for (;;) {
      const json = await this.connection.call((redis) => redis.hget(keys.world + id, 'record'));
      if (!json) return undefined;
      const before = parse<WorldRecord>(json);
      const after = change(before);
      if (after === before) return after;
      const args = [id, json, JSON.stringify(after), indexKeys(after)];
      if (await this.connection.run(scripts.replaceRecord, args)) return after;
    }
  }

  async listWorldIds(filter?: WorldFilter): Promise<string[]> {
    if (filter === undefined) return this.#listFields(keys.positions);
    const key = indexKeyFor(filter);
    return key ? this.connection.call((redis) => redis.smembers(keys.index + key)) : [];
  }

  async deleteWorld(id: string, fence?: string): Promise<boolean> {
    return (await this.connection.run(scripts.deleteWorld, fence === undefined ? [id] : [id, fence])) === 1;
  }

  async enlist(process: ProcessInfo): Promise<void> {
    if (!this.allowUnsafe) await checkDurability(this.connection);
    await this.heartbeat(process);
  }

  async heartbeat(process: ProcessInfo): Promise<void> {
    await this.connection.run(scripts.heartbeat, [process.id, JSON.stringify(process)]);
  }

  async retire(processId: string): Promise<void> {
    await this.connection.run(scripts.retire, [processId]);
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    return (await this.connection.run<Buffer[]>(scripts.listProcesses, [])).map(parse<ProcessInfo>);
  }

  async acquire(id: string, owner: Owner, { force = false } = {}): Promise<Owner | undefined> {
    const args = [id, JSON.stringify(owner), owner.processId, owner.fence, Number(force)];
    const json = await this.connection.run<Buffer | null>(scripts.acquire, args);
    return json ? parse(json) : undefined;
  }

  async release(id: string, fence: string): Promise<void> {
    await this.connection.run(scripts.release, [id, fence]);
  }

  /** Two arguments and one string back, however many worlds: the driver's cost is per argument. */
  async commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const fields: (string | number)[] = [];
    const chunks: Uint8Array[] = [];
    for (const { worldId, fence, from, to, bytes } of writes) {
      fields.push(worldId, fence, from, to, bytes?.length ?? 0);
      if (bytes) chunks.push(bytes);
    }
    const script = writes.every(({ from, to }) => from === to) ? scripts.checkFences : scripts.commit;
    const letters = await this.connection.run<Buffer>(script, [
      JSON.stringify(fields),
      Buffer.concat(chunks),
    ]);
    return letters.toString().split('').map(verdictOf);
  }

  async readJournal(id: string, after: number): Promise<Journal | undefined> {
    type Reply = [trimmedTo: number, position: number, ...(number | Buffer)[]];
    const reply = await this.connection.run<Reply | null>(scripts.readJournal, [id, Math.max(0, after + 1)]);
    if (!reply) return undefined;
    const chunks: JournalChunk[] = [];
    for (let i = 2; i < reply.length; i += 2) {
      chunks.push({ to: reply[i] as number, bytes: reply[i + 1] as Buffer });
    }
    return { trimmedTo: reply[0], position: reply[1], chunks };
  }

  async putRevision(
    id: string,
    fence: string,
    { info, bytes }: Revision,
    pruning?: Pruning,
  ): Promise<Verdict> {
    const place = [id, fence, info.revision, info.position, Number(canBeHead(info))];
    const letter = await this.connection.run(scripts.putRevision, [
      ...place,
      JSON.stringify(info),
      asBuffer(bytes),
    ]);
    const verdict = verdictOf(String(letter));
    if (pruning && verdict === 'stored') await this.prune(id, pruning).catch(() => {});
    return verdict;
  }

  async listRevisions(id: string): Promise<RevisionInfo[]> {
    const infos = await this.connection.call((redis) => redis.hvals(keys.infos + id));
    return infos.map(parse<RevisionInfo>).sort((a, b) => a.revision - b.revision);
  }

  async readRevision(id: string, revision: number): Promise<Uint8Array | undefined> {
    return (
      (await this.connection.call((redis) => redis.hgetBuffer(keys.revisions + id, `${revision}`))) ??
      undefined
    );
  }

  async prune(id: string, { revisions, journalTo = 0 }: Pruning): Promise<void> {
    await this.connection.run(scripts.prune, [id, journalTo, ...revisions]);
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

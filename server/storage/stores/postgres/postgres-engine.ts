import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { asBuffer } from '../../bytes.ts';
import type {
  Engine,
  Listing,
  NewWorld,
  Page,
  PageRequest,
  StoreAlert,
  Table,
  WorldParts,
  WorldReading,
  WorldWrite,
} from '../../engine.ts';
import type {
  JournalWrite,
  ProcessInfo,
  Task,
  TaskChange,
  TaskClaim,
  TaskKind,
  Usage,
  Verdict,
} from '../../store.ts';
import { checkLayout } from '../layout.ts';
import type { StoreOptions } from '../open-store.ts';
import { PostgresBus } from './bus.ts';
import { Connection } from './connection.ts';
import {
  alertsOf,
  awaitedReplicas,
  READ_SETTINGS,
  READ_SYNCHRONOUS_COMMIT,
  risksOf,
  type Settings,
  tooFewReplicas,
} from './durability.ts';
import { HAS_TABLES, LAYOUT_VERSION, SET_UP } from './schema.ts';
import type { Session, Statement, Value } from './session.ts';
import { statements, tableStatements, type WorldRow } from './statements.ts';
import { parsePostgresUrl } from './url.ts';

const INSPECT_MS = 1000;
/** Making the tables takes a flush for each, and may first wait for another process that is doing so. */
const SET_UP_MS = 30_000;
const TASKS_PER_READ = 500;

/** Gathers a call's bytes into one parameter. The rest of the call goes as JSON, which points into that. */
class ByteList {
  readonly #parts: Uint8Array[] = [];
  #size = 0;

  /** SQL counts from 1. */
  add(bytes: Uint8Array): { start: number; size: number } {
    this.#parts.push(bytes);
    this.#size += bytes.length;
    return { start: this.#size - bytes.length + 1, size: bytes.length };
  }

  join(): Buffer {
    return Buffer.concat(this.#parts);
  }
}

const fromBase64 = (text: string) => Buffer.from(text, 'base64');

/** Any number of servers share one database, in a schema of their own. Each has one session, which keeps its calls in order. */
export class PostgresEngine implements Engine {
  readonly bus: PostgresBus;
  readonly #connection: Connection;
  #alert: (alert: StoreAlert) => void = () => {};
  readonly #servers = new Set<string>();
  #inspection?: NodeJS.Timeout;
  #hadReplica = false;
  /** Set while fewer replicas confirm a commit than the option `replicas` asks for. */
  #refusal?: TidekeepError;

  private constructor(
    location: string,
    private readonly options: StoreOptions,
  ) {
    this.#connection = new Connection(parsePostgresUrl(location), options.patient ?? false, {
      resume: (session) => this.#resume(session),
      onNotification: (channel, payload) => this.bus.receive(channel, payload),
    });
    this.bus = new PostgresBus(this.#connection);
  }

  static async open(location: string, options: StoreOptions): Promise<PostgresEngine> {
    const engine = new PostgresEngine(location, options);
    try {
      await engine.#connection.open();
      await engine.#provideTables();
      return engine;
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  watch(alert: (alert: StoreAlert) => void): void {
    this.#alert = alert;
  }

  get(table: Table, key: string): Promise<string | undefined> {
    return this.#read<{ value: string }>(tableStatements[table].get, key).then(([row]) => row?.value);
  }

  async set(table: Table, key: string, text: string | undefined, ifText?: string | null): Promise<boolean> {
    const { put, add, replace, remove } = tableStatements[table];
    if (text === undefined && ifText === null) return (await this.get(table, key)) === undefined;
    const changed = await (text === undefined
      ? this.#write(remove, key, ifText)
      : typeof ifText === 'string'
        ? this.#write(replace, key, text, ifText)
        : this.#write(ifText === null ? add : put, key, text));
    return ifText === undefined || changed.length > 0;
  }

  async list(listing: Listing, { size, cursor = '', withRecords = false }: PageRequest): Promise<Page> {
    const [statement, ...key] =
      typeof listing === 'object'
        ? ([statements.listIndexed, listing.indexKey] as const)
        : ([listing === 'players' ? statements.listPlayers : statements.listWorlds] as const);
    const rows = await this.#read<{ id: string; value: string | null }>(
      statement,
      cursor,
      size,
      withRecords,
      ...key,
    );
    return {
      ids: rows.map(({ id }) => id),
      records: withRecords ? rows.map(({ value }) => value ?? undefined) : undefined,
      cursor: rows[size - 1]?.id,
    };
  }

  createWorld(id: string, world: NewWorld): Promise<boolean> {
    const blob = new ByteList();
    const revisions = world.revisions.map(({ bytes, ...rest }) => ({ ...rest, ...blob.add(bytes) }));
    const chunks = world.journal.chunks.map(({ to, bytes }) => ({ to, ...blob.add(bytes) }));
    const json = JSON.stringify({ ...world, revisions, journal: { ...world.journal, chunks } });
    return this.#call(statements.createWorld, id, json, blob.join());
  }

  async readWorld(id: string, parts: WorldParts): Promise<WorldReading | undefined> {
    const { record = false, owner = false, infos, bytes, chunksAfter } = parts;
    const numbers = [bytes, chunksAfter].map((number) =>
      number === 'head' ? -1 : number && Math.max(0, number),
    );
    const [row] = await this.#read<WorldRow>(statements.readWorld, id, record, owner, infos, ...numbers);
    if (!row) return undefined;
    const chunks = (row.chunks ?? []).map(([to, text]) => ({ to, bytes: fromBase64(text) }));
    return {
      head: Number(row.head),
      position: Number(row.journal_end),
      trimmedTo: Number(row.trimmed_to),
      record: row.record ?? undefined,
      owner: row.owner ?? undefined,
      infos: row.infos ?? undefined,
      bytes: row.bytes === null ? undefined : fromBase64(row.bytes),
      chunks: chunksAfter === undefined ? undefined : chunks,
      hasMoreChunks: row.has_more,
    };
  }

  /** The read is a statement of its own, so that a slow reader of its long answer holds no lock. */
  async writeWorld(id: string, { revision, ...write }: WorldWrite, parts?: WorldParts) {
    const json = JSON.stringify({ ...write, revision: revision && { ...revision, bytes: undefined } });
    const [isWritten, world] = await Promise.all([
      this.#call<boolean>(statements.writeWorld, id, json, revision && asBuffer(revision.bytes)),
      parts && this.readWorld(id, parts),
    ]);
    return { isWritten, world };
  }

  deleteWorld(id: string, fence?: string): Promise<boolean> {
    return this.#call(statements.deleteWorld, id, fence);
  }

  commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const blob = new ByteList();
    const rows = writes.map(({ worldId, fence, from, to, bytes, tasks }) => ({
      id: worldId,
      fence,
      from,
      to,
      tasks,
      ...(bytes && blob.add(bytes)),
    }));
    return this.#call(statements.commit, JSON.stringify(rows), blob.join());
  }

  async enlist(process: ProcessInfo): Promise<void> {
    const [settings, [commit]] = await Promise.all([
      this.#inspect(this.#connection),
      this.#read<{ value: string }>(READ_SYNCHRONOUS_COMMIT),
    ]);
    const risks = risksOf(settings, this.options.replicas, commit?.value);
    if (risks.length > 0) throw this.#unsafe(risks);
    this.#servers.add(process.id);
    this.#inspection ??= setInterval(
      () => this.#inspect(this.#connection).catch(() => {}),
      INSPECT_MS,
    ).unref();
    await this.setLease(process.id, process);
  }

  async setLease(id: string, process?: ProcessInfo): Promise<void> {
    const lockKey = this.#servers.has(id) ? this.#connection.lockKey : null;
    await (process
      ? this.#connection.query(statements.renewLease, [id, JSON.stringify(process), lockKey])
      : this.#connection.query(statements.endLease, [id]));
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    return (await this.#read<{ value: string }>(statements.listProcesses)).map(({ value }) =>
      JSON.parse(value),
    );
  }

  async changeTasks(changes: TaskChange[]): Promise<void> {
    await this.#write(statements.changeTasks, JSON.stringify(changes));
  }

  claimTasks(kind: TaskKind, { claim, dueBy, until, most }: TaskClaim): Promise<Task[]> {
    return this.#connection.query(statements.claimTasks, [kind, claim, dueBy, until, most]);
  }

  async readTasks(kind: TaskKind, ids?: string[]): Promise<Task[]> {
    if (ids) return this.#read(statements.readTasks, kind, ids);
    const tasks: Task[] = [];
    for (;;) {
      const page = await this.#read<Task>(statements.pageTasks, kind, tasks.at(-1)?.id ?? '', TASKS_PER_READ);
      tasks.push(...page);
      if (page.length < TASKS_PER_READ) return tasks;
    }
  }

  async usage(): Promise<Usage> {
    const [row] = await this.#read<{ value: string }>(statements.usage);
    return { usedBytes: Number(row?.value) };
  }

  close(): Promise<void> {
    clearInterval(this.#inspection);
    return this.#connection.close();
  }

  /** Writes only to a database that has no store yet, so that a role which may only read can take a backup. */
  async #provideTables(): Promise<void> {
    const { place } = this.#connection;
    const [tables] = await this.#read<{ exists: boolean }>({ text: `select ${HAS_TABLES}` });
    if (!tables?.exists) {
      if (this.options.mustExist)
        throw new TidekeepError('not_found', `There is no store in Postgres at ${place}`);
      await this.#connection.query({ text: SET_UP }, [], SET_UP_MS);
    }
    const [layout] = await this.#read<{ version: number }>({ text: 'select version from tidekeep.layout' });
    checkLayout(place, layout?.version, LAYOUT_VERSION);
  }

  async #resume(session: Session): Promise<void> {
    await Promise.all([this.bus.subscribeAgain(session), this.#servers.size > 0 && this.#inspect(session)]);
  }

  async #inspect(link: Pick<Session, 'query'>): Promise<Settings> {
    const [settings] = (await link.query(READ_SETTINGS)) as [Settings];
    this.#hadReplica ||= awaitedReplicas(settings) > 0;
    for (const alert of alertsOf(this.#connection.place, settings, this.options.replicas, this.#hadReplica))
      this.#alert(alert);
    const shortfall = tooFewReplicas(settings, this.options.replicas);
    this.#refusal = shortfall.length > 0 ? this.#unsafe(shortfall) : undefined;
    return settings;
  }

  #unsafe(risks: string[]): TidekeepError {
    const message = `Postgres at ${this.#connection.place} could lose saves: ${risks.join('; ')}`;
    return new TidekeepError('store_unavailable', message);
  }

  #read<Row>(statement: Statement, ...values: Value[]): Promise<Row[]> {
    return this.#connection.query(statement, values);
  }

  async #write<Row>(statement: Statement, ...values: Value[]): Promise<Row[]> {
    if (this.#refusal) throw this.#refusal;
    return this.#connection.write(statement, values);
  }

  /** Runs one of the schema's functions. */
  async #call<Result>(statement: Statement, ...values: Value[]): Promise<Result> {
    const [row] = await this.#write<{ value: Result }>(statement, ...values);
    return row?.value as Result;
  }
}

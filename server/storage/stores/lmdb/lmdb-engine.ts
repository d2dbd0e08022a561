import { join, resolve } from 'node:path';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { LocalBus } from '../../bus.ts';
import type {
  Engine,
  Listing,
  NewWorld,
  Page,
  PageRequest,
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
import { DatabaseFile } from './database-file.ts';
import { Environment, type WriteOptions } from './environment.ts';
import { readOnlyError, storeError } from './errors.ts';
import { DATABASE_FILE, isReadOnly, prepareFolder } from './folder.ts';
import * as journals from './journals.ts';
import { listPage } from './listing.ts';
import { endLease, enlistServer, enlistWorker, liveProcesses, renewTool } from './processes.ts';
import { ServerLock } from './server-lock.ts';
import * as tasks from './tasks.ts';
import type { Transaction } from './transaction.ts';
import * as worlds from './worlds.ts';

const USES_RESERVE = { usesReserve: true };
/** Workers tell each other their heartbeats here, since storing each would keep an idle disk busy. */
const HEARTBEATS = 'heartbeats';
const PREFIXES = { players: 'player', marks: 'mark' };

/** The embedded store: one folder, one server with or without workers, and any number of tools beside it. */
export class LmdbEngine implements Engine {
  readonly bus = new LocalBus();
  readonly #file: DatabaseFile;
  readonly #isReadOnly: boolean;
  readonly #lock: ServerLock;
  /** Opened at first use, since opening waits for LMDB's lock, and `enlist` must refuse without waiting. */
  #opened?: Environment;
  /** The closing of an environment that has panicked. The next use after that opens another. */
  #resetting?: Promise<void>;
  #closing?: Promise<void>;
  /** The server that enlisted here, as of its last heartbeat. */
  #server?: ProcessInfo;
  /** The last heartbeats of the server's other workers, by id. */
  readonly #siblings = new Map<string, ProcessInfo>();

  private constructor(private readonly folder: string) {
    this.#file = new DatabaseFile(join(folder, DATABASE_FILE));
    this.#isReadOnly = isReadOnly(folder);
    this.#lock = new ServerLock(folder, this.#isReadOnly);
  }

  static async open(location: string, mustExist: boolean): Promise<LmdbEngine> {
    const folder = resolve(location);
    try {
      await prepareFolder(folder, mustExist);
      return new LmdbEngine(folder);
    } catch (error) {
      throw storeError(folder, error);
    }
  }

  get(table: Table, key: string): Promise<Buffer | undefined> {
    return this.#read((txn) => txn.copy([PREFIXES[table], key]));
  }

  set(table: Table, name: string, text: string | undefined, ifText?: string | null): Promise<boolean> {
    const key = [PREFIXES[table], name];
    return this.#write(
      (txn) => {
        if (ifText !== undefined && (txn.peek(key)?.toString() ?? null) !== ifText) return false;
        if (text === undefined) txn.remove(key);
        else txn.putBytes(key, Buffer.from(text));
        return true;
      },
      { usesReserve: table === 'marks' || text === undefined },
    );
  }

  list(listing: Listing, page: PageRequest): Promise<Page> {
    return this.#read((txn) => listPage(txn, listing, page));
  }

  createWorld(id: string, world: NewWorld): Promise<boolean> {
    return this.#write((txn) => worlds.createWorld(txn, id, world));
  }

  readWorld(id: string, parts: WorldParts): Promise<WorldReading | undefined> {
    return this.#read((txn) => worlds.readWorld(txn, id, parts, this.#liveOwner));
  }

  async writeWorld(id: string, write: WorldWrite, parts?: WorldParts) {
    const isWritten = await this.#write((txn) => worlds.writeWorld(txn, id, write, this.#liveOwner), {
      usesReserve: !write.record && !write.revision,
      deferrable: write.canWait,
    });
    // Not in the same transaction, which cannot read the chunks that it has yet to write.
    return { isWritten, world: parts && (await this.readWorld(id, parts)) };
  }

  deleteWorld(id: string, fence?: string): Promise<boolean> {
    return this.#write((txn) => worlds.deleteWorld(txn, id, fence), USES_RESERVE);
  }

  async enlist(process: ProcessInfo): Promise<void> {
    if (this.#isReadOnly) throw readOnlyError(this.folder);
    const { worker } = process;
    if (worker && (await this.listProcesses()).some(({ id }) => id === worker.parentId))
      return this.#enlistWorker(process);
    const isFree = (this.#server ?? process).id === process.id && this.#guarded(() => this.#lock.take());
    if (!isFree) {
      const advice =
        'Stop it first, or give this one another folder as its store. To use more cores, give one server --processes. Several servers can share only Redis or Postgres';
      throw new TidekeepError('store_unavailable', `Another server is running on ${this.folder}. ${advice}`);
    }
    this.#server = process;
    await this.#write((txn) => enlistServer(txn, process), USES_RESERVE);
  }

  async setLease(processId: string, process?: ProcessInfo): Promise<void> {
    const isServer = processId === this.#server?.id;
    if (!process) {
      await this.#write((txn) => endLease(txn, processId), USES_RESERVE);
      if (!isServer) return;
      this.#server = undefined;
      await this.#lock.release();
    } else if (isServer) {
      this.#server = process;
      this.bus.toSiblings?.publish(HEARTBEATS, JSON.stringify(process));
    } else await this.#write((txn) => renewTool(txn, process), USES_RESERVE);
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    const live = await this.#read((txn) => liveProcesses(txn, this.#lock));
    for (const id of this.#siblings.keys())
      if (!live.some((each) => each.id === id)) this.#siblings.delete(id);
    return live.map((each) =>
      each.id === this.#server?.id ? this.#server : (this.#siblings.get(each.id) ?? each),
    );
  }

  commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const usesReserve = writes.every(({ from, to }) => from === to);
    return this.#write((txn) => writes.map((write) => journals.commit(txn, write)), { usesReserve });
  }

  changeTasks(changes: TaskChange[]): Promise<void> {
    return this.#write((txn) => {
      for (const change of changes) tasks.changeTask(txn, change);
    }, USES_RESERVE);
  }

  async claimTasks(kind: TaskKind, claim: TaskClaim): Promise<Task[]> {
    const isAnyDue = await this.#read((txn) => tasks.dueKeys(txn, kind, { ...claim, most: 1 }).length > 0);
    return isAnyDue ? this.#write((txn) => tasks.claimTasks(txn, kind, claim), USES_RESERVE) : [];
  }

  readTasks(kind: TaskKind, ids?: string[]): Promise<Task[]> {
    return this.#read((txn) => tasks.readTasks(txn, kind, ids));
  }

  async usage(): Promise<Usage> {
    return this.#read(() => this.#environment().headroom.usage());
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#resetting ?? this.#opened?.close()).finally(() =>
      this.#lock.release(),
    );
    return this.#closing;
  }

  async #enlistWorker(process: ProcessInfo): Promise<void> {
    this.#server = process;
    await this.bus.subscribe(HEARTBEATS, (text) => {
      const sibling: ProcessInfo = JSON.parse(text);
      this.#siblings.set(sibling.id, sibling);
    });
    await this.#write((txn) => enlistWorker(txn, process), USES_RESERVE);
  }

  readonly #liveOwner: worlds.LiveOwner = (txn, { owner }) =>
    owner && liveProcesses(txn, this.#lock).some(({ id }) => id === owner.processId) ? owner : undefined;

  #guarded<T>(action: () => T): T {
    try {
      if (this.#closing) throw new Error('it is closed');
      return action();
    } catch (error) {
      throw storeError(this.folder, error);
    }
  }

  #environment(): Environment {
    if (this.#opened?.hasPanicked) {
      const forget = () => {
        this.#opened = this.#resetting = undefined;
      };
      this.#resetting ??= this.#opened.close().then(forget, forget);
      throw new Error('it is being opened again after a failed write');
    }
    this.#opened ??= new Environment(this.folder, this.#file, this.#isReadOnly);
    return this.#opened;
  }

  async #read<T>(look: (txn: Transaction) => T): Promise<T> {
    return this.#guarded(() => this.#environment().read(look));
  }

  async #write<T>(plan: (txn: Transaction) => T, options?: WriteOptions): Promise<T> {
    return this.#guarded(() => this.#environment().write(plan, options));
  }
}

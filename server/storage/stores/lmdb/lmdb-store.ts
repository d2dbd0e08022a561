import { join, resolve } from 'node:path';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { LocalBus } from '../../bus.ts';
import { isId, newId } from '../../ids.ts';
import { refuseHalfRestored } from '../../restore-mark.ts';
import type {
  Journal,
  JournalWrite,
  Mark,
  OnDamage,
  Owner,
  PlayerRecord,
  ProcessInfo,
  Pruning,
  Revision,
  RevisionInfo,
  Store,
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
import { decodePlayer } from '../decode.ts';
import { indexKeyFor, indexKeysOf } from '../world-index.ts';
import { DatabaseFile } from './database-file.ts';
import { Environment, type WriteOptions } from './environment.ts';
import { readOnlyError, storeError } from './errors.ts';
import { DATABASE_FILE, isReadOnly, prepareFolder } from './folder.ts';
import * as journals from './journals.ts';
import { endLease, enlistServer, liveProcesses, renewTool } from './processes.ts';
import { type Row, readRow } from './rows.ts';
import { ServerLock } from './server-lock.ts';
import * as tasks from './tasks.ts';
import type { Transaction } from './transaction.ts';
import * as worlds from './worlds.ts';

const USES_RESERVE = { usesReserve: true };

/** The embedded store: one folder, one server, and any number of tools beside it. */
export class LmdbStore implements Store {
  readonly bus = new LocalBus();
  readonly #file: DatabaseFile;
  readonly #isReadOnly: boolean;
  readonly #lock: ServerLock;
  /** Opened at first use, since opening waits for LMDB's lock, and `enlist` must refuse without waiting. */
  #opened?: Environment;
  #closing?: Promise<void>;
  /** The server that enlisted here, as of its last heartbeat. */
  #server?: ProcessInfo;

  private constructor(private readonly folder: string) {
    this.#file = new DatabaseFile(join(folder, DATABASE_FILE));
    this.#isReadOnly = isReadOnly(folder);
    this.#lock = new ServerLock(folder, this.#isReadOnly);
  }

  static async open(location: string, mustExist: boolean): Promise<LmdbStore> {
    const folder = resolve(location);
    try {
      await prepareFolder(folder, mustExist);
      return new LmdbStore(folder);
    } catch (error) {
      throw storeError(folder, error);
    }
  }

  putPlayer(player: PlayerRecord): Promise<void> {
    return this.#write((txn) => txn.put(['player', player.id], player));
  }

  getPlayer(id: string): Promise<PlayerRecord | undefined> {
    return this.#read((txn) => (isId(id) ? decodePlayer(id, txn.peek(['player', id])) : undefined));
  }

  deletePlayer(id: string): Promise<boolean> {
    return this.#write((txn) => {
      if (!isId(id)) return true;
      if (txn.list([worlds.INDEX, id]).length > 0) return false;
      txn.remove(['player', id]);
      return true;
    }, USES_RESERVE);
  }

  listPlayerIds(): Promise<string[]> {
    return this.#read((txn) => txn.list(['player']));
  }

  createWorld(contents: WorldContents): Promise<boolean> {
    return this.#write((txn) => worlds.createWorld(txn, contents));
  }

  getWorld(id: string): Promise<StoredWorld | undefined> {
    return this.#readWorld(id, (txn, row) => {
      const owner = this.#liveOwner(txn, row);
      return {
        record: worlds.readRecord(txn, row, id),
        head: worlds.readHead(txn, row, id),
        position: txn.positionOf(row),
        ...(owner && { owner }),
      };
    });
  }

  updateWorld(id: string, change: (record: WorldRecord) => WorldRecord): Promise<WorldRecord | undefined> {
    return this.#writeWorld(id, (txn, row) => {
      const before = worlds.readRecord(txn, row, id);
      const oldIndexKeys = indexKeysOf(before);
      const after = change(before);
      if (after !== before) worlds.writeRecord(txn, row, after, oldIndexKeys);
      return after;
    });
  }

  listWorldIds(filter?: WorldFilter): Promise<string[]> {
    return this.#read((txn) => {
      if (filter === undefined) return txn.list(['world']);
      const key = indexKeyFor(filter);
      return key ? txn.list([worlds.INDEX, key]) : [];
    });
  }

  deleteWorld(id: string, fence?: string): Promise<boolean> {
    return this.#write((txn) => worlds.deleteWorld(txn, id, fence), USES_RESERVE);
  }

  async enlist(process: ProcessInfo): Promise<void> {
    if (this.#isReadOnly) throw readOnlyError(this.folder);
    const isFree = (this.#server ?? process).id === process.id && this.#guarded(() => this.#lock.take());
    if (!isFree) {
      const advice =
        'Stop it first, or give this one another folder as its store. Several servers can share only a Redis store';
      throw new TidekeepError('store_unavailable', `Another server is running on ${this.folder}. ${advice}`);
    }
    this.#server = process;
    await this.#write((txn) => {
      refuseHalfRestored(readMark(txn, 'restoring'));
      if (!readMark(txn, 'id')) writeMark(txn, 'id', newId());
      enlistServer(txn, process);
    }, USES_RESERVE);
  }

  async heartbeat(process: ProcessInfo): Promise<void> {
    if (process.id === this.#server?.id) this.#server = process;
    else await this.#write((txn) => renewTool(txn, process), USES_RESERVE);
  }

  async retire(processId: string): Promise<void> {
    await this.#write((txn) => endLease(txn, processId), USES_RESERVE);
    if (processId !== this.#server?.id) return;
    this.#server = undefined;
    await this.#lock.release();
  }

  listProcesses(): Promise<ProcessInfo[]> {
    return this.#read((txn) =>
      liveProcesses(txn, this.#lock).map((process) =>
        process.id === this.#server?.id ? this.#server : process,
      ),
    );
  }

  acquire(id: string, owner: Owner, { force = false } = {}): Promise<Owner | undefined> {
    return this.#writeWorld(
      id,
      (txn, row) => {
        const current = this.#liveOwner(txn, row);
        if (current && current.fence !== owner.fence && !force) return current;
        worlds.setOwner(txn, row, owner);
        return owner;
      },
      USES_RESERVE,
    );
  }

  release(id: string, fence: string): Promise<void> {
    return this.#writeWorld(
      id,
      (txn, row) => {
        if (row.owner?.fence === fence) worlds.setOwner(txn, row, undefined);
      },
      USES_RESERVE,
    );
  }

  commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const usesReserve = writes.every(({ from, to }) => from === to);
    return this.#write((txn) => writes.map((write) => journals.commit(txn, write)), { usesReserve });
  }

  readJournal(id: string, after: number): Promise<Journal | undefined> {
    return this.#readWorld(id, (txn, row) => journals.readJournal(txn, row, id, after));
  }

  async putRevision(id: string, fence: string, revision: Revision, pruning?: Pruning): Promise<Verdict> {
    const verdict = await this.#writeWorld(
      id,
      (txn, row) =>
        row.owner?.fence === fence ? worlds.putRevision(txn, row, revision, pruning) : undefined,
      { deferrable: revision.info.kind === 'automatic' },
    );
    return verdict ?? 'fenced';
  }

  async listRevisions(id: string, onDamage?: OnDamage): Promise<RevisionInfo[]> {
    return (await this.#readWorld(id, (txn, row) => worlds.readInfos(txn, row, id, onDamage))) ?? [];
  }

  readRevision(id: string, revision: number): Promise<Uint8Array | undefined> {
    return this.#readWorld(id, (txn, row) => worlds.readRevisionBytes(txn, row, revision));
  }

  prune(id: string, pruning: Pruning): Promise<void> {
    return this.#writeWorld(id, (txn, row) => worlds.prune(txn, row, pruning), {
      usesReserve: true,
      deferrable: true,
    });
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

  readMark(mark: Mark): Promise<string | undefined> {
    return this.#read((txn) => readMark(txn, mark));
  }

  writeMark(mark: Mark, value?: string): Promise<void> {
    return this.#write((txn) => writeMark(txn, mark, value), USES_RESERVE);
  }

  async usage(): Promise<Usage> {
    return this.#read(() => this.#environment().headroom.usage());
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#opened?.close()).finally(() => this.#lock.release());
    return this.#closing;
  }

  #liveOwner(txn: Transaction, { owner }: Row): Owner | undefined {
    return owner && liveProcesses(txn, this.#lock).some(({ id }) => id === owner.processId)
      ? owner
      : undefined;
  }

  #guarded<T>(action: () => T): T {
    try {
      if (this.#closing) throw new Error('it is closed');
      return action();
    } catch (error) {
      throw storeError(this.folder, error);
    }
  }

  #environment(): Environment {
    this.#opened ??= new Environment(this.folder, this.#file, this.#isReadOnly);
    return this.#opened;
  }

  async #read<T>(look: (txn: Transaction) => T): Promise<T> {
    return this.#guarded(() => this.#environment().read(look));
  }

  async #write<T>(plan: (txn: Transaction) => T, options?: WriteOptions): Promise<T> {
    return this.#guarded(() => this.#environment().write(plan, options));
  }

  #readWorld<T>(id: string, look: WorldAction<T>): Promise<T | undefined> {
    return this.#read(onWorld(id, look));
  }

  #writeWorld<T>(id: string, plan: WorldAction<T>, options?: WriteOptions): Promise<T | undefined> {
    return this.#write(onWorld(id, plan), options);
  }
}

const readMark = (txn: Transaction, mark: Mark) => txn.peek(['mark', mark])?.toString();

function writeMark(txn: Transaction, mark: Mark, value?: string): void {
  if (value === undefined) txn.remove(['mark', mark]);
  else txn.putBytes(['mark', mark], Buffer.from(value));
}

type WorldAction<T> = (txn: Transaction, row: Row) => T;

function onWorld<T>(id: string, action: WorldAction<T>): (txn: Transaction) => T | undefined {
  return (txn) => {
    const row = readRow(txn, id);
    return row && action(txn, row);
  };
}

import { resolve } from 'node:path';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { isId } from '../../ids.ts';
import type {
  Journal,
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
import { indexKeyFor } from '../world-index.ts';
import type { Draft } from './draft.ts';
import { Environment, type WriteTraits } from './environment.ts';
import { storeError } from './errors.ts';
import { prepareFolder } from './folder.ts';
import { endLease, enlistServer, liveProcesses, renewTool } from './processes.ts';
import { ServerLock } from './server-lock.ts';
import * as worlds from './worlds.ts';

const LIGHT = { light: true };

/** The embedded store: one folder, one server, and any number of tools beside it. */
export class LmdbStore implements Store {
  readonly #lock: ServerLock;
  /** Opened at first use, since opening waits for LMDB's lock, and `enlist` must refuse without waiting. */
  #opened?: Environment;
  #closing?: Promise<void>;
  /** The server that enlisted here, as of its last heartbeat. */
  #server?: ProcessInfo;

  private constructor(private readonly folder: string) {
    this.#lock = new ServerLock(folder);
  }

  static async open(location: string, mustExist: boolean): Promise<LmdbStore> {
    const folder = resolve(location);
    await prepareFolder(folder, mustExist).catch((error) => {
      throw storeError(folder, error);
    });
    return new LmdbStore(folder);
  }

  putPlayer(player: PlayerRecord): Promise<void> {
    return this.#write((draft) => draft.put(['player', player.id], player));
  }

  getPlayer(id: string): Promise<PlayerRecord | undefined> {
    return this.#read((draft) => (isId(id) ? draft.get(['player', id]) : undefined));
  }

  deletePlayer(id: string): Promise<boolean> {
    return this.#write((draft) => {
      if (!isId(id)) return true;
      if (draft.list(['member', id]).length > 0) return false;
      draft.remove(['player', id]);
      return true;
    }, LIGHT);
  }

  listPlayerIds(): Promise<string[]> {
    return this.#read((draft) => draft.list(['player']));
  }

  createWorld(contents: WorldContents): Promise<boolean> {
    return this.#write((draft) => worlds.createWorld(draft, contents));
  }

  getWorld(id: string): Promise<StoredWorld | undefined> {
    return this.#readWorld(id, (draft, row) => {
      const owner = this.#liveOwner(draft, row);
      return {
        record: worlds.readRecord(draft, row),
        head: worlds.readRevisionInfo(draft, row, row.head),
        position: draft.positionOf(row),
        ...(owner && { owner }),
      };
    });
  }

  updateWorld(id: string, change: (record: WorldRecord) => WorldRecord): Promise<WorldRecord | undefined> {
    return this.#writeWorld(id, (draft, row) => {
      const before = worlds.readRecord(draft, row);
      const after = change(before);
      if (after !== before) worlds.writeRecord(draft, row, id, after);
      return after;
    });
  }

  listWorldIds(filter?: WorldFilter): Promise<string[]> {
    return this.#read((draft) => {
      if (filter === undefined) return draft.list(['world']);
      const key = indexKeyFor(filter);
      return key ? draft.list(['member', key]) : [];
    });
  }

  deleteWorld(id: string, fence?: string): Promise<boolean> {
    return this.#write((draft) => {
      const row = worlds.readRow(draft, id);
      if (!row || (fence !== undefined && row.owner?.fence !== fence)) return false;
      worlds.deleteWorld(draft, row, id);
      return true;
    }, LIGHT);
  }

  async enlist(process: ProcessInfo): Promise<void> {
    const isFree = (this.#server ?? process).id === process.id && this.#guarded(() => this.#lock.take());
    if (!isFree) {
      const advice =
        'Stop it first, or give this one another folder as its store. Several servers can share only a Redis store';
      throw new TidekeepError('store_unavailable', `Another server is running on ${this.folder}. ${advice}`);
    }
    this.#server = process;
    await this.#write((draft) => enlistServer(draft, process), LIGHT);
  }

  async heartbeat(process: ProcessInfo): Promise<void> {
    if (process.id === this.#server?.id) this.#server = process;
    else await this.#write((draft) => renewTool(draft, process), LIGHT);
  }

  async retire(processId: string): Promise<void> {
    await this.#write((draft) => endLease(draft, processId), LIGHT);
    if (processId !== this.#server?.id) return;
    this.#server = undefined;
    await this.#lock.release();
  }

  listProcesses(): Promise<ProcessInfo[]> {
    return this.#read((draft) =>
      liveProcesses(draft, this.#lock).map((process) =>
        process.id === this.#server?.id ? this.#server : process,
      ),
    );
  }

  acquire(id: string, owner: Owner, { force = false } = {}): Promise<Owner | undefined> {
    return this.#writeWorld(
      id,
      (draft, row) => {
        const current = this.#liveOwner(draft, row);
        if (current && current.fence !== owner.fence && !force) return current;
        worlds.setOwner(draft, row, owner);
        return owner;
      },
      LIGHT,
    );
  }

  release(id: string, fence: string): Promise<void> {
    return this.#writeWorld(
      id,
      (draft, row) => {
        if (row.owner?.fence === fence) worlds.setOwner(draft, row, undefined);
      },
      LIGHT,
    );
  }

  commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const light = writes.every(({ from, to }) => from === to);
    return this.#write((draft) => writes.map((write) => worlds.commit(draft, write)), { light });
  }

  readJournal(id: string, after: number): Promise<Journal | undefined> {
    return this.#readWorld(id, (draft, row) => worlds.readJournal(draft, row, after));
  }

  async putRevision(id: string, fence: string, revision: Revision, pruning?: Pruning): Promise<Verdict> {
    const verdict = await this.#writeWorld(
      id,
      (draft, row) =>
        row.owner?.fence === fence ? worlds.putRevision(draft, row, revision, pruning) : undefined,
      { patient: revision.info.kind === 'automatic' },
    );
    return verdict ?? 'fenced';
  }

  async listRevisions(id: string): Promise<RevisionInfo[]> {
    const infos = await this.#readWorld(id, (draft, row) =>
      row.revisions.map((revision) => worlds.readRevisionInfo(draft, row, revision)),
    );
    return infos ?? [];
  }

  readRevision(id: string, revision: number): Promise<Uint8Array | undefined> {
    return this.#readWorld(id, (draft, row) => worlds.readRevisionBytes(draft, row, revision));
  }

  prune(id: string, pruning: Pruning): Promise<void> {
    return this.#writeWorld(id, (draft, row) => worlds.prune(draft, row, pruning), {
      light: true,
      patient: true,
    });
  }

  async usage(): Promise<Usage> {
    return this.#guarded(() => this.#environment().headroom.usage());
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#opened?.close()).finally(() => this.#lock.release());
    return this.#closing;
  }

  #liveOwner(draft: Draft, { owner }: worlds.Row): Owner | undefined {
    return owner && liveProcesses(draft, this.#lock).some(({ id }) => id === owner.processId)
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
    this.#opened ??= new Environment(this.folder);
    return this.#opened;
  }

  async #read<T>(look: (draft: Draft) => T): Promise<T> {
    return this.#guarded(() => this.#environment().read(look));
  }

  async #write<T>(plan: (draft: Draft) => T, traits?: WriteTraits): Promise<T> {
    return this.#guarded(() => this.#environment().write(plan, traits));
  }

  #readWorld<T>(id: string, look: WorldAction<T>): Promise<T | undefined> {
    return this.#read(onWorld(id, look));
  }

  #writeWorld<T>(id: string, plan: WorldAction<T>, traits?: WriteTraits): Promise<T | undefined> {
    return this.#write(onWorld(id, plan), traits);
  }
}

type WorldAction<T> = (draft: Draft, row: worlds.Row) => T;

function onWorld<T>(id: string, action: WorldAction<T>): (draft: Draft) => T | undefined {
  return (draft) => {
    const row = worlds.readRow(draft, id);
    return row && action(draft, row);
  };
}

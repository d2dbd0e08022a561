import type { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Bus } from './bus.ts';
import type { PlayerRecord, RevisionInfo, WorldRecord as UntaggedRecord } from './records.ts';

export type { Member, PlayerRecord, RevisionInfo } from './records.ts';

export interface WorldRecord extends UntaggedRecord {
  /** Any texts by which `listWorldIds` can find the world. */
  tags?: string[];
}

/** A player's id, for the worlds of which they are a member, or one of a record's `tags`. */
export type WorldFilter = string | { tag: string };

export interface Revision {
  info: RevisionInfo;
  bytes: Uint8Array;
}

export interface Owner {
  processId: string;
  /** Random and never reused, so a store that loses writes cannot hand it out twice as it could a counter. */
  fence: string;
  /** Absent while a tool holds the world. */
  roomId?: string;
}

export interface ProcessInfo {
  id: string;
  /** Whatever the process wants operators to see. Plain JSON. */
  report?: unknown;
}

export interface StoredWorld {
  record: WorldRecord;
  /** The highest revision that is not of the kind `kept`. */
  head: RevisionInfo;
  /** The end of the journal. */
  position: number;
  /** Present only while its process's lease lasts. */
  owner?: Owner;
}

/** Moves a journal's end from one position to another. Most ticks have no commands, and so no bytes. */
export interface JournalWrite {
  worldId: string;
  fence: string;
  from: number;
  to: number;
  bytes?: Uint8Array;
  /** Made in the same write, and only if its verdict is `stored`. */
  tasks?: TaskChange[];
}

/** Each kind is a queue of its own, so that a flood of one does not hold up the other. */
export type TaskKind = 'effect' | 'wake';

/** Work that some process must do when its time comes. An effect outlives its world. A wake-up has its world's id, and goes with it. */
export interface Task {
  kind: TaskKind;
  id: string;
  /** In milliseconds since 1970. */
  dueAt: number;
  data: string;
}

/** Stores a task in place of any with its id or, without `dueAt`, removes it. */
export interface TaskChange extends Pick<Task, 'kind' | 'id'>, Partial<Pick<Task, 'dueAt' | 'data'>> {
  /** With this, the change is made only while the task has that claim, and keeps it. Any other change ends a claim. */
  claim?: string;
}

export interface TaskClaim {
  claim: string;
  dueBy: number;
  /** When the claimed tasks are due again. */
  until: number;
  most: number;
}

export interface JournalChunk {
  to: number;
  bytes: Uint8Array;
}

export interface Journal {
  /** Chunks up to this position have been trimmed. */
  trimmedTo: number;
  position: number;
  chunks: JournalChunk[];
}

export interface WorldContents {
  record: WorldRecord;
  revisions: Revision[];
  journal: Journal;
  /** Made in the same write, and only if the world is. */
  tasks?: TaskChange[];
}

/** `fenced` also answers for a world that is missing: no write creates one. */
export type Verdict = 'stored' | 'duplicate' | 'gap' | 'fenced';

export interface Pruning {
  revisions: number[];
  /** Drops the chunks whose `to` is at most this. */
  journalTo?: number;
}

export interface Usage {
  usedBytes: number;
  /** Absent when the store knows of no ceiling. */
  freeBytes?: number;
}

/** Is told of something stored that cannot be read. The error names it. */
export type OnDamage = (error: TidekeepError) => void;

/**
 * What a store says of itself. `id` is random, and is set by its first server, so a store that was emptied has
 * another or none. `restoring` names a backup for as long as the restore from it is unfinished.
 */
export type Mark = 'id' | 'restoring';

/**
 * Where players and worlds are kept. Each method is atomic, and a write resolves only once it is on disk.
 * A rejection (`store_unavailable` or `store_full`) leaves the outcome unknown, and the same call is safe to
 * make again. A call that needs a damaged record rejects with `save_damaged`, names it and changes nothing.
 * A damaged world can still be deleted.
 */
export interface Store {
  /** Set when several processes can serve this store, which then find each other through it. */
  readonly redisUrl?: string;
  readonly bus: Bus;

  putPlayer(player: PlayerRecord): Promise<void>;
  getPlayer(id: string): Promise<PlayerRecord | undefined>;
  listPlayerIds(): Promise<string[]>;
  /** False, with nothing changed, when the player is a member of some world. */
  deletePlayer(id: string): Promise<boolean>;

  /** False, with nothing changed, when the id is taken. */
  createWorld(contents: WorldContents): Promise<boolean>;
  getWorld(id: string): Promise<StoredWorld | undefined>;
  /** `change` may run more than once. If it throws, or returns its argument, nothing is written. */
  updateWorld(id: string, change: (record: WorldRecord) => WorldRecord): Promise<WorldRecord | undefined>;
  /** Every world, or those that a filter picks. A filter reads an index, so other worlds cost it nothing. */
  listWorldIds(filter?: WorldFilter): Promise<string[]>;
  /** Resolves to whether it deleted a world. With a fence, it does so only if that fence still holds the world. */
  deleteWorld(id: string, fence?: string): Promise<boolean>;

  /** A server's first heartbeat. Refuses a store that would lose data, is half restored, or admits one server and has one. */
  enlist(process: ProcessInfo): Promise<void>;
  /** Keeps all of a process's leases for `LEASE_MS` more, and revives those that nobody took. */
  heartbeat(process: ProcessInfo): Promise<void>;
  /** Ends a process's leases now. */
  retire(processId: string): Promise<void>;
  listProcesses(): Promise<ProcessInfo[]>;

  /**
   * Takes a world that has no owner, one whose lease has lapsed or, with `force`, any. Resolves to whoever
   * owns it afterwards, or to nothing when it is missing.
   */
  acquire(id: string, owner: Owner, options?: { force?: boolean }): Promise<Owner | undefined>;
  release(id: string, fence: string): Promise<void>;

  /** One verdict for each write: `duplicate` when the journal already ends at `to`, `gap` when not at `from`. */
  commit(writes: JournalWrite[]): Promise<Verdict[]>;
  /** The chunks whose `to` is above `after`, in order. */
  readJournal(id: string, after: number): Promise<Journal | undefined>;

  /**
   * `duplicate` when that number is stored; `gap` when a higher one is, or its position is past the journal.
   * Only once it is `stored` is `pruning` done, in the same write where that is cheaper. If that fails, the save stands.
   */
  putRevision(id: string, fence: string, revision: Revision, pruning?: Pruning): Promise<Verdict>;
  /** Oldest first. Those whose info is damaged are left out, and stay stored. */
  listRevisions(id: string, onDamage?: OnDamage): Promise<RevisionInfo[]>;
  readRevision(id: string, revision: number): Promise<Uint8Array | undefined>;
  /** Never drops the head or the journal after it, so it needs no fence. */
  prune(id: string, pruning: Pruning): Promise<void>;

  changeTasks(changes: TaskChange[]): Promise<void>;
  /** Claims the tasks that are due, the earliest first. Those that are not yet due cost it nothing. */
  claimTasks(kind: TaskKind, claim: TaskClaim): Promise<Task[]>;
  /** Those with these ids, or all of the kind, in no order. */
  readTasks(kind: TaskKind, ids?: string[]): Promise<Task[]>;

  readMark(mark: Mark): Promise<string | undefined>;
  /** With no value, removes it. */
  writeMark(mark: Mark, value?: string): Promise<void>;

  usage(): Promise<Usage>;
  close(): Promise<void>;
}

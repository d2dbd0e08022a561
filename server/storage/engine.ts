// What is particular to a database. `Store` is written once over this, and does all checking, decoding and retrying.
import type { Bus } from './bus.ts';
import type {
  Journal,
  JournalChunk,
  JournalWrite,
  Owner,
  ProcessInfo,
  Task,
  TaskChange,
  TaskClaim,
  TaskKind,
  Usage,
  Verdict,
} from './store-types.ts';

/** JSON as it was stored. An engine need not check it. */
export type StoredText = string | Buffer;

export type Table = 'players' | 'marks';

/** Every player, every world, or the worlds that have an index key. */
export type Listing = 'players' | 'worlds' | { indexKey: string };

export interface PageRequest {
  /** About how many ids are wanted. */
  size: number;
  cursor?: string;
  /** Asks for each player's or world's record too. */
  withRecords?: boolean;
  /** A shard that is away is left out, where otherwise the call would fail. */
  partial?: boolean;
}

export interface Page {
  ids: string[];
  /** One for each id. */
  records?: (StoredText | undefined)[];
  /** Where the next page begins. The last page has none. */
  cursor?: string;
}

export interface RecordWrite {
  text: string;
  /** They replace the world's earlier keys. Each is up to 64 characters of ASCII, with no space. */
  indexKeys: string[];
  /** The keys of the record that this replaces. */
  oldIndexKeys: string[];
}

export interface RevisionWrite {
  revision: number;
  position: number;
  info: string;
  bytes: Uint8Array;
}

/** The revision at which a world stands, and its journal position. */
export interface Head {
  revision: number;
  position: number;
}

export interface NewWorld {
  record: RecordWrite;
  revisions: RevisionWrite[];
  head: Head;
  journal: Journal;
  tasks: TaskChange[];
}

/** What a reading is to hold beside its numbers. */
export interface WorldParts {
  record?: boolean;
  owner?: boolean;
  infos?: 'head' | 'all';
  bytes?: 'head' | number;
  /** The chunks whose `to` is above this position, or above the head's. */
  chunksAfter?: 'head' | number;
}

/** A world at one moment. A part that was not asked for, or is missing, is left out. A damaged number is NaN. */
export interface WorldReading {
  head: number;
  position: number;
  trimmedTo: number;
  record?: StoredText;
  /** The `Owner` as JSON, only while its process's lease lasts. */
  owner?: StoredText;
  /** In any order. */
  infos?: [revision: number, info: StoredText | undefined][];
  bytes?: Uint8Array;
  /** In order. An engine may stop early, so that a long journal holds up no commit, and then sets `hasMoreChunks`. */
  chunks?: JournalChunk[];
  hasMoreChunks?: boolean;
}

/** It is made whole if the world exists and every condition holds, and otherwise not at all. */
export interface WorldWrite {
  /** The world's owner has this fence, whether or not its lease lasts. */
  ifFence?: string;
  /** The world has no owner whose lease lasts, or its owner has this fence. */
  ifFreeFor?: string;
  /** The record is exactly this text. */
  ifRecord?: string;
  /** The head is this revision. */
  ifHead?: number;

  record?: RecordWrite;
  /** Null leaves the world with no owner. */
  owner?: Owner | null;
  /** Brings two conditions: its number is above every stored one, and the journal has reached its position. */
  revision?: RevisionWrite;
  head?: Head;
  dropRevisions?: number[];
  /** Raises `trimmedTo` to this, if it is lower, and drops the chunks whose `to` is at most that. */
  trimTo?: number;
  /** A hint that nobody waits for this write, so it may share the next commit's flush. */
  canWait?: boolean;
}

/** A state of the database that its operator should know of, such as a lost replica. */
export interface StoreAlert {
  /** A word such as `no_replica`, which labels a metric. */
  name: string;
  shard?: string;
  /** False once it is over. */
  isActive: boolean;
  /** For the log. */
  message: string;
}

/**
 * Each call is atomic for one world, and for one key of a table. Nothing needs to be atomic across them. A write
 * resolves only once it would outlive the loss of a machine, and so does a refusal that rests on an earlier write.
 * The writes to a world are applied in the order called, or else fail; none is sent twice.
 *
 * Calls reject with a `TidekeepError`: `store_unavailable` or `store_full`, which leave the outcome unknown, or
 * `save_damaged`. Ids are up to 64 letters, digits, `_` and `-`.
 */
export interface Engine {
  /** Carries messages between the processes of this store. A `LocalBus` will do if it admits only one server. */
  readonly bus: Bus;
  /** Names the part of the database that holds a world, if parts can fail alone. */
  shardOf?(worldId: string): string;
  /** Is called once. The engine may repeat an alert freely, since only changes are passed on. */
  watch?(alert: (alert: StoreAlert) => void): void;

  get(table: Table, key: string): Promise<StoredText | undefined>;
  /**
   * With no text, removes the key. With `ifText`, it writes only if the key holds exactly that or, for null, is
   * absent. Resolves to false if that condition failed.
   */
  set(table: Table, key: string, text: string | undefined, ifText?: string | null): Promise<boolean>;
  /** In any order. An id that exists throughout is on at least one page. */
  list(listing: Listing, page: PageRequest): Promise<Page>;

  /** False, with nothing changed, when the id is taken. */
  createWorld(id: string, world: NewWorld): Promise<boolean>;
  readWorld(id: string, parts: WorldParts): Promise<WorldReading | undefined>;
  /** With `parts`, it then reads the world as `readWorld` does, written or not, and in the same round trip if it can. */
  writeWorld(
    id: string,
    write: WorldWrite,
    parts?: WorldParts,
  ): Promise<{ isWritten: boolean; world?: WorldReading }>;
  /** Also removes its index keys and its `wake` task, and works on a damaged world. With a fence, as `ifFence`. */
  deleteWorld(id: string, fence?: string): Promise<boolean>;
  /**
   * One verdict for each write, the first of these that fits: `fenced` for a missing world or another fence,
   * `duplicate` when the journal ends at `to`, `gap` when it does not end at `from` or `to` is lower, or `stored`.
   * A world may come more than once. One world's damage must not fail the writes of the others.
   */
  commit(writes: JournalWrite[]): Promise<Verdict[]>;

  /** Refuses a database that could lose writes, or a server too many, and otherwise gives a server its first lease. */
  enlist(process: ProcessInfo): Promise<void>;
  /** Keeps a process's lease for `LEASE_MS` more, by one clock for all processes. With no `process`, ends it. */
  setLease(processId: string, process?: ProcessInfo): Promise<void>;
  /** Those whose lease lasts. */
  listProcesses(): Promise<ProcessInfo[]>;

  changeTasks(changes: TaskChange[]): Promise<void>;
  /** Claims the tasks that are due, the earliest first. Those that are not yet due must cost it nothing. */
  claimTasks(kind: TaskKind, claim: TaskClaim): Promise<Task[]>;
  /** Those with these ids, or all of the kind, in no order. */
  readTasks(kind: TaskKind, ids?: string[]): Promise<Task[]>;

  usage(): Promise<Usage>;
  close(): Promise<void>;
}

// What goes into a store and comes out of it.
import type { TidekeepError } from '../../shared/protocol/errors.ts';
import type { RevisionInfo, WorldRecord as UntaggedRecord } from './records.ts';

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
  /** For a worker of a server with `processes`: its parent's id here, its number from 1, and its pid. */
  worker?: { parentId: string; number: number; pid: number };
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

/** All that a load starts from. */
export interface WholeWorld extends StoredWorld {
  revisions: RevisionInfo[];
  headBytes?: Uint8Array;
  /** From the head on. Absent if it is damaged. */
  journal?: Journal;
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

// What each kind of world gives the core: the next journal entry, a snapshot, and what to do at its end.
import type { RevisionKind } from '../../shared/protocol/http.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import type { Draft } from '../storage/history.ts';

export interface EntryRequest {
  /** How many ticks of the loop have passed. It can be 0 when the world has hurried. */
  ticks: number;
  /** A snapshot follows, so nothing may be kept back for a later entry. */
  isComplete: boolean;
}

/** What has happened since the last entry. */
export interface NextEntry {
  /** How many positions the journal moves on. */
  frames: number;
  bytes?: Uint8Array;
}

export type Snapshot = Pick<Draft, 'bytes' | 'preview' | 'packedBytes' | 'keepReplayMs' | 'accounts'>;

export interface SaveRequest {
  kind: RevisionKind;
  name?: string;
}

/** Why a world stopped. After a `fault` or `fenced`, what is in memory is not to be trusted or saved. */
export type Ending =
  | { reason: 'closed'; saved: boolean }
  | { reason: 'deleted' }
  /** With `lostFrames`, the store has gone back by so many frames that had been shown. */
  | { reason: 'fenced'; afterOutage: boolean; lostFrames?: number }
  | { reason: 'fault'; error: unknown };

export interface WorldSource {
  /** Called on each tick of the loop before any world runs, unless this one sleeps. */
  beforeTick?(): void;
  /** The entry follows this position of the journal. If this throws, the world ends with a fault. */
  nextEntry(after: number, request: EntryRequest): NextEntry | undefined;
  /** While this holds, a save or the end waits for more entries, because what came before it has not all run. */
  readonly isBehind?: boolean;
  /** When its first alarm is due, as of its last entry. The world is then given a turn, and loaded if it must be. */
  firstAlarmAt?(): number | undefined;
  /** Makes the output of the last entry. That is stored, unless the gate `isAhead`, where it must then be held. */
  show?(): void;
  /** Whether `show` may come before the last entry is stored. If not, the world has one entry in flight at most. */
  canShowAhead?(): boolean;
  /** Asked for each entry, maybe more than once, while there are frames that no snapshot holds. */
  dueSave(unsavedFrames: number): SaveRequest | undefined;
  /**
   * Freezes the world as of its last entry. Play goes on while what this returns checks and compresses that. If it
   * fails, the world ends with a fault, since playing on would pile up a journal that leads to no snapshot.
   */
  capture(): () => Promise<Snapshot>;
  saved?(saved: Saved): void;
  autosaveFailed(error: unknown): void;
  /** One call of its code held up the whole process for about this long. */
  stalled?(ms: number): void;
  /** The process is stopping. This must lead to the world's `close`. */
  handOver(): void;
  /** Runs after the world has ended, while its lease is still held. */
  windUp(ending: Ending): Promise<void>;
}

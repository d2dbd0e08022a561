import type { HistoryEntry, Mark, MemberInfo } from '../../shared/protocol/http.ts';

export interface PlayerRecord {
  id: string;
  name: string;
  colour?: number;
  tokenHash: string;
  /** Made with the admin token, so free of quotas. */
  unlimited: boolean;
  createdAt: number;
  /** The id that the developer's own accounts gave. A guest has none. */
  account?: string;
  /** Of the tokens that an account has lately used here, and of those that the operator has revoked. */
  usedHashes?: string[];
  revokedHashes?: string[];
  revokedAt?: number;
  ban?: { at: number; reason?: string };
}

export interface Member extends MemberInfo {
  /** The id that the developer's `identify` gave. A guest has none. */
  account?: string;
  /** The hash of a one-use invite that hands this place to whoever brings it. */
  handoverHash?: string;
  /** With the token of the owner who asked for that invite, this gives it again. */
  handoverSalt?: string;
  /** The session that this player opened last. No other may rejoin by itself. */
  session?: string;
  /** A newcomer to an open world loses the seat at this time, unless they have connected by then. */
  heldUntil?: number;
  /** The journal position at which they became a member. A world's first members have none. */
  since?: number;
}

/** A character whose member left or was removed. */
export interface VacatedCharacter {
  id: string;
  name: string;
  /** Who gets it back on returning. Unknown for those who left before this was recorded. */
  playerId?: string;
  /** No other player may take it over, unless the rules free it. */
  reserved?: true;
  visitor?: true;
  /** Its player was put out of an open world. Only older records have it: `WorldRecord.banned` now says so. */
  removed?: true;
}

/** What a world's rules have decided about its seats. */
export interface Seating {
  /** No newcomer is seated. */
  closed?: true;
  ended?: true;
  /** When each character's seat was last freed, which tells its present player from earlier ones. */
  freed?: Record<string, number>;
  /** The last of those times at which the seat's player was also banned. */
  banned?: Record<string, number>;
}

/** All that is known of a world outside its snapshots and journal. Plain JSON. */
export interface WorldRecord {
  id: string;
  game: string;
  name: string;
  /** Empty in a world that has no owner. */
  ownerId: string;
  invite: string;
  members: Member[];
  /** The characters that it was imported with, among which newcomers choose. */
  imported?: { id: string; name: string }[];
  /** Missing from the records of version 0.1, which did not keep it. */
  vacated?: VacatedCharacter[];
  /** Set in a world that quick play made, or that its owner has opened. Its `options` are JSON. */
  open?: { options: string; seats: number };
  /** An owner's open world is being played, by the owner or a friend. Only then does it take visitors. */
  attended?: true;
  /** The ids of players who were put out, and can come back only with an invite. */
  banned?: string[];
  /** Whoever has it may watch. */
  watchKey?: string;
  /** Quick play found that this open world's players had long been gone. The next player to come ends that. */
  deserted?: true;
  /** A copy of that in the world's state, which it follows by a moment. */
  seating?: Seating;
  /** By character, who last lost it and under which time of `Seating.freed`, so that a rollback can give it back. */
  lastUnseated?: Record<string, { playerId: string; freed: number }>;
  createdAt: number;
  /** How many loads in a row began at this journal position. */
  loads?: { position: number; count: number };
  parked?: string;
  /** Its players cannot end such a parking. */
  parkedByOperator?: true;
}

/** What a timeline needs to know of a stretch of play, which begins at its revision's position and tick. */
export interface RecordingInfo {
  to: number;
  toTick: number;
  marks: Mark[];
  /** Where the rules set the tick back. */
  restarts: [position: number, fromTick: number, toTick: number][];
}

/** Plain JSON. */
export interface RevisionInfo extends Omit<HistoryEntry, 'needed' | 'retry'> {
  bytes: number;
  /** The journal position at which this is the world. */
  position: number;
  /** The revision from which the journal leads here. */
  parent?: number;
  /** For a rollback, the revision that it copies. */
  source?: number;
  /** The revision to which a retry from here goes. A checkpoint, and a revision of version 0.1, have none. */
  checkpoint?: number;
  /** For the save that comes before a rollback, how long play had gone on since the last one, in 20ths of a second. */
  played?: number;
  gameVersion: number;
  /** The rules that wrote the journal after it. */
  rulesVersion: number;
  preview?: string;
  /** The body's size before compression, which is what loading and saving take their time by. */
  packedBytes?: number;
  /** How much past play its game keeps as recordings. Other kinds of world keep none. */
  keepReplayMs?: number;
  /** Whose each present character was, so that a replay shows a player only their own secrets. */
  accounts?: Record<string, string>;
  /** The earlier revision from which the journal is in no recording yet. */
  unrecordedFrom?: number;
  /** For a rollback, and a recording that starts with one, the position at which its world was first played. */
  origin?: number;
  /** A `kept` revision with this is a recording, and not a save. */
  recording?: RecordingInfo;
  /** A `kept` revision with this is a moment between two saves, stored only to be a rollback's source. */
  moment?: true;
}

import type { HistoryEntry, MemberInfo } from '../../shared/protocol/http.ts';

export interface PlayerRecord {
  id: string;
  name: string;
  tokenHash: string;
  /** Made with the admin token, so free of quotas. */
  unlimited: boolean;
  createdAt: number;
}

export interface Member extends MemberInfo {
  /** The hash of a one-use invite that hands this place to whoever brings it. */
  handoverHash?: string;
  /** The session that this player opened last. No other may rejoin by itself. */
  session?: string;
}

/** All that is known of a world outside its snapshots and journal. Plain JSON. */
export interface WorldRecord {
  id: string;
  game: string;
  name: string;
  ownerId: string;
  invite: string;
  members: Member[];
  /** The characters that it was imported with, so that a player of the same name gets theirs. */
  imported?: { id: string; name: string }[];
  createdAt: number;
  /** How many loads in a row began at this journal position. */
  loads?: { position: number; count: number };
  parked?: string;
}

/** Plain JSON. */
export interface RevisionInfo extends HistoryEntry {
  /** The journal position at which this is the world. */
  position: number;
  /** The revision from which the journal leads here. */
  parent?: number;
  /** For a rollback, the revision that it copies. */
  source?: number;
  gameVersion: number;
  /** The rules that wrote the journal after it. */
  rulesVersion: number;
  preview?: string;
  /** The body's size before compression, which is what loading and saving take their time by. */
  packedBytes?: number;
}

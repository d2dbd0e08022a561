// What the operator's console answers. All times are in milliseconds since 1970.
import type { HistoryEntry } from './http.ts';

export const worldOrders = ['cost', 'size', 'players'] as const;
export type WorldOrder = (typeof worldOrders)[number];

export const PAGE_ROWS = 50;
export const MOST_ROWS = 1000;
export const STATE_ENTRIES = 100;
export const REASON_LENGTH = 200;
export const ANNOUNCEMENT_LENGTH = 500;
export const SEARCH_LENGTH = 256;

/** The type of the message in which a SavedRoom's clients get an announcement, as `{ message }`. */
export const ANNOUNCEMENT_MESSAGE = 'tidekeep:announcement';

interface WorldFacts {
  id: string;
  /** For a SavedRoom, `room:` and the name under which it is defined. */
  game: string;
  name: string;
  /** Of its newest snapshot. */
  bytes: number;
}

export interface LiveWorld extends WorldFacts {
  processId: string;
  roomId: string;
  /** Connected now, spectators included. */
  players: number;
  /** How many milliseconds of each second its process spends on it. */
  costMs: number;
  /** It overruns, and so runs slower than its game says. */
  isSlowed: boolean;
}

export interface StoredWorldRow extends WorldFacts {
  state: 'live' | 'saved' | 'parked';
  members: number;
  savedAt: number;
}

/** An answer that was gathered from every process. */
export interface FromProcesses {
  /** Those that did not answer, and so are left out. */
  silent: string[];
}

export interface LiveWorldQuery {
  search?: string;
  sort?: WorldOrder;
  limit?: number;
}

export interface LiveWorlds extends FromProcesses {
  worlds: LiveWorld[];
  /** How many match, of which `worlds` are the first. */
  total: number;
}

export interface PageQuery {
  search?: string;
  /** The `next` of the page before. */
  cursor?: string;
  limit?: number;
}

export interface StoredWorldQuery extends PageQuery {
  parked?: boolean;
}

export interface Page<Row> {
  rows: Row[];
  next?: string;
}

export interface WorldMember {
  /** For a client of whom the server knows no more, its session id. */
  playerId: string;
  name: string;
  character?: string;
  isOwner?: boolean;
  isConnected: boolean;
}

export interface WorldDetail extends StoredWorldRow {
  createdAt: number;
  /** Why it is parked. */
  parked?: string;
  /** The process that holds it. `live` is absent if that one does not answer. */
  processId?: string;
  live?: LiveWorld;
  /** Closing it deletes its save, as for a SavedRoom with no `saveId`. */
  endsWhenClosed: boolean;
  /** A SavedRoom cannot, because its clients would dial the same process again. */
  canMove: boolean;
  summary: HistoryEntry['summary'];
  people: WorldMember[];
  /** Newest first. */
  history: HistoryEntry[];
}

export interface StateQuery {
  path?: string[];
  offset?: number;
}

/** One level of a world's state. */
export interface StateLevel {
  /** When the save that it is read from was made. Absent if it is the world as it is now. */
  savedAt?: number;
  /** `text` is the value on one line, cut short if it is long. One with a `size` has entries of its own. */
  entries: { key: string; text: string; size?: number }[];
  size: number;
}

export interface PlayerRow {
  id: string;
  name: string;
  /** A guest, one of the developer's own accounts, or a client of whom the server knows only its session. */
  kind: 'guest' | 'account' | 'session';
  account?: string;
  createdAt?: number;
  ban?: { at: number; reason?: string };
  revokedAt?: number;
  /** The ids of the worlds to which they are connected. */
  playingIn: string[];
}

export interface PlayerDetail extends PlayerRow, FromProcesses {
  /** Those to which they are connected, and then those of which they are a member. */
  worlds: StoredWorldRow[];
}

export interface Reach extends FromProcesses {
  /** How many sockets were closed, or were told. */
  sockets: number;
}

export interface LoggedAction {
  at: number;
  action: string;
  /** The caller's. */
  address?: string;
  world?: string;
  player?: string;
  process?: string;
  revision?: number;
  /** The operator's reason or announcement. */
  text?: string;
  /** Why it failed. */
  error?: string;
}

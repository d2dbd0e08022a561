export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A game's short account of a world: what `inspect` prints and a save card shows. */
export type Summary = { [key: string]: Json };

export interface Identity {
  playerId: string;
  token: string;
}

export interface PlayerInfo {
  playerId: string;
  name: string;
}

export interface FormatInfo {
  id: string;
  title: string;
}

export interface GameInfo {
  id: string;
  title: string;
  maxPlayers: number;
  scenarios: string[];
  /** What its worlds can be exported as. */
  formats: FormatInfo[];
}

export interface ServerInfo {
  games: GameInfo[];
  /** Where other devices reach this server, for invites made on a page that was opened on localhost. */
  shareUrl?: string;
}

export interface MemberInfo extends PlayerInfo {
  character: string;
}

/**
 * Why a revision was made. `checkpoint` is the game's own mark, such as a dawn. `kept` is a snapshot with a
 * journal that could not be replayed faithfully, set aside untouched.
 */
export type RevisionKind = 'automatic' | 'manual' | 'named' | 'checkpoint' | 'rollback' | 'kept';

export interface HistoryEntry {
  revision: number;
  kind: RevisionKind;
  name?: string;
  /** The name of the player who made a rollback. Absent when the command line made it. */
  by?: string;
  tick: number;
  /** Milliseconds since 1970, as are the other times here. */
  savedAt: number;
  bytes: number;
  summary: Summary;
}

export interface WorldInfo {
  id: string;
  game: string;
  name: string;
  invite: string;
  ownerId: string;
  members: MemberInfo[];
  createdAt: number;
  /** A room is running it now. */
  live: boolean;
  /** Why it will not load until its owner rolls it back or lets it try again. */
  parked?: string;
  /** The rest describes the newest revision. */
  revision: number;
  tick: number;
  savedAt: number;
  summary: Summary;
  /** What the game's page draws as a thumbnail. */
  preview?: string;
}

export interface ImportedWorld extends WorldInfo {
  /** What the import assumed, moved, clamped or dropped. */
  notes: string[];
}

export interface NewWorld {
  game: string;
  name?: string;
  options?: Json;
  scenario?: string;
  /** A 32-bit whole number. Random by default. */
  seed?: number;
}

export interface WorldChanges {
  name?: string;
  /** Lets a parked world try again. */
  parked?: false;
}

export interface JoinOptions {
  /** A member needs none. */
  invite?: string;
  /** Which of the world's `waiting` characters a newcomer takes. */
  character?: string;
}

export interface SeatRequest extends JoinOptions {
  /** A random id that a client makes for each session. */
  session?: string;
  /** The client is coming back by itself. That is refused as `replaced` once its player has opened another session. */
  rejoin?: boolean;
}

/** What the SDK's `consumeSeatReservation` takes. */
export interface Seat {
  name: string;
  sessionId: string;
  roomId: string;
  processId: string;
  publicAddress?: string;
}

/** An export lists what its format could not hold in this header, as percent-encoded JSON. */
export const NOTES_HEADER = 'X-Export-Notes';
/** Percent-encoded, so that a key can be in any script. */
export const CREATE_KEY_HEADER = 'X-Create-Key';
export const ADMIN_HEADER = 'X-Admin-Token';

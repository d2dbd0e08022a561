export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A game's short account of a world: what `inspect` prints and a save card shows. */
export type Summary = { [key: string]: Json };

export interface Identity {
  playerId: string;
  token: string;
}

export interface PlayerInfo extends Profile {
  playerId: string;
}

export interface Profile {
  name: string;
  /** The number of a colour in the page's own palette, kept so that it follows the player to other browsers. */
  colour?: number;
}

export interface FormatInfo {
  id: string;
  title: string;
}

export type Allowance = 'export' | 'import' | 'seed';

/** What a game can let a player do to a world, beside playing in it. */
export type Action =
  'pause' | 'save' | 'rollback' | 'invite' | 'remove' | 'handover' | 'delete' | 'export' | 'watch';

export interface GameInfo {
  id: string;
  title: string;
  maxPlayers: number;
  /** It has quick play. */
  open?: true;
  scenarios: string[];
  /** What its worlds can be exported as. */
  formats: FormatInfo[];
  /** What the game lets its players do. */
  allow: Record<Allowance, boolean>;
}

export interface ServerInfo {
  games: GameInfo[];
  /** Where other devices reach this server, for invites made on a page that was opened on localhost. */
  shareUrl?: string;
}

export interface MemberInfo {
  playerId: string;
  name: string;
  character: string;
  /** They imported a world of several characters, and may still choose another when they first join. */
  undecided?: true;
  /** They came into an owner's open world with no invite. */
  visitor?: true;
}

/** Stands for a character that nobody has played, wherever one can be chosen. */
export const NEW_CHARACTER = 'new';

export interface CharacterChoice {
  /** What `join` takes as its `character`. */
  id: string;
  /** The name of its last player. A new character has none. */
  name?: string;
  /** A `vacated` character is that of a member who left. It is offered only once there can be no new one. */
  kind: 'imported' | 'vacated' | 'new';
}

/** What an invite leads to. */
export interface Invitation {
  game: string;
  /** The names of the world and of its owner, which is empty if it has none. */
  name: string;
  owner: string;
  /** The caller is a member already. */
  member: boolean;
  /** The name of the member whose place this link hands over. */
  handover?: string;
  /** Empty if the caller has nothing to choose. */
  choices: CharacterChoice[];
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
  /** Left out for players who may not export, since a save's size tells something of what it hides. */
  bytes?: number;
  summary: Summary;
  /** For a rollback, the revision that holds the world as it was just before. Rolling back to that undoes it. */
  undo?: number;
  /** The world resumes from this save or falls back to it, so it cannot be deleted yet. */
  needed?: true;
  /** A retry goes back to this save. */
  retry?: true;
  /** Ticks in a second, left out if it is 20. */
  tickRate?: number;
}

/** A moment of a world's past. */
export interface Moment {
  /** Where rollbacks have had it played more than once, the time that led to the present. */
  tick?: number;
  /** A place in the journal, which counts all play in the order in which it happened. It wins over `tick`. */
  position?: number;
  /** A save. With a `kept` one, a tick or a position picks a moment of its journal. */
  revision?: number;
}

/** What a caller can watch of a world's past, oldest first. */
export interface Timeline {
  tickRate: number;
  /** Positions between which play is recorded. That from other rules shows only as its saves. */
  stretches: { from: number; to: number; otherRules?: true }[];
  marks: Mark[];
}

/** A save, with its revision and its kind, or a moment that the game's rules marked. */
export interface Mark {
  position: number;
  tick: number;
  name: string;
  kind: string;
  revision?: number;
}

export interface WorldInfo {
  id: string;
  game: string;
  name: string;
  /** Empty for a caller who may not invite. */
  invite: string;
  /** Empty in a world that has no owner. */
  ownerId: string;
  /** What the caller may do. */
  may: Action[];
  /** Quick play seats strangers in it: it made the world, or the owner has opened it. */
  open?: true;
  /** What the watch link carries, if there is one. It is given to those who may invite. */
  watchKey?: string;
  /** Its rules have closed it to newcomers, or ended it. */
  closed?: true;
  ended?: true;
  members: MemberInfo[];
  createdAt: number;
  /** A room is running it now. */
  live: boolean;
  /** Why it will not load until its owner rolls it back or lets it try again. */
  parked?: string;
  /** The rest describes the newest revision. */
  revision: number;
  tick: number;
  tickRate?: number;
  savedAt: number;
  summary: Summary;
  /** What the game's page draws as a thumbnail. */
  preview?: string;
}

/** What anyone may know of an open world. */
export interface OpenWorldInfo extends Pick<WorldInfo, 'id' | 'game' | 'name' | 'createdAt'> {
  options: Json;
  players: number;
  maxPlayers: number;
  joinable: boolean;
  watchable: boolean;
  /** Its players' names and its last save's summary are given only if anyone may watch. */
  names?: string[];
  summary?: Summary;
}

export interface OpenWorldQuery {
  game: string;
  /** Lists only those with a free seat. */
  joinable?: boolean;
  /** The last id of the page before. */
  after?: string;
}

export interface QuickPlayOptions {
  game: string;
  /** Players meet only if theirs are the same, once the game's defaults are filled in. */
  options?: Json;
}

/** With no moment, it is the world as it is now. */
export interface WatchOptions extends Moment {
  /** The world's `watchKey`, which lets anyone see its present. */
  key?: string;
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
  /** A 32-bit whole number, if the game allows it. Random by default. */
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
  /** One of the `choices` of the world's invitation. */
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

export interface QuickSeat extends Seat {
  worldId: string;
}

/** An export lists what its format could not hold in this header, as percent-encoded JSON. */
export const NOTES_HEADER = 'X-Export-Notes';
/** Percent-encoded, so that a key can be in any script. */
export const CREATE_KEY_HEADER = 'X-Create-Key';
/** An import that is sent again with the same key makes no second world. */
export const IDEMPOTENCY_HEADER = 'Idempotency-Key';
export const ADMIN_HEADER = 'X-Admin-Token';

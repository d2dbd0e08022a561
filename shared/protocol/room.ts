import type { Action } from './http.ts';

/** A place in a world. Worlds know characters only; which player has which is kept outside them. */
export interface Character {
  id: string;
  name: string;
  present: boolean;
  /** Its player came into an owner's world with no invite. Such a world is paused while only visitors are in it. */
  visitor?: true;
}

export interface Rollback {
  revision: number;
  /** Who made it, and to which save. */
  message: string;
}

export interface Welcome {
  /** A spectator has none. */
  character?: string;
  /** What this client may do to the world. */
  may: Action[];
  /** Ticks in a second. At 0 the room is silent while nothing happens. */
  tickRate: number;
  /** Changes when the game's version, its rules or the page does. */
  release: string;
  status: RoomStatus;
  /** The world's newest rollback. It is news to a client whose last welcome had none, or an older one. */
  rollback?: Rollback;
  /** In a world that ticks: the journal position at which this room loaded it, and the one at which it now is. */
  positions?: { loaded: number; now: number };
  /** Only a replay has it. */
  playback?: Playback;
}

/** How many times faster than life a replay can run. */
export const MOST_SPEED = 8;

/** Why a replay shows a save in place of play, or what went wrong in a fault's journal. */
export interface PlaybackNotice {
  code: 'rules_changed' | 'not_recorded' | 'damaged' | 'diverged' | 'rule_failed';
  message: string;
}

/** Where a replay is. It can be given as the moment to seek, copy or roll back to. */
export interface Playback {
  position: number;
  tick: number;
  /** The save or the fault's journal that is shown, if it is one. */
  revision?: number;
  /** 0 while it stands still. */
  speed: number;
  /** The character that the viewer was playing at this moment, whose `mine` and events they get. */
  character?: string;
  notice?: PlaybackNotice;
}

export interface RoomStatus {
  characters: Character[];
  paused: boolean;
  /** The characters whose pause holds. A world can also be paused by nobody, as one that was imported so is. */
  pausedBy: string[];
  /** Play is held because ticks cannot be stored. It goes on by itself. */
  waitingForStore: boolean;
  /** The world takes more than its share of the server, and so runs slower than it should. */
  slowed?: true;
  /** The rules have closed the world to newcomers, or ended it. */
  closed?: true;
  ended?: true;
  /** How many are watching, if any are. */
  spectators?: number;
}

export interface Notice {
  code:
    | 'fell_back'
    | 'rules_changed'
    | 'rule_failed'
    | 'save_failed'
    | 'rolled_back'
    | 'too_large'
    | 'announcement'
    | 'went_back'
    | 'parked';
  message: string;
}

export interface Saved {
  revision: number;
  tick: number;
}

/** What a room sends beside its view. */
export interface RoomMessages<Event = unknown> {
  welcome: Welcome;
  status: RoomStatus;
  notice: Notice;
  saved: Saved;
  events: Event[];
  /** Now and then it holds the journal position of the last patch. */
  pulse: number | undefined;
  playback: Playback;
  /** A replay's next state is that of a new view, which this handshake describes. */
  jump: Uint8Array;
}

/** The reason with which a request is rejected. */
export interface Refusal {
  code: string;
  message: string;
}

/** Messages that the host answers itself, so no game may name a command after one. */
export const hostMessages = ['save', 'pause', 'resume'] as const;

/** What a client sends if its last room had shown a later position than this one loaded. It holds that position. */
export const SEEN_MESSAGE = '@seen';

/** After `moved` or `lagging` a client joins again. The others are final. */
export const closeCodes = {
  moved: 4100,
  lagging: 4101,
  replaced: 4102,
  removed: 4103,
  idle: 4110,
  /** The operator put the player out, or closed the room. */
  kicked: 4104,
} as const;

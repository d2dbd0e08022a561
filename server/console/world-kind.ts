// What the console needs of one kind of world. It knows no more of either.
import type { OwnedWorld } from '../core/owned-world.ts';
import type { RollbackKind } from '../core/rollback.ts';
import type { StoredWorld, WorldRecord } from '../storage/store.ts';

export interface Person {
  /** A player's id or, with `isAnonymous`, a session id. */
  playerId: string;
  name: string;
  account?: string;
  isAnonymous?: boolean;
  character?: string;
}

/** Sockets of this process that the operator can reach. Both methods count those that they reached. */
export interface Audience {
  /** Closes a player's sockets so that their client does not come back by itself. */
  kick(playerId: string): number;
  announce(message: string): number;
}

/** A world's room in this process. */
export interface ConsoleRoom extends Audience {
  world: OwnedWorld;
  roomId: string;
  game: string;
  name: string;
  /** One for each socket. */
  connected(): Person[];
  /** Absent if the store has them as cheaply. */
  members?(): Person[];
  /** Absent if the store has it just as well. */
  state?(): unknown;
  /** Puts everyone out, and resolves once the world is released. */
  close(): Promise<unknown>;
}

export interface WorldKind {
  has(record: WorldRecord): boolean;
  canMove: boolean;
  rooms(): ConsoleRoom[];
  /** Those who are connected to something other than a live world, such as a replay. */
  others?: Audience;
  rollback(record: WorldRecord): RollbackKind;
  /** None of these runs a game's code, since a world may be parked because that hangs. */
  members(stored: StoredWorld): Promise<Person[]>;
  memberCount(stored: StoredWorld): number;
  storedState(stored: StoredWorld): Promise<{ state: unknown; savedAt?: number }>;
  endsWhenClosed?(stored: StoredWorld): boolean;
  unparked?(stored: StoredWorld): Promise<unknown>;
}

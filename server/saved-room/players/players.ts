import type { Room } from '@colyseus/core';
import type { RoomClient } from '../../colyseus/client.ts';
import type { Callback } from '../room-code.ts';
import type { Roster } from './roster.ts';
import type { Scope } from './scope.ts';

/** What `onReturn` is told of a player's last visit. */
export interface LastVisit {
  /** Their session id then, which has been replaced by the new one throughout the room. */
  sessionId: string;
  /** Whether `onLeave` ran for that session. It has not, if they were still connected or waited for. */
  hasLeft: boolean;
}

/** What the code that follows a room's players needs of that room. */
export interface Players {
  room: Room & { playerIdOf(client: RoomClient): string | undefined };
  roster: Roster;
  /** The room's own hooks. */
  hooks: Partial<Record<'onJoin' | 'onReturn' | 'onDrop' | 'onReconnect' | 'onLeave', Callback>>;
  /** Whether a player who has left, or opens a second tab, is the same player again. */
  remembers: boolean;
  hasSaveId: boolean;
  returnSeconds: number;
  /** The saved parts of the room as they are now. */
  scope(): Scope;
  nowMs(): number;
  /** Someone has come or gone, so the room's time runs. */
  begin(): void;
  /** Something may have changed in what is kept for absent players. */
  changedEverywhere(): void;
}

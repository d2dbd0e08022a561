import type { RoomClient } from '../../colyseus/client.ts';
import { hashSecret } from '../../storage/ids.ts';
import type { Entry } from './entries.ts';

/** A room's `onDrop` or `onLeave` has begun for a player, and their seat is not free yet. */
export interface Leaving {
  hook: 'onDrop' | 'onLeave';
  code: number | undefined;
  isFinished: boolean;
  /** Set while `allowReconnection` waits. */
  wait?: {
    /** In the room's time. Absent if the room ends the wait itself. */
    dueMs: number | undefined;
    /** Whether the room has code that runs when the wait ends, which only the hook can set up again. */
    isFollowed: boolean;
  };
}

/** A player for whom `onJoin` has begun and `onLeave` has not finished, whether or not they are connected. */
export interface Seat {
  client: RoomClient;
  /** From `onAuth`. */
  id: string | undefined;
  /** Of the reconnection tokens that their client may hold. A new one counts beside the old until it is answered. */
  tokenHashes: string[];
  isJoining: boolean;
  /** Their client knows an older schema, with which it would misread the state. */
  needsHandshake: boolean;
  leaving: Leaving | undefined;
  /** What was theirs when `onLeave` began. */
  entries: Entry[] | undefined;
}

/** A player who has left, with what `onLeave` removed of theirs. */
export interface AbsentPlayer {
  id: string;
  /** The last that they had, by which the room still knows them. */
  sessionId: string;
  entries: Entry[];
}

/** A client that keeps losing its link before it hears of its new token still holds the first. */
const NEWER_TOKENS = 3;

export const newSeat = (client: RoomClient, id: string | undefined): Seat => ({
  client,
  id,
  tokenHashes: [],
  isJoining: false,
  needsHandshake: false,
  leaving: undefined,
  entries: undefined,
});

export function addToken(seat: Seat): void {
  const [first, ...newer] = [...seat.tokenHashes, hashSecret(seat.client.reconnectionToken)];
  seat.tokenHashes = [first as string, ...newer.slice(-NEWER_TOKENS)];
}

/** Who is in a room, and what is kept for those who have been. */
export class Roster {
  readonly seats: Seat[] = [];
  /** By player id. */
  readonly absent = new Map<string, AbsentPlayer>();
  /** `absent` can be long, so it is looked at only after this has been called. */
  absentChanged = (): void => {};

  seatOf(client: object): Seat | undefined {
    return this.seats.find((seat) => seat.client === client);
  }

  seatWithToken(token: unknown): Seat | undefined {
    const hash = typeof token === 'string' && hashSecret(token);
    return hash ? this.seats.find(({ tokenHashes }) => tokenHashes.includes(hash)) : undefined;
  }

  /** `entries` are kept for a player who can return. */
  unseat(seat: Seat, entries?: Entry[]): void {
    const { id, client } = seat;
    if (!this.seats.includes(seat)) return;
    this.seats.splice(this.seats.indexOf(seat), 1);
    if (!entries || id === undefined) return;
    this.absent.set(id, { id, sessionId: client.sessionId, entries });
    this.absentChanged();
  }

  takeAbsent(id: string): AbsentPlayer | undefined {
    const player = this.absent.get(id);
    if (this.absent.delete(id)) this.absentChanged();
    return player;
  }

  /** Keeps nothing for this player once they have left. */
  forget(sessionId: string): void {
    for (const seat of this.seats) if (seat.client.sessionId === sessionId) seat.id = undefined;
    for (const player of this.absent.values()) if (player.sessionId === sessionId) this.takeAbsent(player.id);
  }

  sessionIds(): Map<string, string> {
    const ids = new Map([...this.absent.values()].map(({ id, sessionId }) => [id, sessionId]));
    for (const { id, client } of this.seats) if (id !== undefined) ids.set(id, client.sessionId);
    return ids;
  }
}

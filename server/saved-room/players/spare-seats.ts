import type { Room } from '@colyseus/core';
import { isClosing, isSeatReserved, reserveEvenIfFull, seatsTaken } from '../../colyseus/room.ts';
import { wrap } from '../../colyseus/wrap.ts';

/** Whom a reserved seat is good for: one who takes over their own seat, any of the room's own players, or anyone. */
export type Admits = 'seated' | 'known' | 'anyone';

/**
 * A player who reloads the page of a full room still holds their old seat, and Colyseus may give out a seat before
 * it knows who is asking. So each seat has a spare, which is good only for taking over one's own place.
 */
export class SpareSeats {
  readonly #admits = new Map<string, Admits>();

  constructor(private readonly room: Room) {
    // Colyseus unlocks a full room whenever a seat is given up, though that may have been a spare.
    wrap(room, 'unlock', (unlock, ...args) => {
      const isStillFull = args.length > 0 && !isClosing(room) && room.hasReachedMaxClients();
      return isStillFull ? room.setMatchmaking({ maxClients: room.maxClients }) : unlock(...args);
    });
  }

  get areAllTaken(): boolean {
    return seatsTaken(this.room) >= 2 * this.room.maxClients;
  }

  admits(sessionId: string): Admits {
    return this.#admits.get(sessionId) ?? 'anyone';
  }

  /** Calls `reserve`, for a spare if the room is full. */
  reserve(sessionId: string, admits: Admits, reserve: () => unknown): unknown {
    const { room } = this;
    for (const id of this.#admits.keys())
      if (id === sessionId || !isSeatReserved(room, id)) this.#admits.delete(id);
    const needsSpare = room.hasReachedMaxClients() && !isClosing(room) && !this.areAllTaken;
    const reserved = needsSpare ? reserveEvenIfFull(room, reserve) : reserve();
    this.#admits.set(sessionId, needsSpare ? 'seated' : admits);
    return reserved;
  }
}

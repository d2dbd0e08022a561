import type { Loose } from '../graph/graph.ts';
import { isClosing, wrap } from '../internals.ts';

/**
 * A player who reloads the page of a full room still holds their old seat, and Colyseus gives out seats before it
 * knows who is asking. So each seat has a spare, which is good only for taking over one's own place.
 */
export class SpareSeats {
  readonly #sessionIds = new Set<string>();

  constructor(private readonly room: Loose) {
    // Colyseus unlocks a full room whenever a seat is given up, though that may have been a spare.
    wrap(room, 'unlock', (unlock, ...args) => {
      const isStillFull = args.length > 0 && !isClosing(room) && room.hasReachedMaxClients();
      return isStillFull ? room.setMatchmaking({ maxClients: room.maxClients }) : unlock(...args);
    });
  }

  get areAllTaken(): boolean {
    const { clients, _reservedSeats, maxClients } = this.room;
    return clients.length + Object.keys(_reservedSeats).length >= 2 * maxClients;
  }

  has(sessionId: string): boolean {
    return this.#sessionIds.has(sessionId);
  }

  /** Calls Colyseus's own `reserve`, which asks whether the room is full before it first waits. */
  reserve(sessionId: string, reserve: () => unknown): unknown {
    const { room } = this;
    for (const id of this.#sessionIds)
      if (id === sessionId || !(id in room._reservedSeats)) this.#sessionIds.delete(id);
    const { hasReachedMaxClients } = room;
    if (!room.hasReachedMaxClients() || isClosing(room) || this.areAllTaken) return reserve();
    this.#sessionIds.add(sessionId);
    room.hasReachedMaxClients = () => false;
    try {
      return reserve();
    } finally {
      room.hasReachedMaxClients = hasReachedMaxClients;
    }
  }
}

import { matchMaker, type Room } from '@colyseus/core';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { seatAddress } from '../colyseus/socket-transport.ts';
import type { Spender } from './quotas.ts';

/** Who a seat was reserved for. */
export interface Ticket extends Spender {
  /** Only a spectator can be without one. */
  playerId?: string;
  watching?: boolean;
  /** The key of the watch link that a spectator came by. */
  watchKey?: string;
  /** The player asked for any world, and not for this one. */
  quickPlay?: boolean;
}

/** Seats are numbered in the order in which a room gives them out. */
export interface NumberedTicket extends Ticket {
  seatNumber: number;
  /** In milliseconds since 1970. */
  reservedAt: number;
}

const holderOf = ({ playerId, address }: Ticket) => playerId ?? address;

/** The seats that a room has reserved, and whose sockets have not yet come. */
export class Reservations {
  #seats: { ticket: Ticket; sessionId: string }[] = [];
  #given = 0;

  constructor(private readonly room: Room) {}

  get tickets(): Ticket[] {
    this.#seats = this.#seats.filter(({ sessionId }) => this.room.hasReservedSeat(sessionId));
    return this.#seats.map(({ ticket }) => ticket);
  }

  /** Throws if the ticket's holder may not have one more. */
  requireRoomFor(ticket: Ticket): void {
    if (this.tickets.filter((each) => holderOf(each) === holderOf(ticket)).length >= limits.seatsPerPlayer)
      throw new TidekeepError('rate_limited', 'You hold too many unused seats in this world');
  }

  /** Nothing, if the room is closing. */
  async reserve(ticket: Ticket): Promise<Seat | undefined> {
    const { roomId, roomName: name, maxClients } = this.room;
    const { processId } = matchMaker;
    const listing = { roomId, name, processId, publicAddress: seatAddress(), clients: 0, maxClients };
    const numbered: NumberedTicket = { ...ticket, seatNumber: ++this.#given, reservedAt: Date.now() };
    const seat = await matchMaker.reserveSeatFor(listing, {}, numbered).catch(() => undefined);
    if (seat) this.#seats.push({ ticket, sessionId: seat.sessionId });
    return seat && { ...seat, processId };
  }
}

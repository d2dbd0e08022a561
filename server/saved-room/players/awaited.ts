// A restart is a dropped link of which the room does not hear. Its clients stay among `this.clients` as stand-ins,
// and each gets its socket back when it dials again with its reconnection token.
import { CloseCode, generateId, ServerError } from '@colyseus/core';
import { closeCodes } from '../../../shared/protocol/room.ts';
import { adoptSocket, DetachedClient, dropSocket, type RoomClient } from '../../colyseus/client.ts';
import {
  listenForClose,
  reconnectSeated,
  runLeave,
  type SocketOptions,
  seatQuietly,
} from '../../colyseus/room.ts';
import { wrap } from '../../colyseus/wrap.ts';
import { boundQueue } from '../client-gate.ts';
import type { Departures } from './departures.ts';
import type { Players } from './players.ts';
import { addToken, type Seat } from './roster.ts';

type Connect = (client: RoomClient, options: SocketOptions | undefined) => Promise<void>;

export class Awaited {
  readonly #timers = new Map<Seat, NodeJS.Timeout>();
  /** Clients that are riding through, for which `onDrop` did not run and so `onReconnect` does not. */
  readonly #riding = new WeakSet<object>();

  constructor(
    private readonly players: Players,
    private readonly departures: Departures,
  ) {
    const { room, roster } = players;
    wrap(room, 'hasReservedSeat', (has, sessionId, token) =>
      has(sessionId, roster.seatWithToken(token)?.client.reconnectionToken ?? token),
    );
    wrap(room, 'checkReconnectionToken', (check, token) => {
      const seat = roster.seatWithToken(token);
      return seat && this.has(seat) ? seat.client.sessionId : check(seat?.client.reconnectionToken ?? token);
    });
  }

  get count(): number {
    return this.#timers.size;
  }

  has(seat: Seat): boolean {
    return this.#timers.has(seat);
  }

  isRiding(client: object): boolean {
    return this.#riding.delete(client);
  }

  /** Seats the stand-ins of a room that is being resumed. */
  seatAll(): void {
    for (const { client } of this.players.roster.seats) {
      // Only hashes of the real tokens are stored, so Colyseus is given this one in their place.
      client.reconnectionToken = generateId();
      seatQuietly(this.players.room, client);
    }
  }

  /**
   * Once the room is listed: carries on with those who were leaving, and lets go of those who cannot come back. The
   * wait for the others starts only now, because a room that emptied while it was being created would never end.
   */
  resumeDepartures(): void {
    for (const seat of this.players.roster.seats) this.#await(seat);
    for (const seat of [...this.players.roster.seats]) {
      const hasNoWayBack = seat.id === undefined && seat.tokenHashes.length === 0;
      if (seat.leaving) {
        this.stopWaitingFor(seat);
        this.departures.resume(seat, seat.leaving);
      } else if (seat.isJoining || hasNoWayBack) this.#giveUp(seat);
    }
  }

  /** For a client whose socket was lost with another process, which passed it on to this one. */
  awaitAgain(seat: Seat): void {
    dropSocket(seat.client);
    listenForClose(this.players.room, seat.client);
    this.#await(seat);
  }

  stopWaitingFor(seat: Seat): void {
    clearTimeout(this.#timers.get(seat));
    this.#timers.delete(seat);
  }

  stop(): void {
    for (const seat of [...this.#timers.keys()]) this.stopWaitingFor(seat);
  }

  /** Takes a new socket to Colyseus, as the stand-in if it is that of an awaited player. */
  connect(connected: RoomClient, options: SocketOptions | undefined, connect: Connect): Promise<void> {
    const { room, roster, begin } = this.players;
    const seat = roster.seatWithToken(options?.reconnectionToken);
    if (!seat || seat.client.sessionId !== connected.sessionId) return connect(connected, options);
    if (seat.needsHandshake && options?.skipHandshake)
      throw new ServerError(closeCodes.moved, "The room's state has another schema now. Join again");
    seat.needsHandshake = false;
    const { client } = seat;
    if (client instanceof DetachedClient) client.superseded();
    const asKnown = { ...options, reconnectionToken: client.reconnectionToken };
    if (!this.has(seat)) return connect(connected, asKnown);
    this.stopWaitingFor(seat);
    adoptSocket(client, connected);
    this.#riding.add(client);
    const connecting = reconnectSeated(room, client, () => connect(client, asKnown));
    addToken(seat);
    begin();
    return connecting;
  }

  #await(seat: Seat): void {
    boundQueue(seat.client, () => this.#giveUp(seat));
    this.#timers.set(
      seat,
      setTimeout(() => this.#giveUp(seat), this.players.returnSeconds * 1000),
    );
  }

  /** They have had their time to reconnect, so this is not a drop for which the room would wait again. */
  #giveUp(seat: Seat): void {
    this.stopWaitingFor(seat);
    void runLeave(this.players.room, seat.client, CloseCode.CONSENTED);
  }
}

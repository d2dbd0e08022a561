// Stands between Colyseus and a room's `onJoin`, and tells newcomers from those who return with a new session.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Client, ClientState } from '@colyseus/core';
import pLimit, { type LimitFunction } from 'p-limit';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { closeCodes } from '../../../shared/protocol/room.ts';
import type { RoomClient } from '../../colyseus/client.ts';
import { savedKeysOf } from '../../colyseus/client-fields.ts';
import { freeSeat, isClosing, isLockedByRoom, unseatQuietly } from '../../colyseus/room.ts';
import { inDevelopment, logOnce } from '../problems.ts';
import type { Awaited } from './awaited.ts';
import type { Departures } from './departures.ts';
import { type Entry, putBack } from './entries.ts';
import type { LastVisit, Players } from './players.ts';
import { addToken, newSeat, type Seat } from './roster.ts';
import { replaceSession } from './session-ids.ts';
import type { SpareSeats } from './spare-seats.ts';

const POLL_MS = 10;

export class Arrivals {
  /** One player's joins go one at a time, or two tabs could both be taken for newcomers. */
  readonly #queues = new Map<string, { limit: LimitFunction; joins: number }>();

  constructor(
    private readonly players: Players,
    private readonly awaited: Awaited,
    private readonly departures: Departures,
    private readonly spareSeats: SpareSeats,
  ) {}

  /** The seat that a new session of this player takes over. A stock room gives a second tab a seat of its own. */
  seatToTakeOver(id: string | undefined): Seat | undefined {
    const { roster, remembers } = this.players;
    const isFree = (seat: Seat) => remembers || this.awaited.has(seat) || !!seat.leaving;
    return id === undefined ? undefined : roster.seats.find((seat) => seat.id === id && isFree(seat));
  }

  /** Whether this player, or with no id any player, has a place to come back to. */
  canReturn(id: string | undefined): boolean {
    const { seats, absent } = this.players.roster;
    if (id !== undefined) return absent.has(id) || !!this.seatToTakeOver(id);
    return absent.size > 0 || seats.some((seat) => this.seatToTakeOver(seat.id));
  }

  async join(client: RoomClient, ...args: unknown[]): Promise<void> {
    const id = this.players.room.playerIdOf(client);
    if (id === undefined || (!this.players.remembers && !this.seatToTakeOver(id)))
      return this.#enter(client, id, args);
    const queue = this.#queues.get(id) ?? { limit: pLimit(1), joins: 0 };
    this.#queues.set(id, queue);
    queue.joins++;
    try {
      await queue.limit(() => this.#enter(client, id, args));
    } finally {
      if (--queue.joins === 0) this.#queues.delete(id);
    }
  }

  async #enter(client: RoomClient, id: string | undefined, args: unknown[]): Promise<void> {
    const { room, roster, hasSaveId } = this.players;
    const isOnTheWayOut = (seat?: Seat) => seat?.leaving && !seat.leaving.wait;
    while (isOnTheWayOut(this.seatToTakeOver(id)) && !isClosing(room)) await sleep(POLL_MS);
    if (isClosing(room)) throw new TidekeepError('moving', 'The room is closing. Join again');
    const seat = this.seatToTakeOver(id);
    if (seat) return this.#takeOver(seat, client, args);
    const isKnown = id !== undefined && roster.absent.has(id);
    const admits = this.spareSeats.admits(client.sessionId);
    if (!isKnown && isLockedByRoom(room) && (hasSaveId || admits !== 'anyone'))
      throw new TidekeepError('forbidden', 'The room is locked');
    if (admits === 'seated' || (admits === 'known' && !isKnown))
      throw new TidekeepError('world_full', 'The room is full');
    await (isKnown ? this.#welcomeBack(client, id, args) : this.#welcome(client, id, args));
  }

  #seat(client: RoomClient, id: string | undefined): Seat {
    const seat = newSeat(client, id);
    addToken(seat);
    this.players.roster.seats.push(seat);
    return seat;
  }

  async #welcome(client: RoomClient, id: string | undefined, args: unknown[]): Promise<void> {
    const { room, hooks, hasSaveId, begin } = this.players;
    // With no id until `onJoin` has finished, so that nothing is kept for half a player.
    const seat = Object.assign(this.#seat(client, undefined), { isJoining: true });
    await hooks.onJoin?.(client, ...args);
    if (!seat.isJoining) return;
    Object.assign(seat, { id, isJoining: false });
    begin();
    if (!inDevelopment() || !hasSaveId) return;
    if (id === undefined)
      logOnce(
        room,
        'warn',
        'players cannot get their entries back until onAuth returns an object with an id',
      );
    else if ((client.view || client.userData) && !hooks.onReturn)
      logOnce(
        room,
        'warn',
        'onJoin does not run for a player who returns. Set client.view and client.userData in onReturn too',
      );
  }

  #welcomeBack(client: RoomClient, id: string, args: unknown[]): Promise<void> {
    const { sessionId, entries } = this.players.roster.takeAbsent(id) as {
      sessionId: string;
      entries: Entry[];
    };
    this.#seat(client, id);
    return this.#return(client, entries, { sessionId, hasLeft: true }, args);
  }

  /** The player never left as far as the room knows, so it does not hear of their old session's end. */
  async #takeOver(seat: Seat, client: RoomClient, args: unknown[]): Promise<void> {
    const { room } = this.players;
    const { client: old, entries = [] } = seat;
    const { sessionId } = old;
    if (seat.leaving) await this.#reconnect(seat, client);
    else {
      this.awaited.stopWaitingFor(seat);
      unseatQuietly(room, old);
      old.leave(closeCodes.replaced);
    }
    for (const key of savedKeysOf(old))
      if (Reflect.get(client, key) === undefined) Reflect.set(client, key, Reflect.get(old, key));
    Object.assign(seat, { client, tokenHashes: [], needsHandshake: false });
    addToken(seat);
    const freed = freeSeat(room, sessionId);
    const returned = this.#return(client, entries, { sessionId, hasLeft: false }, args);
    // A hook that is still running for the old session may yet look the player up by it.
    old.sessionId = client.sessionId;
    await Promise.all([freed, returned]);
  }

  /** Ends the room's wait as a reconnection, under the session id that its waiting code knows. */
  async #reconnect(seat: Seat, client: RoomClient): Promise<void> {
    const { sessionId, auth } = client;
    const hadDropped = seat.leaving?.hook === 'onDrop';
    client.sessionId = seat.client.sessionId;
    this.departures.waitOf(seat)?.resolve(client as Client);
    await setImmediate();
    if (client.state === ClientState.RECONNECTING) client.state = ClientState.JOINING;
    try {
      if (hadDropped) await this.players.hooks.onReconnect?.(client);
    } finally {
      Object.assign(client, { sessionId, auth });
    }
  }

  async #return(client: RoomClient, entries: Entry[], last: LastVisit, args: unknown[]): Promise<void> {
    const { room, roster, hooks, scope, begin, changedEverywhere } = this.players;
    for (const entry of entries) putBack(room, entry);
    const inRoom = scope();
    const beside = {
      timers: Reflect.get(room, 'savedClock').pending,
      kept: [...roster.absent.values(), ...roster.seats].map((other) => other.entries),
    };
    replaceSession(inRoom, last, client);
    if (replaceSession({ ...inRoom, room: beside, keys: Object.keys(beside) }, last, client))
      changedEverywhere();
    begin();
    await hooks.onReturn?.(client, args[0], args[1], last);
  }
}

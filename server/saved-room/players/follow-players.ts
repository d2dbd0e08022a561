// Puts the code that follows players between Colyseus and a room's hooks.
import { generateId, Room } from '@colyseus/core';
import type { RoomClient } from '../../colyseus/client.ts';
import { reserveSeat, wrapStep } from '../../colyseus/room.ts';
import { setMethod } from '../../colyseus/wrap.ts';
import { hashSecret } from '../../storage/ids.ts';
import { gateClient } from '../client-gate.ts';
import { forClient } from '../for-client.ts';
import type { Inbox } from '../inbox.ts';
import { Admission } from './admission.ts';
import { Arrivals } from './arrivals.ts';
import { Awaited } from './awaited.ts';
import { Departures } from './departures.ts';
import type { Players } from './players.ts';
import { SpareSeats } from './spare-seats.ts';

/** A method of every SavedRoom, for `remoteRoomCall`. */
export const RESERVE_RETURN = '_reserveReturn';

export interface Door {
  /** That of the room's store. */
  core: object;
  inbox: Inbox;
  hold(release: () => void): void;
  /** Throws if a join with these options is not meant for this room. */
  checkOptions(options: unknown): void;
}

export function followPlayers(players: Players, door: Door) {
  const { room, roster, hooks } = players;
  const departures = new Departures(players);
  const awaited = new Awaited(players, departures);
  const admission = new Admission(players, door.core);
  const spareSeats = new SpareSeats(room);
  const arrivals = new Arrivals(players, awaited, departures, spareSeats);
  /** Clients that Colyseus has yet to call `onJoin` for. Any other call of that hook is the room's own. */
  const arriving = new WeakSet<object>();
  const connected = new WeakSet<object>();

  wrapStep(room, 'connect', async (connect, socketClient, context, socketOptions) => {
    const admitting = admission.connect(socketClient, context?.token, socketOptions?.reconnectionToken);
    if (admitting) await admitting.catch((error) => Promise.reject(forClient(error)));
    return awaited.connect(socketClient, socketOptions, (client, options) => {
      gateClient(client, door.hold);
      connected.add(client);
      if (!options?.reconnectionToken) arriving.add(client);
      return connect(client, context, options);
    });
  });
  door.inbox.onAnswer((client) => {
    const seat = roster.seatOf(client);
    if (seat) seat.tokenHashes = [hashSecret(client.reconnectionToken)];
  });
  wrapStep(room, 'reserveSeat', (reserve, ...args) => {
    const [sessionId, , , , isReconnection] = args;
    if (isReconnection) return reserve(...args);
    // Refused a seat, the matchmaker tries again, and so finds where the room is now.
    if (!door.inbox.isOpen()) return false;
    return players.hasSaveId
      ? spareSeats.reserve(sessionId, 'anyone', () => reserve(...args))
      : reserve(...args);
  });
  setMethod(room, RESERVE_RETURN, async (options: unknown, auth?: { sessionId?: string }) => {
    const id = auth ? room.playerIdOf({ auth } as RoomClient) : undefined;
    const isKnownLater = id === undefined && room.onAuth !== Room.prototype.onAuth;
    if (!(id !== undefined || isKnownLater) || !arrivals.canReturn(id)) return undefined;
    const sessionId = auth?.sessionId || generateId();
    const reserve = () => reserveSeat(room, sessionId, options, auth ?? undefined);
    return (await spareSeats.reserve(sessionId, 'known', reserve)) ? sessionId : undefined;
  });

  setMethod(room, 'onJoin', (client: RoomClient, ...args: unknown[]) => {
    if (!arriving.delete(client)) return hooks.onJoin?.(client, ...args);
    const join = async () => {
      door.checkOptions(args[0]);
      const admitting = admission.join(client);
      if (admitting) await admitting;
      await arrivals.join(client, ...args);
    };
    return join().catch((error) => Promise.reject(forClient(error)));
  });
  setMethod(
    room,
    'onReconnect',
    (client: RoomClient) => awaited.isRiding(client) || hooks.onReconnect?.(client),
  );
  for (const hook of hooks.onDrop ? (['onDrop', 'onLeave'] as const) : (['onLeave'] as const)) {
    setMethod(room, hook, (client: RoomClient, code?: number) => {
      const seat = roster.seatOf(client);
      if (!(seat || connected.has(client)) || !departures.isFromColyseus(client))
        return hooks[hook]?.(client, code);
      if (seat) awaited.stopWaitingFor(seat);
      return door.inbox.isOpen() ? departures.run(hook, client, code) : undefined;
    });
  }
  return { admission, awaited, departures, spareSeats };
}

// Joins in the user's own Colyseus server, so that changing a room's base class is all that they need to do.
import type { IncomingMessage } from 'node:http';
import { type AuthContext, ErrorCode, logger, matchMaker, ServerError } from '@colyseus/core';
import { WebSocket } from 'ws';
import { hasCode, messageOf } from '../../../shared/protocol/errors.ts';
import { requirePrivateMembers } from '../../colyseus/members.ts';
import {
  isShuttingDown,
  routeSockets,
  type SeatRequest,
  type SocketRoute,
  watchServers,
  wrapMatchmaking,
} from '../../colyseus/server.ts';
import { forClient } from '../for-client.ts';
import { RESERVE_RETURN } from '../players/follow-players.ts';
import { carry } from './relay.ts';
import type { Dial, RoomHost } from './room-host.ts';
import {
  allHosts,
  IS_SAVED_ROOM,
  liveRoomOf,
  savedDefinitions,
  startHosts,
  stopHosts,
} from './room-hosts.ts';

const RELAY_MS = 2000;

async function saveOf(roomId: string): Promise<{ host: RoomHost; id: string } | undefined> {
  for (const host of await allHosts()) {
    const id = await host.worldIdOf(roomId);
    if (id) return { host, id };
  }
  return undefined;
}

const isSavedRoomClass = (type: object | undefined) => !!type && IS_SAVED_ROOM in type;

/** Colyseus can see to a room itself if it is a stock one, or is open in this process. */
function isHere(roomId: string): boolean {
  const room = matchMaker.getLocalRoomById(roomId);
  return !!room && (!isSavedRoomClass(room.constructor) || !!liveRoomOf(room)?.isOpen);
}

async function routeReconnection(roomId: string, dial: Dial): Promise<SocketRoute> {
  if (isShuttingDown()) return 'cut';
  try {
    const save = await saveOf(roomId);
    const found = await save?.host.fetch(save.id, dial);
    if (!save || !found) return 'here';
    const { host, id } = save;
    if (found.processId === host.core.processId) return isHere(roomId) ? 'here' : 'cut';
    return (socket) =>
      carry(socket, (channel) => host.calls.call(found.processId, RELAY_MS, 'relay', id, dial, channel));
  } catch (error) {
    // The store may be back, or the save mended, before the client has run out of tries.
    if (!hasCode(error, 'moving')) logger.error(`The room ${roomId} cannot be resumed: ${messageOf(error)}`);
    return 'cut';
  }
}

export function routeSocket({ url = '' }: IncomingMessage): Promise<SocketRoute> | undefined {
  const [path = '', query] = url.split('?');
  const parameters = new URLSearchParams(query);
  const roomId = /\/[\w-]+\/([\w-]+)$/.exec(path)?.[1];
  const [sessionId, reconnectionToken] = [parameters.get('sessionId'), parameters.get('reconnectionToken')];
  if (!roomId || !sessionId || !reconnectionToken || isHere(roomId) || savedDefinitions().length === 0)
    return undefined;
  return routeReconnection(roomId, {
    sessionId,
    reconnectionToken,
    skipHandshake: parameters.has('skipHandshake'),
  });
}

/** Colyseus turns everyone away from a locked or full room before it asks who they are. */
async function reserveReturn(roomId: string, options: object, context: AuthContext | undefined) {
  const listing = await matchMaker.getRoomById(roomId);
  const type = listing?.locked ? matchMaker.getRoomClass(listing.name) : undefined;
  if (!isSavedRoomClass(type) || !context) return undefined;
  const auth = await Reflect.get(type as object, 'onAuth').call(undefined, context.token, options, context);
  if (!auth) throw new ServerError(ErrorCode.AUTH_FAILED, 'onAuth failed');
  const args = [options, auth === true ? undefined : auth];
  const sessionId: unknown = await matchMaker.remoteRoomCall(roomId, RESERVE_RETURN as never, args);
  return typeof sessionId === 'string' && matchMaker.buildSeatReservation(listing, sessionId);
}

async function answerByRoomId(
  answer: (...request: SeatRequest) => Promise<unknown>,
  ...request: SeatRequest
) {
  const [method, roomId, options = {}, context] = request;
  if ((method !== 'joinById' && method !== 'reconnect') || savedDefinitions().length === 0)
    return answer(...request);
  if (!isHere(roomId)) {
    const locate = async () => {
      const save = await saveOf(roomId);
      await save?.host.locate(save.id);
    };
    await locate().catch((error) => Promise.reject(forClient(error)));
  }
  const isExposed = matchMaker.controller.exposedMethods.includes(method);
  return (
    (method === 'joinById' && isExposed && (await reserveReturn(roomId, options, context))) ||
    answer(...request)
  );
}

let isJoined = false;

/** What a process needs once it has a SavedRoom. A process with none is left as it is. */
export function prepareProcess(): void {
  if (isJoined) return;
  requirePrivateMembers();
  isJoined = true;
  // Colyseus reads this global in every reconnection, and Node 20 has none.
  Reflect.set(globalThis, 'WebSocket', globalThis.WebSocket ?? WebSocket);
  wrapMatchmaking(answerByRoomId);
}

export function joinServers(): void {
  let isListening = false;
  const start = () => {
    if (savedDefinitions().length > 0) prepareProcess();
    return startHosts();
  };
  watchServers({
    async starting(transport) {
      routeSockets(transport, routeSocket);
      await start();
      isListening = true;
    },
    roomDefined() {
      if (isListening) start().catch((error) => logger.error(error));
    },
    stopping() {
      isListening = false;
      return stopHosts();
    },
  });
}

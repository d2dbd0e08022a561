// Where Tidekeep joins in a user's own Colyseus server, which it does not make and is never handed.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type AuthContext, type IRoomCache, matchMaker, Server, type Transport } from '@colyseus/core';
import type { WebSocket, WebSocketServer } from 'ws';
import { wrap } from './wrap.ts';

interface ServerParts {
  transport: Transport;
  _onTransportReady: PromiseLike<Transport>;
  _bootForListen(): Promise<void>;
  define(...args: unknown[]): unknown;
  gracefullyShutdown(...args: unknown[]): Promise<void>;
  onShutdownCallback(): unknown;
}

export interface ServerListener {
  /** Before it listens. If this fails, so does `listen`. */
  starting(transport: Transport): Promise<void>;
  roomDefined(): void;
  /** After its last room is gone, and before the process exits. */
  stopping(): Promise<void>;
}

export const isShuttingDown = (): boolean => matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN;

/** The Colyseus server that this process has already, if it has one. A second would reset their one matchmaker. */
export const runningServer = (): Server | undefined =>
  isShuttingDown() ? undefined : Reflect.get(Server, 'current');

/** Follows every Colyseus server of this process. */
export function watchServers(listener: ServerListener): void {
  const prototype = Server.prototype as unknown as ServerParts;
  const { _bootForListen: boot, define, gracefullyShutdown } = prototype;
  prototype._bootForListen = async function (this: ServerParts) {
    await boot.call(this);
    await matchMaker.onReady;
    await listener.starting(await this._onTransportReady);
  };
  prototype.define = function (this: ServerParts, ...args) {
    const definition = define.apply(this, args);
    listener.roomDefined();
    return definition;
  };
  prototype.gracefullyShutdown = function (this: ServerParts, ...args) {
    wrap(this, 'onShutdownCallback', (own) => listener.stopping().then(own));
    return gracefullyShutdown.apply(this, args);
  };
}

export type SeatRequest = [method: string, nameOrRoomId: string, options?: object, context?: AuthContext];

/** Sees each request that a client makes to the matchmaker. */
export function wrapMatchmaking(
  wrapper: (
    answer: (...request: SeatRequest) => Promise<unknown>,
    ...request: SeatRequest
  ) => Promise<unknown>,
): void {
  wrap(matchMaker.controller, 'invokeMethod', wrapper);
}

/** Makes a room in this process, where a user's matchmaker might choose another, and under `roomId` if it is given. */
export async function createRoomHere(
  roomName: string,
  options: object,
  roomId?: string,
): Promise<IRoomCache> {
  return matchMaker.handleCreateRoom(roomName, options, undefined, roomId);
}

/** What becomes of a socket: Colyseus takes it, it is cut so that its client dials again, or a function takes it. */
export type SocketRoute = 'here' | 'cut' | ((socket: WebSocket) => void);

/**
 * Lets `route` decide on each socket before Colyseus looks for its room. Colyseus would refuse one for a room that
 * is not in this process, and a refused client does not try again. Only a transport on `ws` allows this.
 */
export function routeSockets(
  transport: Transport,
  route: (request: IncomingMessage) => Promise<SocketRoute> | undefined,
): void {
  const { wss } = transport as unknown as { wss?: WebSocketServer };
  if (!wss?.handleUpgrade) return;
  wrap(wss, 'handleUpgrade', async (upgrade, request, stream: Duplex, head, toColyseus) => {
    const routing = route(request);
    if (!routing) return upgrade(request, stream, head, toColyseus);
    // Until it is upgraded, nothing else hears of its errors.
    stream.on('error', () => {});
    const chosen = await routing.catch(() => 'cut' as const);
    if (chosen === 'cut') return stream.destroy();
    if (chosen === 'here') return upgrade(request, stream, head, toColyseus);
    upgrade(request, stream, head, (socket) => {
      // The transport pings every socket, and ends one whose count of unanswered pings is too high.
      const answered = () => Object.assign(socket, { pingCount: 0 });
      chosen(answered().on('pong', answered));
    });
  });
}

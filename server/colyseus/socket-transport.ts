import type { Server as HttpServer, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { matchMaker, Room } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';
import type { WebSocket } from 'ws';
import { limits } from '../../shared/protocol/limits.ts';
import { PIECES_PARAMETER } from '../../shared/protocol/pieces.ts';

/** What is known of a WebSocket from the request that opened it. */
interface Upgrade {
  stream: Socket;
  wantsPieces: boolean;
}

const upgrades = new WeakMap<WebSocket, Upgrade>();

export const upgradeOf = (socket: WebSocket) => upgrades.get(socket) as Upgrade;

function holdsSeat({ url = '' }: IncomingMessage): boolean {
  const [, roomId = '', sessionId = ''] = /^[\w/.~-]*\/([\w-]+)\?sessionId=([\w-]+)(?:&|$)/.exec(url) ?? [];
  const room = matchMaker.getLocalRoomById(roomId);
  return room instanceof Room && room.hasReservedSeat(sessionId);
}

/** Colyseus's transport, but a socket opens only for a reserved seat. */
export class SeatedTransport extends WebSocketTransport {
  constructor(server: HttpServer) {
    super({ noServer: true, maxPayload: limits.messageBytes, perMessageDeflate: false });
    server.on('upgrade', (request, stream) => {
      if (holdsSeat(request)) return;
      stream.on('error', () => {});
      stream.end('HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n', () => stream.destroy());
    });
    this.attachToServer(server, { filter: (request) => !request.socket.writableEnded });
    this.wss.prependListener('connection', (socket, request) => {
      const wantsPieces = new URLSearchParams(request.url?.split('?')[1]).has(PIECES_PARAMETER);
      upgrades.set(socket, { stream: request.socket, wantsPieces });
    });
  }
}

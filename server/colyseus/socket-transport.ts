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

/** Takes over a request for a socket whose seat is in the process with this id. */
export type Forward = (processId: string, request: IncomingMessage, rest: Buffer) => void;

export interface SeatedOptions {
  /** Where clients reach this transport, if that may differ from where they asked for their seat. */
  publicUrl?: URL;
  forward?: Forward;
}

let address: string | undefined;

/** For a seat. The matchmaker's own public address may be that of a user's Colyseus server, on another port. */
export const seatAddress = () => address;

const SEAT_URL = /^[\w/.~-]*\/([\w-]+)\?sessionId=([\w-]+)(?:&|$)/;

/** Colyseus's transport, but a socket opens only for a reserved seat. */
export class SeatedTransport extends WebSocketTransport {
  constructor(server: HttpServer, { publicUrl, forward }: SeatedOptions = {}) {
    super({ noServer: true, maxPayload: limits.messageBytes, perMessageDeflate: false });
    address = publicUrl && publicUrl.host + publicUrl.pathname.replace(/\/+$/, '');
    const seated = new WeakSet<IncomingMessage>();
    server.on('upgrade', (request, stream, rest) => {
      const [seatUrl = '', roomId = '', sessionId = ''] = SEAT_URL.exec(request.url ?? '') ?? [];
      const processId = seatUrl.split('/').at(-2);
      const room = matchMaker.getLocalRoomById(roomId);
      if (room instanceof Room && room.hasReservedSeat(sessionId)) return void seated.add(request);
      if (forward && processId && processId !== matchMaker.processId)
        return forward(processId, request, rest);
      stream.on('error', () => {});
      stream.end('HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n', () => stream.destroy());
    });
    this.attachToServer(server, { filter: (request) => seated.has(request) });
    this.wss.prependListener('connection', (socket, request) => {
      const wantsPieces = new URLSearchParams(request.url?.split('?')[1]).has(PIECES_PARAMETER);
      upgrades.set(socket, { stream: request.socket, wantsPieces });
    });
  }
}

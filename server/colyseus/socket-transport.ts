import type { Server as HttpServer, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Client, matchMaker, Room } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';
import type { WebSocket } from 'ws';
import { limits } from '../../shared/protocol/limits.ts';
import { checkFrame } from './check-frame.ts';

const streams = new WeakMap<object, Duplex>();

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
    this.wss.prependListener('connection', (socket, request) => streams.set(socket, request.socket));
  }
}

const BINARY_FRAME = 0x82;
let lastFramed: { payload: Uint8Array; frame: Buffer } | undefined;

/**
 * A WebSocket frame (RFC 6455, 5.2) that holds a copy of the payload. Colyseus encodes every patch into one
 * buffer, which a socket that is backed up would send overwritten. A room's clients all get the same frame,
 * each in one plain write, which costs much less than framing it for each as `ws` does.
 */
function frameOf(payload: Uint8Array): Buffer {
  if (lastFramed?.payload === payload) return lastFramed.frame;
  const { length } = payload;
  const lengthBytes = length < 126 ? 0 : length < 0x10000 ? 2 : 8;
  const frame = Buffer.allocUnsafe(2 + lengthBytes + length);
  frame[0] = BINARY_FRAME;
  frame[1] = lengthBytes === 0 ? length : lengthBytes === 2 ? 126 : 127;
  if (lengthBytes === 2) frame.writeUInt16BE(length, 2);
  if (lengthBytes === 8) frame.writeBigUInt64BE(BigInt(length), 2);
  frame.set(payload, 2 + lengthBytes);
  lastFramed = { payload, frame };
  return frame;
}

let held: Duplex[] = [];

function releaseHeld(): void {
  const streams = held;
  held = [];
  for (const stream of streams) stream.uncork();
}

/**
 * Holds a write until the work in hand is done. A client's patch, events and answers then leave in one system
 * call, and the calls of all rooms come together rather than each evicting the next room from the CPU's cache.
 */
function writeSoon(stream: Duplex, frame: Buffer, sent?: () => void): void {
  if (stream.writableCorked === 0) {
    stream.cork();
    if (held.push(stream) === 1) process.nextTick(releaseHeld);
  }
  stream.write(frame, sent);
}

/** A client's side of the wire. */
export class Outlet {
  readonly #socket: WebSocket;

  constructor(client: Client) {
    const socket = client.ref as WebSocket;
    this.#socket = socket;
    const stream = streams.get(socket) as Duplex;
    // Writing beside `ws` is safe because, without compression, it writes each of its own frames at once.
    client.raw = (bytes, _options, sent) => {
      if (socket.readyState === socket.OPEN) writeSoon(stream, frameOf(bytes), sent as () => void);
    };
  }

  get unsentBytes(): number {
    return this.#socket.bufferedAmount;
  }

  /**
   * Calls `onAbuse` for a flood or a malformed frame. Colyseus decodes a frame's type outside its own guards,
   * and counts messages by the wall clock, so that setting the date back would put every player out.
   */
  guardFrames(onAbuse: () => void): void {
    const socket = this.#socket;
    const emit = socket.emit.bind(socket);
    let allowance: number = limits.messageBurst;
    let lastAt = performance.now();
    socket.emit = (event: string, ...args: unknown[]) => {
      if (event !== 'message' && event !== 'ping' && event !== 'pong') return emit(event, ...args);
      const now = performance.now();
      allowance =
        Math.min(limits.messageBurst, allowance + ((now - lastAt) * limits.messagesPerSecond) / 1000) - 1;
      lastAt = now;
      try {
        if (allowance >= 0) {
          if (event === 'message') checkFrame(args[0] as Buffer);
          return emit(event, ...args);
        }
      } catch {}
      onAbuse();
      return true;
    };
  }
}

// A worker's side of the shared port. It listens on nothing, and serves the connections that its parent hands it.
import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopReading } from './hand-off.ts';
import type { ParentLink } from './parent-link.ts';

/** A connection that is in use gets its next request within this time, and is then closed with no request lost. */
const LINGER_MS = 1000;
const POLL_MS = 50;

function headOf({ method, url, httpVersion, rawHeaders }: IncomingMessage, rest: Buffer): string {
  const headers = rawHeaders.map((text, at) => (at % 2 === 0 ? `${text}: ` : `${text}\r\n`)).join('');
  const head = Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${headers}\r\n`, 'latin1');
  return Buffer.concat([head, rest]).toString('base64');
}

export class WorkerPort {
  /** Open connections that are not game sockets. */
  readonly #connections = new Set<unknown>();

  constructor(
    readonly parent: ParentLink,
    private readonly http: Server,
  ) {
    parent.on('connection', ({ connection, head }, socket) => {
      parent.send({ type: 'received', connection });
      if (socket) this.#serve(socket, head);
    });
    http.on('upgrade', (_request, socket) => this.#connections.delete(socket));
    // Node starts to enforce the server's time limits on this event.
    http.emit('listening');
  }

  /**
   * Passes a request for a socket on to the worker whose seat it names. It is decided here and not in the parent,
   * because a proxy may send it on a connection that has carried other requests before.
   */
  forward(seatId: string, request: IncomingMessage, rest: Buffer): void {
    stopReading(request.socket);
    this.parent.send({ type: 'forward', seatId, head: headOf(request, rest) }, request.socket);
  }

  /** Ends each connection after its next answer, so that its client opens one to another worker. */
  async closeConnections(signal: AbortSignal): Promise<void> {
    this.http.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
    for (let waitedMs = 0; this.#connections.size > 0 && !signal.aborted; waitedMs += POLL_MS) {
      if (waitedMs >= LINGER_MS) this.http.closeIdleConnections();
      await sleep(POLL_MS);
    }
  }

  #serve(socket: Socket, head: string | undefined): void {
    // As on a connection that an HTTP server accepts itself.
    socket.allowHalfOpen = true;
    if (head) socket.unshift(Buffer.from(head, 'base64'));
    this.#connections.add(socket.once('close', () => this.#connections.delete(socket)));
    this.http.emit('connection', socket);
  }
}

// The one port of a server with workers. The parent accepts each connection and hands the socket itself to a worker,
// so no request or patch passes through the parent. It listens itself, where node:cluster could do so for its
// workers, because that closes the port whenever no worker is left, and cannot send a socket to a chosen one.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Child } from './child.ts';
import { stopReading } from './hand-off.ts';

/** Connections that may wait for a worker, as many as a listening socket's backlog commonly holds. */
const MOST_WAITING = 4096;
const NOT_FOUND = 'HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n';

interface Delivery {
  socket: Socket;
  /** What a worker had read of it before it was forwarded. */
  head?: string;
}

export class SharedPort {
  readonly #server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => this.#accept(socket));
  /** What each worker has been sent and has not yet confirmed. The next worker in turn comes first. */
  readonly #deliveries = new Map<Child, Map<number, Delivery>>();
  readonly #waiting: Socket[] = [];
  #count = 0;

  /** Resolves to the port that it got. */
  async listen(port: number, host: string): Promise<number> {
    await once(this.#server.listen(port, host), 'listening');
    // With no file descriptor left, accepting fails. It works again once workers have taken what is waiting.
    this.#server.on('error', () => {});
    return (this.#server.address() as AddressInfo).port;
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#waiting.splice(0)) socket.destroy();
  }

  add(child: Child): void {
    const unconfirmed = new Map<number, Delivery>();
    this.#deliveries.set(child, unconfirmed);
    child.on('alive', () => this.distribute());
    child.on('received', ({ connection }) => {
      unconfirmed.get(connection)?.socket.destroy();
      unconfirmed.delete(connection);
      this.distribute();
    });
    child.on('forward', ({ seatId, head }, socket) => socket && this.#forward(seatId, { socket, head }));
    void child.ended.then(() => {
      this.#deliveries.delete(child);
      for (const { socket, head } of unconfirmed.values()) {
        if (head) socket.destroy();
        else this.#waiting.unshift(socket);
      }
      this.distribute();
    });
  }

  #accept(socket: Socket): void {
    socket.on('error', () => {});
    if (this.#waiting.length >= MOST_WAITING) socket.destroy();
    else this.#waiting.push(socket);
    this.distribute();
  }

  /** A worker gets no new connection until it has confirmed the last, so a busy or frozen one holds up only that. */
  distribute(): void {
    for (const [child, unconfirmed] of [...this.#deliveries]) {
      const socket = child.takesConnections && unconfirmed.size === 0 && this.#waiting.shift();
      if (!socket) continue;
      this.#deliveries.delete(child);
      this.#deliveries.set(child, unconfirmed);
      this.#deliver(child, { socket });
    }
  }

  #forward(seatId: string, delivery: Delivery): void {
    const { socket } = delivery;
    stopReading(socket);
    const child = [...this.#deliveries.keys()].find((each) => each.seatId === seatId);
    if (!child) socket.end(NOT_FOUND, () => socket.destroy());
    else if ((this.#deliveries.get(child)?.size ?? 0) >= MOST_WAITING) socket.destroy();
    else this.#deliver(child, delivery);
  }

  #deliver(child: Child, delivery: Delivery): void {
    const connection = ++this.#count;
    this.#deliveries.get(child)?.set(connection, delivery);
    child.send({ type: 'connection', connection, head: delivery.head }, delivery.socket);
  }
}

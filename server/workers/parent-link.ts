// A worker's link to its parent.
import cluster from 'node:cluster';
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { HEARTBEAT_MS } from '../../shared/protocol/time.ts';
import type { Bus } from '../storage/bus.ts';
import {
  type Envelope,
  type EventsOf,
  PLACE_VARIABLE,
  type ToParent,
  type ToWorker,
  type WorkerPlace,
} from './messages.ts';

export class ParentLink extends EventEmitter<EventsOf<ToWorker, Socket>> {
  readonly #channels = new EventEmitter();

  /** Reaches the other workers of this parent, and not this one. */
  readonly bus: Bus = {
    publish: (channel, text) => this.send({ type: 'publish', channel, text }),
    subscribe: async (channel, listener) => {
      this.#channels.on(channel, listener);
      this.send({ type: 'subscribe', channel });
      return () => {
        this.#channels.off(channel, listener);
        if (this.#channels.listenerCount(channel) === 0) this.send({ type: 'unsubscribe', channel });
      };
    },
  };

  constructor(readonly place: WorkerPlace) {
    super();
    process.on('message', (envelope: Envelope<ToWorker> | null, socket) => {
      if (envelope?.tidekeep) (this as EventEmitter).emit(envelope.tidekeep.type, envelope.tidekeep, socket);
    });
    this.on('published', ({ channel, text }) => this.#channels.emit(channel, text));
    setInterval(() => this.send({ type: 'alive' }), HEARTBEAT_MS).unref();
  }

  /** The parent reports the error, once for all its workers, and ends this process. */
  readonly failToStart = (error: unknown): Promise<never> => {
    const code = error instanceof TidekeepError ? error.code : undefined;
    this.send({ type: 'failed', message: messageOf(error), code });
    return new Promise(() => {});
  };

  send(message: ToParent, socket?: Socket): void {
    // It fails only if the parent is gone, and node:cluster then ends this process.
    process.send?.({ tidekeep: message }, socket, undefined, () => {});
  }
}

const place = cluster.isWorker && process.env[PLACE_VARIABLE];

/** Set only in a worker of a server with `processes`. */
export const parent = place ? new ParentLink(JSON.parse(place)) : undefined;

// What a parent and its workers say to each other. An upgrade replaces only the workers, so a new worker may meet an
// old parent: add to these, and change none.
import type { ErrorCode } from '../../shared/protocol/errors.ts';

export const MOST_PROCESSES = 128;

/** After this, a retiring worker stops as any server does, and the worlds that it still has move all at once. */
export const RETIRE_MS = 60_000;

/** The variable in which a worker finds its `WorkerPlace`. */
export const PLACE_VARIABLE = 'TIDEKEEP_WORKER';

export interface WorkerPlace {
  /** The parent's process id in the store. */
  parentId: string;
  /** From 1. A replacement has the number of the worker that it replaces. */
  number: number;
  port: number;
}

export type ToParent =
  | { type: 'alive' }
  /** It is about to take a lease under this id, which the parent ends when the worker is gone. */
  | { type: 'enlisting'; processId: string }
  /** `seatId` is the process id in its seats, and so in the paths of its sockets. */
  | { type: 'ready'; seatId: string }
  | { type: 'failed'; message: string; code?: ErrorCode }
  /** It wants no new connections. With `all`, the whole server is to stop. */
  | { type: 'leaving'; all?: boolean }
  | { type: 'received'; connection: number }
  /** Comes with a connection that asked for another worker's room. `head` is what was read of it, in base64. */
  | { type: 'forward'; seatId: string; head: string }
  | { type: 'subscribe' | 'unsubscribe'; channel: string }
  | { type: 'publish'; channel: string; text: string };

export type ToWorker =
  /** Every worker of a new server is ready. One of them, in the parent's whole life, is the first. */
  | { type: 'started'; isFirst: boolean }
  /** Comes with a connection. */
  | { type: 'connection'; connection: number; head?: string }
  | { type: 'published'; channel: string; text: string }
  | { type: 'gone'; pid: number; processIds: string[] }
  /** Its replacement is ready, so it hands over its worlds and connections, and then stops. */
  | { type: 'retire' }
  | { type: 'stop' };

/** For an `EventEmitter` that emits each message under its type. */
export type EventsOf<Message extends { type: string }, Handle> = {
  [Type in Message['type']]: [message: Message & { type: Type }, handle: Handle | undefined];
};

/** Other libraries send messages between the same processes, so ours travel under this key. */
export interface Envelope<Message> {
  tidekeep?: Message;
}

// Colyseus's clients, and the stand-in that takes the place of one whose socket died with the last process.
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import {
  type Client,
  type ClientPrivate,
  ClientState,
  enqueueClientRaw,
  getMessageBytes,
  type ISendOptions,
  Protocol,
} from '@colyseus/core';
import { WebSocketClient } from '@colyseus/ws-transport';
import type { WebSocket } from 'ws';

export interface Socket extends EventEmitter {
  bufferedAmount?: number;
  terminate?(): void;
  /** Colyseus's listener for the socket's closing. */
  onleave?(): void;
}

export type RoomClient = Client & ClientPrivate & { ref: Socket };

/** Whether it has answered its admission. Until then Colyseus queues what it is sent, and lets it not reconnect. */
export const hasAnswered = (client: RoomClient): boolean => client._enqueuedMessages === undefined;

export function markAnswered(client: RoomClient): void {
  client._enqueuedMessages = undefined;
}

const usualRaw = WebSocketClient.prototype.raw;

/**
 * Returns a function that writes a ready WebSocket frame straight to a client's stream. It returns false, having written
 * nothing, unless that is just what `raw` would do: not with another transport, compression or `simulateLatency`, nor
 * once the socket is closing.
 */
export function frameWriterOf(client: RoomClient): (frame: Buffer, sent?: () => void) => boolean {
  const socket = client.ref as WebSocket & { _socket?: Duplex };
  const prototype = Object.getPrototypeOf(client);
  const stream = socket.extensions === '' ? socket._socket : undefined;
  return (frame, sent) => {
    // When a player reconnects, Colyseus gives their old client the new socket.
    const isInUse = client.ref === socket && socket.readyState === socket.OPEN;
    if (!stream || !isInUse || prototype.raw !== usualRaw) return false;
    stream.write(frame, sent);
    return true;
  };
}

/** A client without a socket of its own. Its subclass says where its frames go. */
export abstract class DetachedClient implements Client, ClientPrivate {
  declare '~messages': unknown;
  sessionId = '';
  state: ClientState = ClientState.JOINING;
  reconnectionToken = '';
  ref: Socket = Object.assign(new EventEmitter(), { onleave() {} });
  _enqueuedMessages?: Uint8Array[] = [];
  _joinedAt = 0;

  abstract raw(bytes: Uint8Array, options?: ISendOptions, sent?: (error?: Error) => void): void;
  abstract leave(code?: number, reason?: string): void;

  /** Its player has dialled again, and so has given up the way by which they came. */
  superseded(): void {}

  get readyState(): number {
    return this.state === ClientState.LEAVING ? 3 : 1;
  }

  enqueueRaw(bytes: Uint8Array, options?: ISendOptions): void {
    enqueueClientRaw(this, bytes, options);
  }

  send(type: PropertyKey, ...[message, options]: unknown[]): void {
    this.enqueueRaw(
      getMessageBytes.raw(Protocol.ROOM_DATA, type as string, message),
      options as ISendOptions,
    );
  }

  sendBytes(type: string | number, bytes: Uint8Array, options?: ISendOptions): void {
    this.enqueueRaw(getMessageBytes.raw(Protocol.ROOM_DATA_BYTES, type, undefined, bytes), options);
  }

  error(code: number, message?: string, sent?: () => void): void {
    this.raw(getMessageBytes[Protocol.ERROR](code, message), undefined, sent);
  }

  close(code?: number, reason?: string): void {
    this.leave(code, reason);
  }
}

/** It keeps what it is sent until its player is back. */
export class StandIn extends DetachedClient {
  raw(bytes: Uint8Array): void {
    this._enqueuedMessages?.push(Buffer.from(bytes));
  }

  leave(code?: number): void {
    this.ref.emit('close', code);
  }
}

/** Methods that were wrapped on the object itself belong to its old socket. */
function becomeLike(client: RoomClient, other: RoomClient): void {
  for (const key of Object.getOwnPropertyNames(client))
    if (key === 'readyState' || typeof Reflect.get(client, key) === 'function')
      Reflect.deleteProperty(client, key);
  Object.setPrototypeOf(client, Object.getPrototypeOf(other));
  for (const [key, value] of Object.entries(other))
    if (value !== undefined && key !== 'sessionId' && key !== 'reconnectionToken')
      Reflect.set(client, key, value);
}

/**
 * Turns a stand-in into the client that has just connected. It stays the same object, so whatever the room has
 * kept of it, as in `this.host = client`, is still that player.
 */
export function adoptSocket(standIn: RoomClient, connected: RoomClient): void {
  const { _enqueuedMessages: queued } = standIn;
  becomeLike(standIn, connected);
  standIn._enqueuedMessages = queued;
}

/** The other way round. */
export function dropSocket(client: RoomClient): void {
  client.ref.removeAllListeners();
  becomeLike(client, new StandIn());
}

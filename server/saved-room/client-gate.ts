// Stands between a room and each client's socket, so that nothing leaves before what it shows is stored.
import { Protocol } from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { frameWriterOf, hasAnswered, type RoomClient } from '../colyseus/client.ts';
import { framed } from '../colyseus/websocket-frames.ts';
import { wrap } from '../colyseus/wrap.ts';

/** What a WebSocket's close frame has room for. A longer reason throws. */
const CLOSE_REASON_BYTES = 123;
const CLOSING = 2;

/** Ends a client's socket at once, past whatever is still held for it. */
export function closeNow(client: RoomClient, code: number): void {
  Object.getPrototypeOf(client).leave.call(client, code);
}

export function sendNow(client: RoomClient, bytes: Uint8Array): void {
  Object.getPrototypeOf(client).raw.call(client, bytes);
}

/** Until a client answers its admission, Colyseus keeps all that it is sent. */
export function boundQueue(client: RoomClient, overflowed: () => void): void {
  let queuedBytes = 0;
  wrap(client, 'enqueueRaw', (enqueue, bytes, options) => {
    queuedBytes = hasAnswered(client) ? 0 : queuedBytes + bytes.length;
    if (queuedBytes <= limits.unsentBytesPerRoomClient) enqueue(bytes, options);
    else overflowed();
  });
}

export function gateClient(client: RoomClient, hold: (release: () => void) => void): void {
  let heldBytes = 0;
  const dropForLag = () => {
    closeNow(client, closeCodes.lagging);
    // It is not reading, so it would not see the close either.
    client.ref.terminate?.();
  };
  boundQueue(client, dropForLag);
  for (const name of ['raw', 'rawUnreliable'] as const) {
    if (!client[name]) continue;
    const writeFrame = name === 'raw' ? frameWriterOf(client) : undefined;
    wrap(client, name as 'raw', (send, bytes, options, sent) => {
      if (bytes[0] === Protocol.PING) return send(bytes, options, sent);
      if (heldBytes + (client.ref.bufferedAmount ?? 0) > limits.unsentBytesPerRoomClient) return dropForLag();
      const message = framed(bytes);
      const { length } = bytes;
      heldBytes += length;
      hold(() => {
        heldBytes -= length;
        if (!writeFrame?.(message.frame, sent)) send(message.payload, options, sent);
      });
    });
  }
  wrap(client, 'leave', (leave, code, reason) => {
    // Colyseus looks at this to see whether `onReconnect` has turned the client away.
    Object.defineProperty(client, 'readyState', { value: CLOSING, configurable: true });
    const fits = typeof reason !== 'string' || Buffer.byteLength(reason) <= CLOSE_REASON_BYTES;
    hold(() => leave(code, fits ? reason : undefined));
  });
}

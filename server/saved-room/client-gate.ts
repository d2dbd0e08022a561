// Stands between a room and each client's socket, so that nothing leaves before what it shows is stored.
import { Protocol } from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { frameWriterOf, hasAnswered, type RoomClient } from '../colyseus/client.ts';
import { messageFrame } from '../colyseus/websocket-frames.ts';
import { wrap } from '../colyseus/wrap.ts';

/** What a WebSocket's close frame has room for. A longer reason throws. */
const CLOSE_REASON_BYTES = 123;
const CLOSING = 2;

/** A message as a WebSocket frame, which ends with a copy of it. */
let last: { bytes: Uint8Array; frame: Buffer } | undefined;

const payloadOf = (frame: Buffer, length: number) => frame.subarray(frame.length - length);

/**
 * Colyseus hands the same bytes to each client in turn, and then encodes over them. Each patch is a new array, but a
 * room's own code may have changed any other between two clients.
 */
function frameOf(bytes: Uint8Array): Buffer {
  const isKnown =
    last?.bytes === bytes &&
    (bytes[0] === Protocol.ROOM_STATE_PATCH || payloadOf(last.frame, bytes.length).equals(bytes));
  if (!last || !isKnown) last = { bytes, frame: messageFrame(bytes) };
  return last.frame;
}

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
      const frame = frameOf(bytes);
      const { length } = bytes;
      heldBytes += length;
      hold(() => {
        heldBytes -= length;
        if (!writeFrame?.(frame, sent)) send(payloadOf(frame, length), options, sent);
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

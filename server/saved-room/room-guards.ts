// Closes those of Colyseus's dangerous defaults that belong to one room. Nothing here is shared with other rooms.
import { logger } from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { checkFrame } from '../colyseus/check-frame.ts';
import { containErrors } from './contain-errors.ts';
import type { Loose } from './graph/graph.ts';
import { wrap } from './internals.ts';

const WITH_ERROR = 4002;
/** What a WebSocket's close frame has room for. A longer reason throws. */
const CLOSE_REASON_BYTES = 123;

function guardClient(client: Loose): void {
  let largestBytes = 0;
  let queuedBytes = 0;
  const isBehind = (unsentBytes: number, next: Uint8Array) => {
    largestBytes = Math.max(largestBytes, next.length);
    if (unsentBytes <= limits.unsentBytesPerClient + largestBytes) return false;
    client.leave(closeCodes.lagging);
    // It is not reading, so it would not see the close either.
    client.ref.terminate?.();
    return true;
  };
  // Until a client answers its admission, Colyseus keeps all that it is sent.
  wrap(client, 'enqueueRaw', (enqueue, bytes, options) => {
    queuedBytes = client._enqueuedMessages ? queuedBytes + bytes.length : 0;
    if (!isBehind(queuedBytes, bytes)) enqueue(bytes, options);
  });
  wrap(client, 'raw', (send, bytes, ...rest) => {
    if (isBehind(client.ref.bufferedAmount ?? 0, bytes)) return;
    // Colyseus encodes every patch into one buffer, which a socket that is backed up would send overwritten.
    return send(Buffer.from(bytes), ...rest);
  });
  wrap(client, 'leave', (leave, code, reason) =>
    leave(
      code,
      typeof reason === 'string' && Buffer.byteLength(reason) > CLOSE_REASON_BYTES ? undefined : reason,
    ),
  );
}

/** Colyseus encodes a full state that overflows into a new buffer, and then reads a view's part from the old. */
function fitFullState({ _serializer: serializer }: Loose): void {
  if (!serializer.fullEncodeBuffer) return;
  const adopt = (buffer: Uint8Array) => {
    buffer.set(serializer.fullEncodeBuffer);
    serializer.fullEncodeBuffer = buffer;
    serializer.needFullEncode = true;
  };
  if (serializer.fullEncodeBuffer.length < limits.viewBufferBytes)
    adopt(new Uint8Array(limits.viewBufferBytes));
  const neededBytes = serializer.hasFilters ? serializer.getFullState().length : 0;
  if (neededBytes > serializer.fullEncodeBuffer.length) adopt(new Uint8Array(2 * neededBytes));
}

export function guardRoom(room: Loose): void {
  containErrors(room);
  wrap(room, '_onJoin', (join, client, ...rest) => {
    guardClient(client);
    return join(client, ...rest);
  });
  // Colyseus decodes a frame's type outside its own guards, so a malformed one would stop the process.
  wrap(room, '_onMessage', (receive, client, frame) => {
    try {
      checkFrame(frame);
      receive(client, frame);
    } catch (error) {
      logger.debug(error);
      room.kickClient(client.sessionId, WITH_ERROR);
    }
  });
  wrap(room, 'sendFullState', (send, client) => {
    fitFullState(room);
    send(client);
  });
  wrap(room, 'allowReconnection', (allow, ...args) => {
    const reconnection = allow(...args);
    reconnection.catch(() => {});
    return reconnection;
  });
}

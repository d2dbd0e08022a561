import { Protocol } from '@colyseus/core';
import { pack } from 'msgpackr';
import { WebSocket } from 'ws';

/** A message as the SDK would frame it, but with any bytes for its payload. */
export const dataFrame = (type, payload) =>
  Buffer.concat([Buffer.of(Protocol.ROOM_DATA), pack(type), Buffer.from(payload)]);

export const requestFrame = (id, type, payload) =>
  Buffer.concat([Buffer.of(Protocol.ROOM_REQUEST), pack(id), pack(type), Buffer.from(payload)]);

/** An Error whose message is a list that holds one list twice, and so on down: each level doubles its text. */
export function doublingError(levels) {
  const [named, pointer] = [0x69, 0x70].map((type) => (id) => [0xd6, type, 0, 0, 0, id]);
  const tree = (level) =>
    level === 0 ? [...named(0), 0x90] : [...named(level), 0x92, ...tree(level - 1), ...pointer(level - 1)];
  return [0xd4, 0x65, 0, 0x92, ...pack('Error'), ...tree(levels)];
}

/** A socket to a seat, without the SDK. `admitted` waits for the room's first frame, which wants an answer. */
export function bareSocket(url, { processId, roomId, sessionId }) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/${processId}/${roomId}?sessionId=${sessionId}`);
  socket.on('error', () => {});
  const closed = new Promise((resolve) => socket.on('close', resolve));
  const admitted = Promise.race([new Promise((resolve) => socket.once('message', resolve)), closed]);
  return { socket, closed, admitted, answer: () => socket.send(Buffer.of(Protocol.JOIN_ROOM)) };
}

// WebSocket frames (RFC 6455, section 5), made by hand. A room's clients all get the same frames, each in one
// plain write, which costs much less than framing a message for each client as `ws` does.
import type { Duplex } from 'node:stream';
import { PIECE_BYTES, pieceCodes } from '../../shared/protocol/pieces.ts';

const FINAL = 0x80;
const opcodes = { continuation: 0x0, binary: 0x2, ping: 0x9 };

/** The payload is copied, because Colyseus encodes the next patch over it while a slow socket still holds it. */
function frame(firstByte: number, payload: Uint8Array, pieceCode?: number): Buffer {
  const length = payload.length + (pieceCode === undefined ? 0 : 1);
  const headerBytes = length < 126 ? 2 : length < 2 ** 16 ? 4 : 10;
  const bytes = Buffer.allocUnsafe(headerBytes + length);
  bytes[0] = firstByte;
  bytes[1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
  if (headerBytes === 4) bytes.writeUInt16BE(length, 2);
  if (headerBytes === 10) bytes.writeBigUInt64BE(BigInt(length), 2);
  if (pieceCode !== undefined) bytes[headerBytes] = pieceCode;
  bytes.set(payload, bytes.length - payload.length);
  return bytes;
}

export const pingFrame = (payload: Uint8Array): Buffer => frame(FINAL | opcodes.ping, payload);

export const messageFrame = (message: Uint8Array): Buffer => frame(FINAL | opcodes.binary, message);

function split(message: Uint8Array, asPieces: boolean): Buffer[] {
  if (message.length <= PIECE_BYTES) return [messageFrame(message)];
  const count = Math.ceil(message.length / PIECE_BYTES);
  return Array.from({ length: count }, (_, index) => {
    const part = message.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    const isLast = index === count - 1;
    if (asPieces) return frame(FINAL | opcodes.binary, part, isLast ? pieceCodes.last : pieceCodes.more);
    return frame((isLast ? FINAL : 0) | (index === 0 ? opcodes.binary : opcodes.continuation), part);
  });
}

let last: { message: Uint8Array; fragments?: Buffer[]; pieces?: Buffer[] } | undefined;

/**
 * A message as small frames, between which pings can go. They are fragments, which any WebSocket puts together
 * unseen, or else pieces, which our own client does.
 */
export function framesOf(message: Uint8Array, asPieces: boolean): Buffer[] {
  if (last?.message !== message) last = { message };
  const form = asPieces ? 'pieces' : 'fragments';
  last[form] ??= split(message, asPieces);
  return last[form];
}

let corked: Duplex[] = [];

function uncorkAll(): void {
  const streams = corked;
  corked = [];
  for (const stream of streams) stream.uncork();
}

/**
 * Holds a write until the work in hand is done. A client's patch, events and answers then leave in one system
 * call, and the calls of all rooms come together rather than each evicting the next room from the CPU's cache.
 */
export function writeSoon(stream: Duplex, bytes: Buffer, sent?: () => void): void {
  if (stream.writableCorked === 0) {
    stream.cork();
    if (corked.push(stream) === 1) process.nextTick(uncorkAll);
  }
  stream.write(bytes, sent);
}

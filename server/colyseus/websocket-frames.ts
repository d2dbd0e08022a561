// WebSocket frames (RFC 6455, section 5), made by hand. A room's clients all get the same frames, each in one
// plain write, which costs much less than framing a message for each client as `ws` does.
import { Protocol } from '@colyseus/core';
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

function split(message: Uint8Array, asPieces: boolean): Buffer[] {
  const count = Math.ceil(message.length / PIECE_BYTES);
  return Array.from({ length: count }, (_, index) => {
    const part = message.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    const isLast = index === count - 1;
    if (asPieces) return frame(FINAL | opcodes.binary, part, isLast ? pieceCodes.last : pieceCodes.more);
    return frame((isLast ? FINAL : 0) | (index === 0 ? opcodes.binary : opcodes.continuation), part);
  });
}

/** A copy of a message, which any number of clients can be sent, at once or later. */
export class FramedMessage {
  readonly length: number;
  /** Colyseus's protocol code. */
  readonly code: number | undefined;
  /** All of it as one frame. */
  readonly frame: Buffer;
  #fragments: Buffer[] | undefined;
  #pieces: Buffer[] | undefined;

  constructor(message: Uint8Array) {
    this.length = message.length;
    this.code = message[0];
    this.frame = frame(FINAL | opcodes.binary, message);
  }

  get payload(): Buffer {
    return this.frame.subarray(this.frame.length - this.length);
  }

  /**
   * As small frames, between which pings can go. They are fragments, which any WebSocket puts together unseen, or else
   * pieces, which our own client does.
   */
  smallFrames(asPieces: boolean): Buffer[] {
    if (asPieces) this.#pieces ??= split(this.payload, true);
    else this.#fragments ??= split(this.payload, false);
    return (asPieces ? this.#pieces : this.#fragments) as Buffer[];
  }
}

let last: { bytes: Uint8Array; message: FramedMessage } | undefined;

/**
 * Colyseus hands the same bytes to each client in turn, and then encodes over them, so they are framed only once. Each
 * patch is a new array, but a room's own code may have changed any other between two clients.
 */
export function framed(bytes: Uint8Array): FramedMessage {
  const isKnown =
    last?.bytes === bytes && (bytes[0] === Protocol.ROOM_STATE_PATCH || last.message.payload.equals(bytes));
  if (!last || !isKnown) last = { bytes, message: new FramedMessage(bytes) };
  return last.message;
}

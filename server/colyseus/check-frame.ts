import { isUtf8 } from 'node:buffer';
import { Protocol } from '@colyseus/core';
import { decode } from '@colyseus/schema';
import { checkMessage } from '../../shared/protocol/packed-scan.ts';

/** The rest of a frame's first byte are flags. */
const CODE_BITS = 0x1f;

const SHORT_TEXT = 0xa0;
const TEXT_8 = 0xd9;

/** Colyseus would print a line to the console for each type that is not UTF-8. */
function skipType(frame: Buffer, at: { offset: number }): void {
  if (!decode.stringCheck(frame, at)) return void decode.number(frame, at);
  const token = frame.readUInt8(at.offset++);
  if (token > TEXT_8) throw new Error("A message's type is too long");
  const length = token === TEXT_8 ? frame.readUInt8(at.offset++) : token - SHORT_TEXT;
  const start = at.offset;
  at.offset += length;
  if (at.offset > frame.length || !isUtf8(frame.subarray(start, at.offset)))
    throw new Error("A message's type is not text");
}

/**
 * Throws unless a frame's payload is plain data. Colyseus unpacks it with all of msgpackr's extensions on, and
 * with those a few hundred bytes can describe an Error whose message takes years to build.
 */
export function checkFrame(frame: Buffer, mostValues?: number): void {
  const code = (frame[0] ?? 0) & CODE_BITS;
  const isPacked = code === Protocol.ROOM_DATA || code === Protocol.ROOM_REQUEST;
  if (!isPacked && code !== Protocol.ROOM_DATA_BYTES) return;
  const at = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(frame, at);
  skipType(frame, at);
  if (isPacked && at.offset < frame.length) checkMessage(frame.subarray(at.offset), mostValues);
}

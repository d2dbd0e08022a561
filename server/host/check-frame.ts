import { Protocol } from '@colyseus/core';
import { decode } from '@colyseus/schema';
import { checkMessage } from '../persistence/bounded-tree.ts';

/** The rest of a frame's first byte are flags. */
const CODE_BITS = 0x1f;

/**
 * Throws unless a frame's payload is plain data. Colyseus unpacks it with all of msgpackr's extensions on, and
 * with those a few hundred bytes can describe an Error whose message takes years to build.
 */
export function checkFrame(frame: Buffer): void {
  const code = (frame[0] ?? 0) & CODE_BITS;
  if (code !== Protocol.ROOM_DATA && code !== Protocol.ROOM_REQUEST) return;
  const at = { offset: 1 };
  if (code === Protocol.ROOM_REQUEST) decode.number(frame, at);
  if (decode.stringCheck(frame, at)) decode.string(frame, at);
  else decode.number(frame, at);
  if (at.offset < frame.length) checkMessage(frame.subarray(at.offset));
}

// Puts the changes that were noted apart from Colyseus into its patches. They come after all that it writes itself, in
// the bytes that it would have used.
import { encode, OPERATION } from '@colyseus/schema';
import { firstIn } from '../../shared/math/first-in.ts';
import { withRoom } from '../../shared/math/with-room.ts';
import type { NumberChanges } from './number-changes.ts';
import { type StateEncoder, SWITCH_TO_STRUCTURE } from './schema.ts';
import { wrap } from './wrap.ts';

/** A switch with its ref id, and 31 fields of an operation and a number. */
const MOST_BYTES_PER_SCHEMA = 32 * 10;

/** One serves every room, since it is copied out at once. */
let scratch = new Uint8Array(64 * 1024);
const cursor = { offset: 0 };

function writeUnsent({ unsent, values, refIds, encoders }: NumberChanges): Uint8Array {
  let bytes = scratch;
  cursor.offset = 0;
  for (let slot = unsent.next(0); slot >= 0; slot = unsent.next(slot + 1)) {
    const start = cursor.offset;
    if (start + MOST_BYTES_PER_SCHEMA > bytes.length)
      bytes = scratch = withRoom(bytes, start + MOST_BYTES_PER_SCHEMA);
    bytes[cursor.offset++] = SWITCH_TO_STRUCTURE;
    encode.number(bytes, refIds[slot] as number, cursor);
    const afterSwitch = cursor.offset;
    for (let left = unsent.of(slot); left !== 0; left &= left - 1) {
      const index = firstIn(left);
      const value = values[slot]?.[index];
      // It has since been cleared, which went through Colyseus.
      if (typeof value !== 'number') continue;
      bytes[cursor.offset++] = index | OPERATION.ADD;
      encoders[slot]?.[index]?.(bytes, value, cursor);
    }
    if (cursor.offset === afterSwitch) cursor.offset = start;
  }
  return bytes.subarray(0, cursor.offset);
}

export function addToPatches(encoder: StateEncoder, changes: NumberChanges): void {
  const prototype = Object.getPrototypeOf(encoder);
  Object.defineProperty(encoder, 'hasChanges', {
    get: () => changes.unsent.next(0) >= 0 || Reflect.get(prototype, 'hasChanges', encoder),
    configurable: true,
  });
  wrap(encoder, 'encode', (encodeRest, patch = { offset: 0 }, ...forView) => {
    if (forView.length > 0) return encodeRest(patch, ...forView);
    encodeRest(patch);
    const numbers = writeUnsent(changes);
    const end = patch.offset + numbers.length;
    if (end > encoder.sharedBuffer.length) encoder.sharedBuffer = withRoom(encoder.sharedBuffer, 2 * end);
    encoder.sharedBuffer.set(numbers, patch.offset);
    patch.offset = end;
    return encoder.sharedBuffer.subarray(0, end);
  });
  wrap(encoder, 'discardChanges', (discard) => {
    changes.unsent.clear();
    discard();
  });
}

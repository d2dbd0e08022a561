// Most of a busy room's patch is numbers that changed in schemas which every client already has. Colyseus walks its
// list of changes twice, with code that serves every kind of change, and the journal would walk it once more. This
// takes those schemas off the list in one walk, and writes the same bytes for them after all that Colyseus writes.
import { encode, Schema } from '@colyseus/schema';
import { firstIn } from '../../shared/math/first-in.ts';
import { withRoom } from '../../shared/math/with-room.ts';
import {
  type ChangeTree,
  type OnChange,
  REF_ID,
  type StateEncoder,
  SWITCH_TO_STRUCTURE,
  VALUES,
} from './schema.ts';
import { wrap } from './wrap.ts';

/** A switch with its ref id, and 31 fields of an operation and a number. */
const MOST_BYTES_PER_SCHEMA = 32 * 10;

const usualEncoder = Reflect.get(Schema, '~encoder');
/** One serves every room, since it is copied out at once. */
let bytes = new Uint8Array(64 * 1024);
const cursor = { offset: 0 };

/** Whether it is a schema of which every client gets the same changes, in the usual way. */
const isPlain = ({ dirtyLow, dirtyHigh, isNew, isFiltered, encDescriptor }: ChangeTree) =>
  dirtyLow > 0 &&
  dirtyHigh === 0 &&
  !isNew &&
  !isFiltered &&
  encDescriptor.encoder === usualEncoder &&
  encDescriptor.filter === undefined;

/** Writes nothing, and returns false, if anything but a number has changed. */
function write(tree: ChangeTree): boolean {
  const start = cursor.offset;
  bytes = withRoom(bytes, start + MOST_BYTES_PER_SCHEMA);
  const { [VALUES]: values, [REF_ID]: refId } = tree.ref;
  bytes[cursor.offset++] = SWITCH_TO_STRUCTURE;
  encode.number(bytes, refId as number, cursor);
  for (let left = tree.dirtyLow; left !== 0; left &= left - 1) {
    const index = firstIn(left);
    const value = values[index];
    const encodeValue = tree.encDescriptor.encoders[index];
    if (typeof value !== 'number' || encodeValue === undefined) {
      cursor.offset = start;
      return false;
    }
    bytes[cursor.offset++] = index | tree.operationAt(index);
    encodeValue(bytes, value, cursor);
  }
  return true;
}

/** `changed` hears of each schema that is taken off the list, which `discardChanges` then no longer sees. */
export function encodeNumbersApart(encoder: StateEncoder, changed: OnChange): void {
  const { root } = encoder;
  wrap(encoder, 'encode', (encodeRest, patch = { offset: 0 }, ...others) => {
    // Until Colyseus has worked out anew who may see what, `isFiltered` cannot be trusted.
    if (others.length > 0 || root.pendingFilterRefresh.length > 0) return encodeRest(patch, ...others);
    cursor.offset = 0;
    for (let node = root.changes.next; node; ) {
      const tree = node.changeTree;
      node = node.next;
      if (tree.ref === encoder.state || !isPlain(tree) || !write(tree)) continue;
      changed(tree.ref, tree.dirtyLow);
      root.removeFromQueue(tree);
      tree.endEncode();
    }
    const numbers = bytes.subarray(0, cursor.offset);
    encodeRest(patch);
    const end = patch.offset + numbers.length;
    if (end > encoder.sharedBuffer.length) encoder.sharedBuffer = withRoom(encoder.sharedBuffer, 2 * end);
    encoder.sharedBuffer.set(numbers, patch.offset);
    patch.offset = end;
    return encoder.sharedBuffer.subarray(0, end);
  });
}

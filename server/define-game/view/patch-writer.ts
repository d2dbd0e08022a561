import { encode } from '@colyseus/schema';
import { withRoom } from '../../../shared/math/with-room.ts';
import { SWITCH_TO_STRUCTURE } from '../../colyseus/schema.ts';

/** The engine treats a module's own constant as a literal, but reads and checks an imported one at each use. */
const SWITCH = SWITCH_TO_STRUCTURE;
const TYPE_ID = 213;
const FLOAT32 = 0xca;
const FLOAT64 = 0xcb;
const NO_REF = -1;
/** Kept free after each switch, operation and string. It holds all the numbers of one object, so they need no check. */
const SPARE_BYTES = 1024;

/** Writes the operations of `@colyseus/schema`'s wire format. */
export class PatchWriter {
  bytes = new Uint8Array(64 * 1024);
  floats = new DataView(this.bytes.buffer);
  /** The object to which the client's decoder would apply the next operation. */
  ref = 0;
  offset = 0;

  /** Starts a message with its Colyseus protocol code. */
  begin(code: number): void {
    this.bytes[0] = code;
    this.offset = 1;
    this.ref = 0;
  }

  /** Drops what was written after `offset`, so that another ending can follow. */
  rewind(offset: number): void {
    this.offset = offset;
    this.forgetRef();
  }

  /** Makes the next operation name its object, even if that is the last one's. */
  forgetRef(): void {
    this.ref = NO_REF;
  }

  /** The message so far. The next one overwrites it. */
  message(): Uint8Array {
    return this.bytes.subarray(0, this.offset);
  }

  /** Adds operations that Colyseus encoded. */
  append(operations: Uint8Array): void {
    this.#reserve(operations.length);
    this.bytes.set(operations, this.offset);
    this.rewind(this.offset + operations.length);
  }

  switchTo(ref: number): void {
    this.#reserve(SPARE_BYTES);
    this.bytes[this.offset++] = SWITCH;
    this.index(ref);
    this.ref = ref;
  }

  /** On an object, `code` holds the field's index too. On a collection, the item's index follows as a number. */
  operation(ref: number, code: number): void {
    if (ref !== this.ref) this.switchTo(ref);
    else this.#reserve(SPARE_BYTES);
    this.bytes[this.offset++] = code;
  }

  /** An index or a ref id. */
  index(value: number): void {
    const bytes = this.bytes;
    const at = this.offset;
    if (value < 0x80) {
      bytes[at] = value;
      this.offset = at + 1;
    } else if (value < 0x100) {
      bytes[at] = 0xcc;
      bytes[at + 1] = value;
      this.offset = at + 2;
    } else if (value < 0x10000) {
      bytes[at] = 0xcd;
      bytes[at + 1] = value;
      bytes[at + 2] = value >> 8;
      this.offset = at + 3;
    } else encode.number(bytes, value, this);
  }

  typeId(id: number): void {
    this.bytes[this.offset++] = TYPE_ID;
    this.index(id);
  }

  /** In as few bytes as hold it exactly. Colyseus's own would round a fraction. */
  number(value: number): void {
    if (value === value >>> 0) this.index(value);
    else if (value === (value | 0)) encode.number(this.bytes, value, this);
    else if (value === Math.fround(value)) {
      this.bytes[this.offset++] = FLOAT32;
      this.float32(value);
    } else {
      this.bytes[this.offset++] = FLOAT64;
      this.float64(value);
    }
  }

  float32(value: number): void {
    this.floats.setFloat32(this.offset, value, true);
    this.offset += 4;
  }

  float64(value: number): void {
    this.floats.setFloat64(this.offset, value, true);
    this.offset += 8;
  }

  /** Half an emoji becomes U+FFFD, or Colyseus would miscount its bytes. */
  string(text: string): void {
    this.#reserve(3 * text.length + SPARE_BYTES);
    encode.string(this.bytes, text.toWellFormed(), this);
  }

  /** A value of any of Colyseus's primitive types. */
  primitive(type: string, value: unknown): void {
    if (type === 'number') this.number(value as number);
    else if (type === 'string') this.string(value as string);
    else encode[type as 'uint8'](this.bytes, value as number, this);
  }

  #reserve(count: number): void {
    if (this.offset + count > this.bytes.length) this.#grow(this.offset + count);
  }

  #grow(least: number): void {
    this.bytes = withRoom(this.bytes, least);
    this.floats = new DataView(this.bytes.buffer);
  }
}

/** One serves every room, since a message is written and copied out without a pause. */
export const out = new PatchWriter();

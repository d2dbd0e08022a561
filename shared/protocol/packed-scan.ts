// Measures MessagePack in one pass that builds nothing. The server does so before it decodes a save or a
// message, and a client before it sends a command.
import { hasCode, TidekeepError } from './errors.ts';
import { limits } from './limits.ts';

export const tooDeep = () =>
  new TidekeepError('too_large', `The save is nested deeper than ${limits.nesting} levels`);
export const tooMany = (most: number) =>
  new TidekeepError('too_large', `The save holds more than ${most} values`);
const notPlain = (what: string) =>
  new TidekeepError('save_invalid', `The save's body is not plain data: ${what}`);

/** msgpackr compiles a reader for each shape of object, which takes as long as reading this many values. */
const VALUES_PER_SHAPE = 50;
const PROTO = new TextEncoder().encode('__proto__');
const EXTENSION = 0xd4;
const extension = { undefined: 0x00, shape: 0x72, date: 0xff };
const fixedExtensionBytes = new Map([
  [0xd6, 4],
  [0xd7, 8],
]);

/** The bytes that follow MessagePack's tokens for null, false, true, floats, and integers of up to 32 bits. */
// biome-ignore format: one row for each kind
const scalarBytes = new Map([
  [0xc0, 0], [0xc2, 0], [0xc3, 0],
  [0xca, 4], [0xcb, 8],
  [0xcc, 1], [0xcd, 2], [0xce, 4], [0xd0, 1], [0xd1, 2], [0xd2, 4],
]);

/** By first byte, the whole size of a number, a short string and the like, which most of a save is. Otherwise 0. */
const fixedSizes = Uint8Array.from({ length: 256 }, (_, token) => {
  if (token < 0x40 || token >= 0xe0) return 1;
  return token >= 0xa0 && token < 0xc0 ? 1 + token - 0xa0 : 1 + (scalarBytes.get(token) ?? -1);
});

export function checkFieldName(isProto: boolean, bytes: number): void {
  if (isProto) throw notPlain('a field is named __proto__');
  if (bytes > limits.fieldNameBytes) throw notPlain(`a field name is over ${limits.fieldNameBytes} bytes`);
}

class PackedScan {
  readonly #bytes: Uint8Array;
  /** The number of fields of each shape that the body has defined. */
  readonly #shapes: number[] = [];
  #at = 0;
  #values = 0;

  constructor(
    packed: Uint8Array,
    private readonly mostValues: number,
    /** Whether standard MessagePack's maps, dates and 64-bit integers pass too. */
    private readonly standard = false,
  ) {
    this.#bytes = packed;
  }

  run(): number {
    this.#value(0);
    if (this.#at < this.#bytes.length) throw notPlain('stray bytes follow it');
    return this.#values;
  }

  /** Moves past some bytes, and returns where they start. */
  #skip(length: number): number {
    if (length > this.#bytes.length - this.#at) throw notPlain('it claims more bytes than it has');
    this.#at += length;
    return this.#at - length;
  }

  #byte(): number {
    return this.#bytes[this.#skip(1)] as number;
  }

  #length(bytes: number): number {
    let length = 0;
    for (let count = 0; count < bytes; count++) length = length * 256 + this.#byte();
    return length;
  }

  #count(values: number): void {
    this.#values += values;
    if (this.#values > this.mostValues) throw tooMany(this.mostValues);
  }

  #stringLength(token: number): number | undefined {
    if (token >= 0xa0 && token < 0xc0) return token - 0xa0;
    return token >= 0xd9 && token <= 0xdb ? this.#length(1 << (token - 0xd9)) : undefined;
  }

  #listLength(token: number): number | undefined {
    if (token >= 0x90 && token < 0xa0) return token - 0x90;
    return token === 0xdc || token === 0xdd ? this.#length(2 << (token - 0xdc)) : undefined;
  }

  #value(depth: number): void {
    const token = this.#byte();
    if (token < 0x40 || token >= 0xe0) return;
    const isBinary = token >= 0xc4 && token <= 0xc6;
    const bytes = isBinary
      ? this.#length(1 << (token - 0xc4))
      : (scalarBytes.get(token) ?? this.#stringLength(token));
    if (bytes !== undefined) this.#skip(bytes);
    else this.#children(this.#childCount(token), depth + 1);
  }

  #childCount(token: number): number {
    // Such a token is an object of a shape defined earlier, or else a small number.
    if (token < 0x80) return this.#shapes[token & 0x3f] ?? 0;
    const items = this.#listLength(token);
    if (items !== undefined) return items;
    if (token === EXTENSION) {
      const [type, id] = [this.#byte(), this.#byte()];
      if (type === extension.undefined) return 0;
      if (type === extension.shape) return this.#defineShape(id);
    } else if (this.standard) {
      if (token < 0x90) return 2 * (token - 0x80);
      if (token === 0xde || token === 0xdf) return 2 * this.#length(2 << (token - 0xde));
      const bytes = token === 0xcf || token === 0xd3 ? 8 : this.#dateBytes(token);
      if (bytes !== undefined) {
        this.#skip(bytes);
        return 0;
      }
    }
    throw notPlain('it holds a Map, a Date, a BigInt or another such type');
  }

  #dateBytes(token: number): number | undefined {
    const bytes = token === 0xc7 ? this.#byte() : fixedExtensionBytes.get(token);
    return bytes !== undefined && this.#byte() === extension.date ? bytes : undefined;
  }

  #children(count: number, depth: number): void {
    if (count > 0 && depth > limits.nesting) throw tooDeep();
    this.#count(count);
    const bytes = this.#bytes;
    for (let index = 0; index < count; index++) {
      const size = fixedSizes[bytes[this.#at] ?? EXTENSION] as number;
      if (size > 0) this.#skip(size);
      else this.#value(depth);
    }
  }

  #defineShape(id: number): number {
    const fields = this.#listLength(this.#byte());
    if (fields === undefined) throw notPlain('an object has no field names');
    this.#count(VALUES_PER_SHAPE + fields);
    for (let index = 0; index < fields; index++) {
      const length = this.#stringLength(this.#byte());
      if (length === undefined) throw notPlain('a field name is not text');
      const start = this.#skip(length);
      const isProto = length === PROTO.length && PROTO.every((byte, at) => this.#bytes[start + at] === byte);
      checkFieldName(isProto, length);
    }
    this.#shapes[id & 0x3f] = fields;
    return fields;
  }
}

/** Throws unless the bytes are one tree of plain data, as msgpackr writes it with records. Returns its count of values. */
export const countValues = (packed: Uint8Array, mostValues: number): number =>
  new PackedScan(packed, mostValues).run();

/** Throws unless a message's payload, which an SDK in any language may have written, is plain data within the limits. */
export function checkMessage(packed: Uint8Array, mostValues: number = limits.valuesPerMessage): void {
  try {
    new PackedScan(packed, mostValues, true).run();
  } catch (error) {
    if (!hasCode(error, 'too_large')) throw new TidekeepError('bad_request', 'The message is not plain data');
    throw new TidekeepError(
      'too_large',
      `The message is too large: it may hold ${mostValues} values, nested ${limits.nesting} deep`,
    );
  }
}

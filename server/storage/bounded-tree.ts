// A few bytes can describe a tree that takes gigabytes or overflows the stack, and neither msgpackr nor
// JSON.parse has a limit. So each input is measured in one pass, which builds nothing, before it is decoded.

import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { asBuffer } from './bytes.ts';

const tooDeep = () =>
  new TidekeepError('too_large', `The save is nested deeper than ${limits.nesting} levels`);
const tooMany = (most: number) => new TidekeepError('too_large', `The save holds more than ${most} values`);
const notPlain = (what: string) =>
  new TidekeepError('save_invalid', `The save's body is not plain data: ${what}`);

/** msgpackr compiles a reader for each shape of object, which takes as long as reading this many values. */
const VALUES_PER_SHAPE = 50;
const PROTO = Buffer.from('__proto__');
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

function checkFieldName(isProto: boolean, bytes: number): void {
  if (isProto) throw notPlain('a field is named __proto__');
  if (bytes > limits.fieldNameBytes) throw notPlain(`a field name is over ${limits.fieldNameBytes} bytes`);
}

class PackedScan {
  readonly #bytes: Buffer;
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
    this.#bytes = asBuffer(packed);
  }

  run(): void {
    this.#value(0);
    if (this.#at < this.#bytes.length) throw notPlain('stray bytes follow it');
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
    return this.#bytes.readUIntBE(this.#skip(bytes), bytes);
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
    for (let index = 0; index < count; index++) this.#value(depth);
  }

  #defineShape(id: number): number {
    const fields = this.#listLength(this.#byte());
    if (fields === undefined) throw notPlain('an object has no field names');
    this.#count(VALUES_PER_SHAPE + fields);
    for (let index = 0; index < fields; index++) {
      const length = this.#stringLength(this.#byte());
      if (length === undefined) throw notPlain('a field name is not text');
      const start = this.#skip(length);
      checkFieldName(PROTO.compare(this.#bytes, start, this.#at) === 0, length);
    }
    this.#shapes[id & 0x3f] = fields;
    return fields;
  }
}

/** Throws unless the bytes are one tree of plain data, within the limits, as msgpackr writes it with records. */
export function checkPacked(packed: Uint8Array): void {
  if (packed.length > limits.expandedBytes) {
    throw new TidekeepError('too_large', `The save expands past the limit of ${limits.expandedBytes} bytes`);
  }
  new PackedScan(packed, limits.valuesPerSave).run();
}

/** The same for what a client sends, which an SDK in any language may have written. */
export function checkMessage(packed: Uint8Array): void {
  try {
    new PackedScan(packed, limits.valuesPerMessage, true).run();
  } catch {
    throw new Error(`A message is not plain data of at most ${limits.valuesPerMessage} values`);
  }
}

/** Returns how many brackets are still open at the end. */
function measureJson(text: string): number {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{' || character === ',') {
      if (character !== ',') depth++;
      if (character !== ',' && (text[at + 1] === ']' || text[at + 1] === '}')) continue;
      if (depth > limits.nesting) throw tooDeep();
      if (++values > limits.valuesPerSave) throw tooMany(limits.valuesPerSave);
    }
  }
  return depth;
}

function checkFieldNames(value: unknown): unknown {
  if (Array.isArray(value)) value.forEach(checkFieldNames);
  else if (typeof value === 'object' && value !== null) {
    for (const name of Object.keys(value)) {
      checkFieldName(name === '__proto__', Buffer.byteLength(name));
      checkFieldNames((value as Record<string, unknown>)[name]);
    }
  }
  return value;
}

function parseMeasured(text: string, openBrackets: number): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = Number(/at position (\d+)/.exec(messageOf(cause))?.[1]);
    const failsAtEnd = position >= text.trimEnd().length || /end of JSON/.test(messageOf(cause));
    if (failsAtEnd && openBrackets > 0)
      throw new TidekeepError('save_cut', 'The save is cut short: its JSON does not end');
    const where = position >= 0 ? ` on line ${text.slice(0, position).split('\n').length}` : '';
    const problem = messageOf(cause).replace(/\s+/g, ' ');
    throw new TidekeepError('save_damaged', `The save is not valid JSON${where}: ${problem}`, { cause });
  }
}

/** `JSON.parse`, within the same limits. */
export const parseJson = (text: string): unknown => checkFieldNames(parseMeasured(text, measureJson(text)));

import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants, crc32 } from 'node:zlib';
import { Packr } from 'msgpackr';
import { z } from 'zod';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Summary } from '../../shared/protocol/http.ts';
import { checkPacked, expandsPast, parseJson, storedLimits, worldLimits } from './bounded-tree.ts';
import { asBuffer } from './bytes.ts';
import { tabulate, untabulate } from './tables.ts';

export const FORMAT_VERSION = 1;

// The prefix is the same in every format version, and has its own checksum. That is how a flipped bit in
// a length or the version is told from a file that is cut short or too new.
const MAGIC = Buffer.from('TIDE\r\n\x1a\n', 'latin1');
const at = { version: 8, headerBytes: 10, bodyBytes: 14, contentCrc: 18, prefixCrc: 22, header: 26 } as const;

export const headerSchema = z.object({
  game: z.string(),
  gameVersion: z.int().min(1),
  rulesVersion: z.int(),
  tick: z.int().min(0),
  /** Left out at 20 ticks a second. */
  tickRate: z.int().min(0).optional(),
  name: z.string().optional(),
  summary: z.custom<Summary>((value) => typeof value === 'object' && value !== null),
});

/** What can be read without the body. */
export type TideHeader = z.infer<typeof headerSchema>;

// With structured cloning a small file could describe a cyclic or exponentially large tree.
const packr = new Packr({ useRecords: true, structuredClone: false });
const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/** The only part of saving that must happen between two ticks. */
export const packBody = (body: unknown): Uint8Array => packr.pack(tabulate(body));

export function unpackBody(packed: Uint8Array, most = worldLimits): unknown {
  checkPacked(packed, most);
  return untabulate(packr.unpack(packed));
}

export function refuseNewerFormat(version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new TidekeepError(
    'save_too_new',
    `The save has format version ${version}, and this Tidekeep reads up to version ${FORMAT_VERSION}`,
  );
}

/** With a window of 64 kB, which holds most worlds, Brotli's tables are small. Each thread keeps the memory that they took. */
const windowBitsFor = (bytes: number) => (bytes < 2 ** 16 ? 16 : constants.BROTLI_DEFAULT_WINDOW);

export async function writeTide(header: TideHeader, packedBody: Uint8Array): Promise<Buffer> {
  const headerBytes = Buffer.from(JSON.stringify(header));
  const body = await compress(packedBody, {
    params: {
      [constants.BROTLI_PARAM_QUALITY]: 5,
      [constants.BROTLI_PARAM_SIZE_HINT]: packedBody.length,
      [constants.BROTLI_PARAM_LGWIN]: windowBitsFor(packedBody.length),
    },
  });
  const file = Buffer.concat([MAGIC, Buffer.alloc(at.header - MAGIC.length), headerBytes, body]);
  file.writeUInt16BE(FORMAT_VERSION, at.version);
  file.writeUInt32BE(headerBytes.length, at.headerBytes);
  file.writeUInt32BE(body.length, at.bodyBytes);
  file.writeUInt32BE(crc32(file.subarray(at.header)), at.contentCrc);
  file.writeUInt32BE(crc32(file.subarray(at.version, at.prefixCrc)), at.prefixCrc);
  return file;
}

const hasMagic = (file: Buffer) => file.subarray(0, MAGIC.length).equals(MAGIC.subarray(0, file.length));
const hasSoundPrefix = (file: Buffer) =>
  file.length >= at.header &&
  crc32(file.subarray(at.version, at.prefixCrc)) === file.readUInt32BE(at.prefixCrc);

/** True also of a `.tide` file that is cut short or damaged. */
export const looksLikeTide = (bytes: Uint8Array): boolean =>
  bytes.length > 0 && (hasMagic(asBuffer(bytes)) || hasSoundPrefix(asBuffer(bytes)));

const damaged = (how: string) => new TidekeepError('save_damaged', `The save is damaged: ${how}`);

function verify(file: Buffer): void {
  if (file.length === 0) throw new TidekeepError('save_empty', 'The save is empty');
  if (!looksLikeTide(file)) throw new TidekeepError('save_foreign', 'This is not a Tidekeep save');
  if (file.length < at.header) {
    throw new TidekeepError('save_cut', `The save is cut short: it has only ${file.length} bytes`);
  }
  if (!hasMagic(file) || !hasSoundPrefix(file)) throw damaged('its first bytes fail their checksum');
  refuseNewerFormat(file.readUInt16BE(at.version));
  const length = at.header + file.readUInt32BE(at.headerBytes) + file.readUInt32BE(at.bodyBytes);
  if (file.length < length) {
    throw new TidekeepError('save_cut', `The save is cut short: it has ${file.length} of ${length} bytes`);
  }
  if (file.length > length) throw damaged(`${file.length - length} stray bytes follow its end`);
  if (crc32(file.subarray(at.header)) !== file.readUInt32BE(at.contentCrc)) {
    throw damaged('its contents fail their checksum');
  }
}

const bodyOffset = (file: Buffer) => at.header + file.readUInt32BE(at.headerBytes);

export function readTideHeader(bytes: Uint8Array): TideHeader {
  const file = asBuffer(bytes);
  verify(file);
  try {
    return headerSchema.parse(parseJson(file.toString('utf8', at.header, bodyOffset(file))));
  } catch (cause) {
    throw new TidekeepError('save_invalid', "The save's header is not valid", { cause });
  }
}

export async function readTide(
  bytes: Uint8Array,
  most = worldLimits,
): Promise<{ header: TideHeader; body: unknown }> {
  const header = readTideHeader(bytes);
  const file = asBuffer(bytes);
  const packed = await decompress(file.subarray(bodyOffset(file)), {
    maxOutputLength: most.bytes,
  }).catch((error) => {
    throw error.code === 'ERR_BUFFER_TOO_LARGE' ? expandsPast(most) : damaged(messageOf(error));
  });
  return { header, body: unpackBody(packed, most) };
}

export const readStoredTide = (bytes: Uint8Array) => readTide(bytes, storedLimits);

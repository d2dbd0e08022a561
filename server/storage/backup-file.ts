import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { Packr } from 'msgpackr';
import { TidekeepError } from '../../shared/protocol/errors.ts';

/**
 * A backup is this magic and then frames, of which the last is empty. A frame has its length, the same with
 * every bit flipped, a checksum of all bodies so far, and a MessagePack body.
 */
const MAGIC = Buffer.from('\x89TIDEBACKUP\r\n\x1a\n', 'latin1');
const HEADER_BYTES = 12;

const packr = new Packr({ useRecords: false, structuredClone: false });

export async function* encodeFrames(values: AsyncIterable<unknown>): AsyncGenerator<Buffer> {
  let checksum = 0;
  const frame = (body: Buffer) => {
    checksum = crc32(body, checksum);
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeInt32BE(body.length, 0);
    header.writeInt32BE(~body.length, 4);
    header.writeUInt32BE(checksum, 8);
    return Buffer.concat([header, body]);
  };
  yield MAGIC;
  for await (const value of values) yield frame(packr.pack(value));
  yield frame(Buffer.alloc(0));
}

export const damagedBackup = (detail: string) =>
  new TidekeepError('save_damaged', `The backup is damaged: ${detail}`);

/** Yields only frames whose checksums hold, and throws where the file stops being sound. */
export async function* decodeFrames(file: FileHandle): AsyncGenerator<{ value: unknown; bytes: number }> {
  const { size } = await file.stat();
  let offset = 0;
  const take = async (length: number) => {
    if (offset + length > size)
      throw new TidekeepError('save_cut', `The backup is cut short, at byte ${size}`);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, offset);
    offset += length;
    return buffer;
  };
  if (size === 0) throw new TidekeepError('save_empty', 'The backup is an empty file');
  if (!(await take(Math.min(size, MAGIC.length))).equals(MAGIC.subarray(0, size))) {
    throw new TidekeepError('save_foreign', 'The file is not a Tidekeep backup');
  }
  for (let checksum = 0; ; ) {
    const mismatch = `a checksum does not match after byte ${offset}`;
    const header = await take(HEADER_BYTES);
    const length = header.readInt32BE(0);
    if (length < 0 || ~length !== header.readInt32BE(4)) throw damagedBackup(mismatch);
    const body = await take(length);
    checksum = crc32(body, checksum);
    if (checksum !== header.readUInt32BE(8)) throw damagedBackup(mismatch);
    if (length === 0) break;
    yield { value: packr.unpack(body), bytes: length };
  }
  if (offset < size) throw damagedBackup('it goes on past its end');
}

import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { Packr } from 'msgpackr';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { isId } from './ids.ts';
import type { PlayerRecord, Revision, Task, WorldContents } from './store.ts';

/**
 * A backup is this magic and then frames, of which the last is empty. A frame has its length, the same with
 * every bit flipped, a checksum of all bodies so far, and a MessagePack body.
 */
const MAGIC = Buffer.from('\x89TIDEBACKUP\r\n\x1a\n', 'latin1');
const HEADER_BYTES = 12;

/** In version 1, a world had all its revisions in its own frame. Version 3 added tasks. */
export const BACKUP_VERSION = 3;

/** The first frame. */
export interface BackupHeader {
  version: number;
  createdAt?: number;
  /** The `id` mark of the store that it was taken from. */
  storeId?: string;
}

/** Each later frame. A long history goes on in frames of `revisions`, straight after its world's. */
export type Item =
  | { world: WorldContents }
  | { worldId: string; revisions: Revision[] }
  | { players: PlayerRecord[] }
  | { tasks: Task[] };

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

const damagedBackup = (detail: string) =>
  new TidekeepError('save_damaged', `The backup is damaged: ${detail}`);

/** Yields only frames whose checksums hold, and throws where the file stops being sound. */
async function* decodeFrames(file: FileHandle): AsyncGenerator<{ value: unknown; bytes: number }> {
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

const id = z.string().refine(isId);
const position = z.int().min(0);
const bytes = z.instanceof(Uint8Array);
const info = z.object({ revision: position, position, kind: z.string() });
const tasks = z.array(
  z.strictObject({ kind: z.enum(['effect', 'wake']), id, dueAt: z.number(), data: z.string() }),
);
/** What a store needs in order to file an item. It passes the rest through. */
const itemSchema = z.union([
  z.strictObject({ players: z.array(z.object({ id })) }),
  z.strictObject({ tasks }),
  z.strictObject({ worldId: id, revisions: z.array(z.object({ info, bytes })) }),
  z.strictObject({
    world: z.object({
      record: z.object({ id, members: z.array(z.object({ playerId: id })) }),
      revisions: z
        .array(z.object({ info, bytes }))
        .refine((all) => all.some((each) => each.info.kind !== 'kept')),
      tasks: tasks.optional(),
      journal: z.object({
        trimmedTo: position,
        position,
        chunks: z
          .array(z.object({ to: position, bytes }))
          .refine((all) => all.every(({ to }, i) => to > (all[i - 1]?.to ?? 0))),
      }),
    }),
  }),
]);

const headerSchema = z.object({
  version: z.int().min(1),
  createdAt: z.int().min(0).optional(),
  storeId: z.string().optional(),
});

/** Reads a backup's header now, and its items one at a time, each with its size in the file. */
export async function openBackup(file: FileHandle) {
  const frames = decodeFrames(file);
  const header: BackupHeader | undefined = headerSchema.safeParse((await frames.next()).value?.value).data;
  if (!header) throw damagedBackup('it has no version');
  if (header.version > BACKUP_VERSION) {
    const versions = `version ${header.version}, and this release reads up to version ${BACKUP_VERSION}`;
    throw new TidekeepError('save_too_new', `The backup has format ${versions}. Upgrade Tidekeep`);
  }
  async function* items(): AsyncGenerator<{ item: Item; bytes: number }> {
    let worldId: string | undefined;
    for await (const { value, bytes } of frames) {
      if (!itemSchema.safeParse(value).success)
        throw damagedBackup('it holds something that is no world or player');
      const item = value as Item;
      if ('world' in item) worldId = item.world.record.id;
      if ('worldId' in item && item.worldId !== worldId)
        throw damagedBackup('it holds revisions of no world');
      yield { item, bytes };
    }
  }
  return { header, items: items() };
}

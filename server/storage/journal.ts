import { crc32 } from 'node:zlib';
import { Packr, RESET_BUFFER_MODE } from 'msgpackr';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { asBuffer } from './bytes.ts';
import type { Journal, JournalChunk, Store } from './store.ts';
import { wellFormed } from './well-formed.ts';

export type Command = readonly [character: string, type: string, input: unknown];

/** A frame worth recording. A position without an entry is a frame without commands. */
export type JournalEntry = readonly [position: number, commands: readonly Command[], hashAfter?: string];

const packr = new Packr({ useRecords: false, structuredClone: false });
const CRC_BYTES = 4;

/** Whatever a kind of world journals, each entry starts with its position. */
type AnyEntry = readonly [position: number, ...contents: unknown[]];

export function encodeChunk(entries: readonly AnyEntry[]): Uint8Array {
  // It is copied at once, so the packer's buffer can be used again.
  const packed = packr.pack(entries, RESET_BUFFER_MODE);
  const chunk = Buffer.allocUnsafe(CRC_BYTES + packed.length);
  chunk.writeUInt32BE(crc32(packed));
  chunk.set(packed, CRC_BYTES);
  return chunk;
}

function checkedContents({ to, bytes }: JournalChunk): Buffer {
  const chunk = asBuffer(bytes);
  const packed = chunk.subarray(CRC_BYTES);
  if (packed.length === 0 || crc32(packed) !== chunk.readUInt32BE()) {
    throw new TidekeepError('save_damaged', `The journal is damaged at position ${to}`);
  }
  return packed;
}

export const decodeChunk = <Entry>(chunk: JournalChunk): Entry[] =>
  packr.unpack(Buffer.from(checkedContents(chunk)));

/** The chunks' contents, end to end. Their checksums are left out, because they do not compress. */
export const joinChunks = (chunks: readonly JournalChunk[]): Buffer =>
  Buffer.concat(chunks.map(checkedContents));

export const splitChunks = (joined: Buffer): JournalEntry[] =>
  joined.length === 0 ? [] : (packr.unpackMultiple(joined) as JournalEntry[][]).flat();

/** Commands as a replay would see them: with no -0, lone surrogate or object shared with the sender. */
export const asJournalled = (commands: readonly Command[]): Command[] =>
  packr.unpack(packr.pack(wellFormed(commands)));

/** The frames from one position to another. */
export interface JournalSpan<Entry = JournalEntry> {
  from: number;
  to: number;
  entries: Entry[];
}

export async function readSpan<Entry extends AnyEntry = JournalEntry>(
  store: Store,
  worldId: string,
  from: number,
  alreadyRead?: Journal,
): Promise<JournalSpan<Entry>> {
  const journal = alreadyRead ?? (await store.readJournal(worldId, from));
  if (!journal || journal.trimmedTo > from) {
    throw new TidekeepError('moving', 'The world changed while it was being read');
  }
  const entries = journal.chunks.flatMap(decodeChunk<Entry>).filter(([position]) => position > from);
  return { from, to: journal.position, entries };
}

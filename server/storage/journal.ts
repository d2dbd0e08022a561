import { crc32 } from 'node:zlib';
import { Packr } from 'msgpackr';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { JournalChunk, Store } from './store.ts';
import { wellFormed } from './well-formed.ts';

export type Command = readonly [character: string, type: string, input: unknown];

/** A frame worth recording. A position without an entry is a frame without commands. */
export type JournalEntry = readonly [position: number, commands: readonly Command[], hashAfter?: string];

const packr = new Packr({ useRecords: false, structuredClone: false });
const CRC_BYTES = 4;

export function encodeChunk(entries: readonly JournalEntry[]): Uint8Array {
  const packed = packr.pack(wellFormed(entries));
  const chunk = Buffer.allocUnsafe(CRC_BYTES + packed.length);
  chunk.writeUInt32BE(crc32(packed));
  chunk.set(packed, CRC_BYTES);
  return chunk;
}

function decodeChunk({ to, bytes }: JournalChunk): JournalEntry[] {
  const chunk = Buffer.from(bytes);
  const packed = chunk.subarray(CRC_BYTES);
  if (packed.length === 0 || crc32(packed) !== chunk.readUInt32BE()) {
    throw new TidekeepError('save_damaged', `The journal is damaged at position ${to}`);
  }
  return packr.unpack(packed);
}

/** Commands as a replay would see them: with no -0, lone surrogate or object shared with the sender. */
export const asJournalled = (commands: readonly Command[]): Command[] =>
  packr.unpack(packr.pack(wellFormed(commands)));

/** The frames from one position to another. */
export interface JournalSpan {
  from: number;
  to: number;
  entries: JournalEntry[];
}

export async function readSpan(store: Store, worldId: string, from: number): Promise<JournalSpan> {
  const journal = await store.readJournal(worldId, from);
  if (!journal || journal.trimmedTo > from) {
    throw new TidekeepError('moving', 'The world changed while it was being read');
  }
  const entries = journal.chunks.flatMap(decodeChunk).filter(([position]) => position > from);
  return { from, to: journal.position, entries };
}

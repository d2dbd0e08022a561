/** A move of one world's journal. Shared log records and a world's own segments are both runs of these. */
export interface LogEntry {
  slot: number;
  to: number;
  bytes?: Uint8Array;
}

/** Slot, position and length. It is small so that a hundred worlds' tick fits in one page. */
const HEADER_BYTES = 4 + 6 + 4;

export function encodeEntries(entries: readonly LogEntry[], reservedBytes = 0): Buffer {
  let size = reservedBytes;
  for (const { bytes } of entries) size += HEADER_BYTES + (bytes?.length ?? 0);
  const buffer = Buffer.allocUnsafe(size);
  let offset = reservedBytes;
  for (const { slot, to, bytes } of entries) {
    offset = buffer.writeUInt32LE(slot, offset);
    offset = buffer.writeUIntLE(to, offset, 6);
    offset = buffer.writeUInt32LE(bytes?.length ?? 0, offset);
    if (!bytes) continue;
    buffer.set(bytes, offset);
    offset += bytes.length;
  }
  return buffer;
}

/** An entry, with where its bytes start and end. */
export interface EntryHeader {
  slot: number;
  to: number;
  start: number;
  end: number;
}

/** Marks padding, which can only be a record's last entry. */
export const NO_SLOT = 0;

/** Copies no bytes. Nothing if the entries do not fill the buffer exactly, which means that it is damaged. */
export function readHeaders(buffer: Buffer, offset: number): EntryHeader[] | undefined {
  const headers: EntryHeader[] = [];
  while (offset + HEADER_BYTES <= buffer.length) {
    const slot = buffer.readUInt32LE(offset);
    const start = offset + HEADER_BYTES;
    const end = start + buffer.readUInt32LE(offset + 10);
    if (slot !== NO_SLOT) headers.push({ slot, to: buffer.readUIntLE(offset + 4, 6), start, end });
    else if (end === start || end !== buffer.length) return undefined;
    offset = end;
  }
  return offset === buffer.length ? headers : undefined;
}

/** A move of one world's journal. Shared log records and a world's own segments are both runs of these. */
export interface Entry {
  slot: number;
  to: number;
  bytes?: Uint8Array;
}

/** Slot, position and length. It is small so that a hundred worlds' tick fits in one page. */
const HEADER_BYTES = 4 + 6 + 4;

export function encodeEntries(entries: readonly Entry[], reservedBytes = 0): Buffer {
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

/** Tells where each entry's bytes start and end, and copies nothing. */
export function visitEntries(
  buffer: Buffer,
  offset: number,
  visit: (slot: number, to: number, start: number, end: number) => void,
): void {
  while (offset < buffer.length) {
    const start = offset + HEADER_BYTES;
    const end = start + buffer.readUInt32LE(offset + 10);
    visit(buffer.readUInt32LE(offset), buffer.readUIntLE(offset + 4, 6), start, end);
    offset = end;
  }
}

// What Java's `DataOutputStream.writeUTF` writes: a 16-bit length, then each UTF-16 unit encoded by itself in
// one to three bytes. So a character beyond U+FFFF takes six bytes, where UTF-8 has four.

/** Stands for bytes that are no text. It is half a surrogate pair, which well-formed text never has. */
export const NOT_TEXT = '\udfff';

function encodeUnit(unit: number): number[] {
  if (unit > 0 && unit < 0x80) return [unit];
  const last = 0x80 | (unit & 0x3f);
  return unit < 0x800 ? [0xc0 | (unit >> 6), last] : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), last];
}

function decodeUnit(bytes: string): string {
  if (bytes.length === 1) return NOT_TEXT;
  let unit = bytes.charCodeAt(0) & (bytes.length === 2 ? 0x1f : 0x0f);
  for (const byte of bytes.slice(1)) unit = (unit << 6) | (byte.charCodeAt(0) & 0x3f);
  return String.fromCharCode(unit);
}

export function writeRecords(records: readonly string[]): Uint8Array {
  const bytes = records.flatMap((record) => {
    const body = record.split('').flatMap((unit) => encodeUnit(unit.charCodeAt(0)));
    return [body.length >> 8, body.length & 0xff, ...body];
  });
  return Uint8Array.from(bytes);
}

/** A record that is cut short is given as far as it goes. */
export function readRecords(bytes: Uint8Array): string[] {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const records: string[] = [];
  for (let start = 2; start <= buffer.length; ) {
    const end = start + buffer.readUInt16BE(start - 2);
    const raw = buffer.toString('latin1', start, end);
    records.push(raw.replace(/[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\x80-\xff]/g, decodeUnit));
    start = end + 2;
  }
  return records;
}

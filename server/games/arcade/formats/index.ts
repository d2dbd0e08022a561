import { isUtf8 } from 'node:buffer';
import { arcadeLimits } from '../../../../shared/arcade/limits.ts';
import { type SaveFormat, TidekeepError } from '../../../define-game/game-api.ts';
import type { World } from '../world.ts';
import { NOT_TEXT, readRecords, writeRecords } from './java-utf.ts';
import { Lines } from './lines.ts';
import { looksLikeSave, readSave } from './read.ts';
import { whatIsLost, writeLines } from './write.ts';

interface Encoding {
  /** Nothing if the bytes are not in this encoding. */
  decode(bytes: Uint8Array): string | undefined;
  encode(lines: string[]): Uint8Array;
}

/** Records begin with the high byte of a length, which is below any byte that text begins with. */
const isRecords = ([first]: Uint8Array) => first !== undefined && first < 0x09;

const text: Encoding = {
  decode(bytes) {
    if (isRecords(bytes)) return undefined;
    const decoded = new TextDecoder().decode(bytes);
    return isUtf8(bytes) ? decoded : decoded.replaceAll('\ufffd', NOT_TEXT);
  },
  encode: (lines) => new TextEncoder().encode(`${lines.join('\n')}\n`),
};

const records: Encoding = {
  decode: (bytes) => (isRecords(bytes) ? readRecords(bytes).join('\n') : undefined),
  encode: writeRecords,
};

/** Either one also reads the marked layout. */
const datFormat = (id: string, title: string, { decode, encode }: Encoding): SaveFormat<World> => ({
  id,
  title,
  extension: '.dat',
  read([file]) {
    const decoded = file && decode(file.bytes.subarray(0, arcadeLimits.datFileBytes));
    if (!file || !decoded) return undefined;
    const lines = new Lines(file.path, decoded);
    if (!looksLikeSave(lines, file.path)) return undefined;
    if (file.bytes.length > arcadeLimits.datFileBytes) {
      throw new TidekeepError('too_large', `A .dat file may have at most ${arcadeLimits.datFileBytes} bytes`);
    }
    return readSave(lines);
  },
  write: (world) => ({
    files: [{ path: `${world.players[0]?.name ?? 'arcade'}.dat`, bytes: encode(writeLines(world)) }],
    notes: whatIsLost(world),
  }),
});

export const formats = [
  datFormat('dat', 'Arcade save (.dat)', text),
  datFormat('dat-utf', 'Arcade save for Java (.dat, writeUTF)', records),
];

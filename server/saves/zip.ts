import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { zipSync } from 'fflate';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import { asBuffer } from '../storage/bytes.ts';
import { isLitter, shownPath } from './file-names.ts';

const FIRST_ENTRY = Buffer.from('PK\x03\x04', 'latin1');
const DIRECTORY_END = Buffer.from('PK\x05\x06', 'latin1');
const DIRECTORY_END_BYTES = 22;

export const looksLikeZip = (bytes: Uint8Array): boolean =>
  [FIRST_ENTRY, DIRECTORY_END].some((magic) => magic.equals(bytes.subarray(0, magic.length)));

export const writeZip = (files: readonly SaveFile[]): Uint8Array =>
  zipSync(Object.fromEntries(files.map(({ path, bytes }) => [path, bytes])));

async function listEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > limits.filesPerSave) {
    throw new TidekeepError('too_large', `The zip holds more than ${limits.filesPerSave} files`);
  }
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) {
    if (!entry.fileName.endsWith('/') && !isLitter(entry.fileName)) entries.push(entry);
  }
  // Entries can share their compressed bytes, so those count too.
  const bytes = entries.reduce(
    (sum, entry) => sum + Math.max(entry.uncompressedSize, entry.compressedSize),
    0,
  );
  if (bytes > limits.expandedBytes) {
    throw new TidekeepError('too_large', `The zip expands past the limit of ${limits.expandedBytes} bytes`);
  }
  return entries;
}

async function readEntry(zip: ZipFile, entry: Entry): Promise<SaveFile> {
  const path = entry.fileName;
  if (!entry.canDecodeFileData()) {
    const reason = entry.isEncrypted() ? 'has a password' : 'uses a compression other than deflate';
    throw new TidekeepError('save_foreign', `The zip ${reason}. Unpack it, and open what is inside`);
  }
  // yauzl stops a stream as soon as it passes the size that its entry claims.
  const bytes = await buffer(await zip.openReadStreamPromise(entry)).catch((error) => {
    if (!/too many bytes/.test(messageOf(error))) throw error;
    throw new Error(`${shownPath(path)} expands past the size that it claims`);
  });
  if (crc32(bytes) !== entry.crc32) throw new Error(`${shownPath(path)} fails its checksum`);
  return { path, bytes };
}

export async function readZip(bytes: Uint8Array): Promise<SaveFile[]> {
  const file = asBuffer(bytes);
  if (file.length < DIRECTORY_END_BYTES || file.lastIndexOf(DIRECTORY_END, -DIRECTORY_END_BYTES) < 0) {
    throw new TidekeepError('save_cut', 'The zip is cut short: its list of files is missing');
  }
  try {
    const zip = await fromBufferPromise(file);
    const files: SaveFile[] = [];
    for (const entry of await listEntries(zip)) files.push(await readEntry(zip, entry));
    return files;
  } catch (cause) {
    if (cause instanceof TidekeepError) throw cause;
    throw new TidekeepError('save_damaged', `The zip is damaged: ${shownPath(messageOf(cause))}`, { cause });
  }
}

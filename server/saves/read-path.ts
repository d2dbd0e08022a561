import { createReadStream } from 'node:fs';
import { opendir, stat } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import { isLitter } from './file-names.ts';

/** Reads at most one byte too many, since a pipe or a growing file has no size to check first. */
async function readUpTo(path: string, maxBytes: number, whole: string): Promise<Uint8Array> {
  const bytes = await buffer(createReadStream(path, { end: maxBytes }));
  if (bytes.length <= maxBytes) return bytes;
  throw new TidekeepError('too_large', `${whole} is larger than the limit of ${limits.expandedBytes} bytes`);
}

async function listFiles(root: string): Promise<string[]> {
  const paths: string[] = [];
  const folders = [''];
  let entries = 0;
  for (const folder of folders) {
    for await (const entry of await opendir(join(root, folder))) {
      const path = posix.join(folder, entry.name);
      if (isLitter(path)) continue;
      if (++entries > limits.filesPerSave) {
        const problem = `${root} holds more than ${limits.filesPerSave} files`;
        throw new TidekeepError('too_large', `${problem}. Name the save's own folder`);
      }
      // A link to a folder is not followed, since it can lead in a circle.
      if (entry.isDirectory()) folders.push(path);
      else if ((await stat(join(root, path)).catch(() => undefined))?.isFile()) paths.push(path);
    }
  }
  return paths.sort();
}

/** A file, or all that is in a folder and the folders below it. */
export async function readSaveFiles(path: string): Promise<SaveFile[]> {
  const found = await stat(path).catch((error) => {
    throw error.code === 'ENOENT'
      ? new TidekeepError('not_found', `There is no file or folder ${path}`)
      : error;
  });
  if (!found.isDirectory())
    return [{ path: basename(path), bytes: await readUpTo(path, limits.expandedBytes, path) }];
  const files: SaveFile[] = [];
  let bytesLeft = limits.expandedBytes;
  for (const inside of await listFiles(path)) {
    const bytes = await readUpTo(join(path, inside), bytesLeft, path);
    bytesLeft -= bytes.length;
    files.push({ path: inside, bytes });
  }
  return files;
}

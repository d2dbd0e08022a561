import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import { isLitter } from './file-names.ts';

export const statIfThere = (path: string) =>
  stat(path).catch((error) => {
    if (error.code !== 'ENOENT') throw error;
  });

/** Writes the files to a hidden folder on the same disk, so that nothing half-written ever has a real name. */
async function staged(parent: string, files: readonly SaveFile[], install: (stage: string) => Promise<void>) {
  await mkdir(parent, { recursive: true });
  const holder = await mkdtemp(join(parent, '.tidekeep-'));
  try {
    const stage = join(holder, 'new');
    for (const { path, bytes } of files) {
      await mkdir(dirname(join(stage, path)), { recursive: true });
      await writeFile(join(stage, path), bytes, { flush: true });
    }
    await install(stage);
  } finally {
    await rm(holder, { recursive: true, force: true });
  }
}

export async function writeSaveFile(path: string, bytes: Uint8Array, force = false): Promise<void> {
  const existing = await statIfThere(path);
  if (existing && !existing.isFile()) throw new TidekeepError('conflict', `${path} is not a file`);
  if (existing?.size && !force)
    throw new TidekeepError('conflict', `${path} already exists. Add --force to replace it`);
  const name = basename(path);
  await staged(dirname(path), [{ path: name, bytes }], (stage) => rename(join(stage, name), path));
}

/** Makes all the moves or none. */
async function moveAll([move, ...rest]: readonly (readonly [from: string, to: string])[]): Promise<void> {
  if (!move) return;
  const [from, to] = move;
  await rename(from, to);
  await moveAll(rest).catch(async (error) => {
    await rename(to, from);
    throw error;
  });
}

/**
 * In a folder that is there already, replaces the files of the same names, in any letter case, and touches
 * nothing else. Returns the names that it left.
 */
export async function writeSaveFolder(
  path: string,
  files: readonly SaveFile[],
  force = false,
): Promise<string[]> {
  const existing = await statIfThere(path);
  if (!existing) {
    await staged(dirname(resolve(path)), files, (stage) => rename(stage, resolve(path)));
    return [];
  }
  if (!existing.isDirectory()) throw new TidekeepError('conflict', `${path} is not a folder`);
  const present = (await readdir(path)).filter((name) => !isLitter(name));
  if (present.length > 0 && !force) {
    throw new TidekeepError('conflict', `${path} is not empty. Add --force to replace the save in it`);
  }
  const names = [...new Set(files.map((file) => file.path.split('/')[0] as string))];
  const stale = present.filter((old) => names.some((name) => name.toLowerCase() === old.toLowerCase()));
  await staged(path, files, (stage) =>
    moveAll([
      ...stale.map((name) => [join(path, name), `${stage}-replaces-${name}`] as const),
      ...names.map((name) => [join(stage, name), join(path, name)] as const),
    ]),
  );
  return present.filter((name) => !stale.includes(name));
}

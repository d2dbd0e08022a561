import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { appendFile, link, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { open } from 'lmdb';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { syncFolder } from '../../sync-folder.ts';
import { checkLayout } from '../layout.ts';

const LAYOUT_VERSION = 1;
/** In a file of its own, so that it can be read while a frozen server holds LMDB's lock. */
const LAYOUT_FILE = 'layout-version';
export const DATABASE_FILE = 'worlds.mdb';

/**
 * The database grows by this much at a time. Linux caches a longer write as one unit, and then counts all of
 * it as written whenever one page in it changes.
 */
export const PAGE_BYTES = 4096;

/** Each file gets its name only once it is whole, so a crash or a rival process leaves nothing half made. */
async function createFiles(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const stage = await mkdtemp(join(folder, '.new-'));
  try {
    await writeFile(join(stage, LAYOUT_FILE), `${LAYOUT_VERSION}\n`, { flush: true });
    const model = join(stage, 'model.mdb');
    await open(model, { overlappingSync: false }).close();
    const empty = await readFile(model);
    for (let at = 0; at < empty.length; at += PAGE_BYTES) {
      await appendFile(join(stage, DATABASE_FILE), empty.subarray(at, at + PAGE_BYTES), {
        flush: true,
        mode: 0o600,
      });
    }
    const database = join(folder, DATABASE_FILE);
    // It fails if a rival was first, or if the file system has no links, where LMDB then makes the file.
    await link(join(stage, DATABASE_FILE), database).catch(async () => {
      if (!statSync(database, { throwIfNoEntry: false })?.size)
        await open(database, { overlappingSync: false }).close();
    });
    // The layout file says that there is a database, so it must not reach the disk before that does.
    await syncFolder(folder);
    await rename(join(stage, LAYOUT_FILE), join(folder, LAYOUT_FILE));
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}

export async function prepareFolder(folder: string, mustExist: boolean): Promise<void> {
  const file = join(folder, LAYOUT_FILE);
  if (!existsSync(file)) {
    if (mustExist) throw new TidekeepError('not_found', `There is no store in ${folder}`);
    await createFiles(folder);
  }
  checkLayout(folder, Number(await readFile(file, 'utf8')), LAYOUT_VERSION);
}

/** Whether the database is on a read-only disk, or this user may only read it. */
export function isReadOnly(folder: string): boolean {
  try {
    accessSync(join(folder, DATABASE_FILE), constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

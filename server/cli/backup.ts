import { existsSync, statSync } from 'node:fs';
import { type FileHandle, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { checkBackup, describeCounts, holdsLostData, writeBackup } from '../storage/backup.ts';
import { newId } from '../storage/ids.ts';
import { restoreBackup } from '../storage/restore.ts';
import { findWorld, restoreWorld } from '../storage/restore-world.ts';
import type { Store } from '../storage/store.ts';
import { syncFolder } from '../storage/sync-folder.ts';
import { DamageReport } from './damage-report.ts';
import { storeOption, withStore } from './options.ts';

/** It holds every invite, so a file made here is for its owner's eyes only. */
async function withFile<Result>(path: string, flags: string, use: (file: FileHandle) => Promise<Result>) {
  const file = await open(path, flags, 0o600);
  return use(file).finally(() => file.close());
}

/** Why the file at this path may be the only copy of something, if it may. */
async function reasonToKeep(path: string, store: Store, damage: DamageReport): Promise<string | undefined> {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
  if (!damage.isEmpty) return 'it may hold what is now damaged';
  if (await withFile(path, 'r', (file) => holdsLostData(file, store)))
    return 'the store has none of its worlds and players, and so was emptied or is another store';
  return undefined;
}

/** The file gets its name only once it is whole and on disk. */
async function backUp(store: Store, path: string): Promise<void> {
  const partial = `${path}.${newId()}.partial`;
  const damage = new DamageReport();
  await mkdir(dirname(path), { recursive: true });
  try {
    const counts = await withFile(partial, 'wx', async (file) => {
      const written = await writeBackup(store, file, damage.add);
      await file.sync();
      return written;
    });
    const reason = await reasonToKeep(path, store, damage);
    const target = reason ? `${path}.new` : path;
    await rename(partial, target);
    await syncFolder(dirname(path));
    console.log(
      `Backed up ${describeCounts(counts)} to ${target}${damage.isEmpty ? '' : ', without what is damaged'}`,
    );
    if (reason)
      throw new Error(`${path} was not replaced, because ${reason}. To replace it, move it away first`);
  } finally {
    await rm(partial, { force: true });
  }
}

function requireFile(path: string): void {
  if (!existsSync(path)) throw new Error(`There is no file ${path}`);
  if (!statSync(path).isFile()) throw new Error(`${path} is not a file`);
}

interface RestoreOptions {
  store: string;
  world?: string;
  force?: boolean;
  dryRun?: boolean;
}

/** The file is read to its end before the store is touched. Resolves to what to print. */
async function restore(file: FileHandle, { store, world, force, dryRun }: RestoreOptions): Promise<string> {
  if (world === undefined) {
    const counts = describeCounts(await checkBackup(file));
    if (dryRun) return `The backup is sound, and holds ${counts}`;
    await withStore(store, (target) => restoreBackup(target, file), { mustExist: false, mustBeWhole: false });
    return `Restored ${counts}`;
  }
  const found = await findWorld(file, world);
  if (dryRun) return `The backup is sound, and holds world ${world}`;
  const players = await withStore(store, (target) => restoreWorld(target, file, found, force), {
    mustExist: false,
  });
  return `Restored ${describeCounts({ worlds: 1, players })}`;
}

export function addBackup(program: Command): void {
  program
    .command('backup <file>')
    .description('copy every player and world to one file, also while the store is served')
    .addOption(storeOption())
    .option('--force', 'replace what is there')
    .action(async (path: string, { store, force }) => {
      if (existsSync(path)) {
        requireFile(path);
        if (!force && statSync(path).size > 0)
          throw new Error(`${path} already exists. Add --force to replace it`);
      }
      await withStore(store, (source) => backUp(source, path));
    });

  program
    .command('restore <file>')
    .description('fill an empty store of any kind from a backup, or finish a restore that was stopped')
    .addOption(storeOption())
    .option('--world <id>', 'only this world and its missing players, also into a store that is served')
    .option('--force', 'with --world, replace that world as it is now')
    .option('--dry-run', 'only check the file')
    .action((path: string, options: RestoreOptions) => {
      requireFile(path);
      if (options.force && options.world === undefined)
        throw new Error('--force needs --world. A whole backup goes only into an empty store');
      return withFile(path, 'r', async (file) => console.log(await restore(file, options)));
    });
}

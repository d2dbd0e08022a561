import { extname, join } from 'node:path';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import { listPaths } from './file-names.ts';
import type { OpenedSave } from './open-save.ts';
import { statIfThere, writeSaveFile, writeSaveFolder } from './replace-files.ts';
import { asDownload, writableFormats, writeSave } from './write-save.ts';
import { writeZip } from './zip.ts';

export interface WriteOptions {
  /** By default, the one that the path's extension names. */
  format?: string;
  /** Replaces a save that is there already. */
  force?: boolean;
}

function formatFor(game: Game, extension: string): string {
  const formats = writableFormats(game);
  const wanted = extension === '' || extension === '.zip' ? undefined : extension;
  const format = formats.find((each) => each.extension === wanted);
  if (format) return format.id;
  const known = [...new Set(formats.map((each) => each.extension ?? 'a folder, .zip'))].join(', ');
  const problem = `A world of ${game.id} cannot be written as ${extension || 'a folder'}`;
  throw new TidekeepError('bad_request', `${problem}. Use one of ${known}, or give --format`);
}

/** Writes a world to a file, a zip or a folder. Returns notes of what the format could not hold. */
export async function saveToPath(
  { game, state, name, namedSaves }: Omit<OpenedSave, 'notes'>,
  path: string,
  { format, force }: WriteOptions = {},
): Promise<string[]> {
  const isFolder = /[/\\]$/.test(path) || (await statIfThere(path))?.isDirectory();
  const extension = isFolder ? '' : extname(path).toLowerCase();
  const written = await writeSave(game, state, format ?? formatFor(game, extension), name, namedSaves);
  if (extension === '.zip') await writeSaveFile(path, writeZip(written.files), force);
  else if (written.folder) {
    const left = await writeSaveFolder(path, written.files, force);
    if (left.length > 0) return [...written.notes, `Left as it was in the folder: ${listPaths(left)}.`];
  } else {
    const { fileName, bytes } = asDownload(written, game.id);
    await writeSaveFile(isFolder ? join(path, fileName) : path, bytes, force);
  }
  return written.notes;
}

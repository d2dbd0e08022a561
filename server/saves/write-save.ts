import { posix } from 'node:path';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { FormatInfo } from '../../shared/protocol/http.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import type { State } from '../define-game/simulation.ts';
import { capture, reopen, seal } from '../define-game/snapshot.ts';
import { safeFileName } from './file-names.ts';
import { writeJsonSave } from './json-file.ts';
import { writeZip } from './zip.ts';

export interface WrittenSave {
  files: SaveFile[];
  /** The files make up a folder. Otherwise there is just one. */
  folder: boolean;
  /** What the format could not hold. */
  notes: string[];
}

export interface WritableFormat extends FormatInfo {
  /** With its dot. A folder has none. */
  extension?: string;
}

const ownFormats = [
  { id: 'tide', title: 'Tidekeep save (.tide)', extension: '.tide' },
  { id: 'json', title: 'Readable save (.json)', extension: '.json' },
];

export const writableFormats = (game: Game): WritableFormat[] => [
  ...ownFormats,
  ...game.formats.filter(({ write }) => write),
];

/** What a world of this game can be written as. */
export const formatsOf = (game: Game): FormatInfo[] =>
  writableFormats(game).map(({ id, title }) => ({ id, title }));

async function writeOwn(game: Game, state: State, formatId: string, name?: string): Promise<Uint8Array> {
  const captured = capture(game, state);
  const header = { ...captured.header, name };
  if (formatId === 'tide') return seal(game, { ...captured, header });
  const { world, characters, paused } = reopen(game, captured);
  return writeJsonSave(header, { characters, paused, world });
}

/** The state is read before this first waits, so a live world may play on meanwhile. */
export async function writeSave(
  game: Game,
  state: State,
  formatId: string,
  name?: string,
): Promise<WrittenSave> {
  const own = ownFormats.find(({ id }) => id === formatId);
  if (own) {
    const bytes = await writeOwn(game, state, own.id, name);
    return {
      files: [{ path: safeFileName(name ?? game.id, own.extension), bytes }],
      folder: false,
      notes: [],
    };
  }
  const format = game.formats.find(({ id }) => id === formatId);
  if (!format?.write) {
    const known = formatsOf(game).map(({ id }) => id);
    throw new TidekeepError(
      'bad_request',
      `A world of ${game.id} can only be written as ${known.join(', ')}`,
    );
  }
  return { ...format.write(state.world), folder: format.extension === undefined };
}

/** One file to hand over. A folder becomes a zip with the world's name; a file keeps the name that its format gave it. */
export function asDownload(
  { files, folder }: WrittenSave,
  name: string,
): { fileName: string; bytes: Uint8Array } {
  const [file] = files;
  if (folder || !file) return { fileName: safeFileName(name, '.zip'), bytes: writeZip(files) };
  const extension = posix.extname(file.path);
  const stem = file.path.slice(0, file.path.length - extension.length);
  return { fileName: safeFileName(stem, extension.replace(/[^\w.]/g, '_')), bytes: file.bytes };
}

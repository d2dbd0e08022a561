import { posix } from 'node:path';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { FormatInfo } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import type { State } from '../define-game/simulation.ts';
import { type Capture, capture, reopen, seal } from '../define-game/snapshot.ts';
import { packBody, writeTide } from '../storage/tide-file.ts';
import { safeFileName } from './file-names.ts';
import { writeJsonSave } from './json-file.ts';
import { type CarriedSave, fitNamedSaves, listSaves, type NamedSave } from './named-saves.ts';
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

const BYTES_PER_BASE64_CHARACTER = 3 / 4;

const ownFormats = [
  { id: 'tide', title: 'Tidekeep save (.tide)', extension: '.tide', writer: tideWriter },
  { id: 'json', title: 'Readable save (.json)', extension: '.json', writer: jsonWriter },
];

export const writableFormats = (game: Game): WritableFormat[] => [
  ...ownFormats,
  ...game.formats.filter(({ write }) => write),
];

/** What a world of this game can be written as. */
export const formatsOf = (game: Game): FormatInfo[] =>
  writableFormats(game).map(({ id, title }) => ({ id, title }));

/** `room` is how many bytes of named saves can be added to `bare`, the file without any. */
async function tideWriter(game: Game, captured: Capture) {
  const bare = await seal(game, captured);
  return {
    bare,
    room: Math.min(limits.importBytes - bare.length, limits.expandedBytes - captured.packed.length),
    withSaves: (namedSaves: CarriedSave[]) =>
      writeTide(captured.header, packBody({ ...reopen(game, captured), namedSaves })),
  };
}

function jsonWriter(game: Game, captured: Capture) {
  const { world, ...rest } = reopen(game, captured);
  const bare = writeJsonSave(captured.header, { ...rest, world });
  const asText = (save: CarriedSave) => ({ ...save, file: Buffer.from(save.file).toString('base64') });
  return {
    bare,
    room: (limits.importBytes - bare.length) * BYTES_PER_BASE64_CHARACTER,
    withSaves: (saves: CarriedSave[]) =>
      writeJsonSave(captured.header, { ...rest, world, namedSaves: saves.map(asText) }),
  };
}

/** The state is read before this first waits, so a live world may play on meanwhile. */
export async function writeSave(
  game: Game,
  state: State,
  formatId: string,
  name?: string,
  namedSaves: readonly NamedSave[] = [],
): Promise<WrittenSave> {
  const own = ownFormats.find(({ id }) => id === formatId);
  if (own) {
    const captured = capture(game, state);
    const writer = await own.writer(game, { ...captured, header: { ...captured.header, name } });
    const { carried, notes } = await fitNamedSaves(namedSaves, writer.room);
    const bytes = carried.length > 0 ? await writer.withSaves(carried) : writer.bare;
    return { files: [{ path: safeFileName(name ?? game.id, own.extension), bytes }], folder: false, notes };
  }
  const format = game.formats.find(({ id }) => id === formatId);
  if (!format?.write) {
    const known = formatsOf(game).map(({ id }) => id);
    throw new TidekeepError(
      'bad_request',
      `A world of ${game.id} can only be written as ${known.join(', ')}`,
    );
  }
  const { files, notes } = format.write(state.world);
  const lost = `Left out the named saves ${listSaves(namedSaves)}. A .tide or .json file holds them.`;
  return {
    files,
    folder: format.extension === undefined,
    notes: namedSaves.length > 0 ? [lost, ...notes] : notes,
  };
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

import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { TidekeepError, withCode } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile, SaveFormat } from '../define-game/save-format.ts';
import type { State } from '../define-game/simulation.ts';
import { openState } from '../define-game/snapshot.ts';
import { refuseTooNew, versionOf } from '../storage/migrations.ts';
import {
  looksLikeTide,
  packBody,
  readStoredTide,
  readTide,
  readTideHeader,
  type TideHeader,
  unpackBody,
} from '../storage/tide-file.ts';
import { isLitter, listPaths, shownPath } from './file-names.ts';
import { readJsonSave } from './json-file.ts';
import { type NamedSave, namedSavesIn } from './named-saves.ts';
import { mergeConflictIn, notASave } from './not-a-save.ts';
import { looksLikeZip, readZip } from './zip.ts';

export interface OpenedSave {
  game: Game;
  state: State;
  /** The world's name, if the save carries one. */
  name?: string;
  /** Oldest first. They have not been opened yet. */
  namedSaves?: NamedSave[];
  /** What was assumed, moved, clamped or dropped. */
  notes: string[];
}

/** A sound save of a game that is not among those given. Its header still describes it. */
export class UnknownGameError extends TidekeepError {
  constructor(
    readonly header: TideHeader,
    readonly readBody: () => Promise<unknown>,
  ) {
    super('save_foreign', `The save is of the game "${shownPath(header.game)}", which is not hosted here`);
  }
}

/** A save that was recognised. Whether it is sound shows when it is opened. */
interface Found {
  path: string;
  files: readonly SaveFile[];
  open(): Promise<OpenedSave>;
}

type Opener = Found['open'];

const worldName = typedText(limits.worldNameLength);

function openOwn(
  games: readonly Game[],
  { header, body }: { header: TideHeader; body: unknown },
): OpenedSave {
  const game = games.find(({ id }) => id === header.game);
  if (!game) throw new UnknownGameError(header, async () => body);
  refuseTooNew(game, header.gameVersion);
  const state = openState(game, header.gameVersion, body);
  const name = worldName.safeParse(header.name).data;
  const lostName = header.name !== undefined && name === undefined;
  return {
    game,
    state,
    name,
    namedSaves: namedSavesIn(body),
    notes: lostName ? ["The world's name is not a short line of text, so it was dropped."] : [],
  };
}

/** The body of another game's file is left unread, since a room's save may be far larger than any upload. */
async function openTide(games: readonly Game[], bytes: Uint8Array): Promise<OpenedSave> {
  const header = readTideHeader(bytes);
  if (games.some(({ id }) => id === header.game)) return openOwn(games, await readTide(bytes));
  throw new UnknownGameError(header, async () => (await readStoredTide(bytes)).body);
}

/** Runs a reader. Its refusal is kept for later, since another save beside this one may be the one meant. */
function attempt<Read>(read: () => Read | undefined, open: (read: Read) => OpenedSave): Opener | undefined {
  try {
    const result = read();
    return result === undefined ? undefined : async () => open(result);
  } catch (cause) {
    const error = withCode(cause, 'save_invalid', 'The save cannot be read');
    return () => Promise.reject(error);
  }
}

function recogniseForeign(games: readonly Game[], files: readonly SaveFile[], asFolder: boolean) {
  for (const game of games) {
    for (const format of game.formats as readonly SaveFormat<unknown>[]) {
      if ((format.extension === undefined) !== asFolder) continue;
      const opener = attempt(
        () => format.read?.(files),
        ({ world, characters, notes, paused = false }) => {
          const body = {
            world,
            characters: characters.map((each) => ({ ...each, present: false })),
            paused,
          };
          return { game, state: openState(game, versionOf(game), unpackBody(packBody(body))), notes };
        },
      );
      if (opener) return opener;
    }
  }
  return undefined;
}

function recogniseFile(games: readonly Game[], file: SaveFile): Opener | undefined {
  if (looksLikeTide(file.bytes)) return () => openTide(games, file.bytes);
  const json = attempt(
    () => readJsonSave(file.bytes),
    (save) => openOwn(games, save),
  );
  return json ?? recogniseForeign(games, [file], false);
}

/** The saves in one folder: itself if it is one, or else each file that is. */
async function* savesIn(
  games: readonly Game[],
  folder: string,
  files: readonly SaveFile[],
): AsyncGenerator<Found> {
  const byName = ({ path, bytes }: SaveFile) => ({ path: posix.basename(path), bytes });
  const asFolder = () => recogniseForeign(games, files.map(byName), true);
  const isLone = files.length === 1;
  const whole = !isLone && asFolder();
  if (whole) return yield { path: folder, files, open: whole };
  for (const file of files) {
    // A lone save may be named like a file of some folder format, as that of a world called "Crystal" is.
    const open = recogniseFile(games, byName(file)) ?? (isLone && asFolder());
    if (open) yield { path: file.path, files: [file], open };
    // Readers are synchronous, and a server's worlds must tick between them.
    await setImmediate();
  }
}

/** The save nearest to the top, so that a copy kept in a folder below does not get in the way. */
async function findSave(games: readonly Game[], files: readonly SaveFile[]): Promise<Found | undefined> {
  const depthOf = (folder: string) => (folder === '.' ? 0 : folder.split('/').length);
  const folders = new Map<string, SaveFile[]>();
  for (const file of files) {
    const folder = posix.dirname(file.path);
    folders.set(folder, [...(folders.get(folder) ?? []), file]);
  }
  let first: Found | undefined;
  let depth = 0;
  for (const [folder, inside] of [...folders].sort(([a], [b]) => depthOf(a) - depthOf(b))) {
    if (first && depthOf(folder) > depth) break;
    depth = depthOf(folder);
    for await (const save of savesIn(games, folder, inside)) {
      if (first) {
        const paths = listPaths([first.path, save.path]);
        throw new TidekeepError(
          'bad_request',
          `There is more than one save here (${paths}). Open one of them`,
        );
      }
      first = save;
    }
    await setImmediate();
  }
  return first;
}

async function unpack(files: readonly SaveFile[]): Promise<readonly SaveFile[]> {
  if (files.reduce((sum, { bytes }) => sum + bytes.length, 0) > limits.expandedBytes) {
    throw new TidekeepError(
      'too_large',
      `The save is larger than the limit of ${limits.expandedBytes} bytes`,
    );
  }
  const [first] = files;
  if (!first || files.length > 1) return files.filter(({ path }) => !isLitter(path));
  return looksLikeZip(first.bytes) ? readZip(first.bytes) : files;
}

/** Opens a save of any kind that the games read, which it tells by content. The result has passed the load checks. */
export async function openSave(games: readonly Game[], given: readonly SaveFile[]): Promise<OpenedSave> {
  const files = await unpack(given);
  const save = await findSave(games, files);
  if (!save) throw notASave(games, files);
  const opened = await save.open().catch((error) => {
    const [file, ...more] = save.files;
    // The reader of a folder knows which of its files belong to the save, and so which of them to blame.
    throw (file && more.length === 0 && mergeConflictIn(file)) || error;
  });
  const others = files.filter((file) => !save.files.includes(file)).map(({ path }) => path);
  if (others.length === 0) return opened;
  return { ...opened, notes: [...opened.notes, `Ignored what is outside the save: ${listPaths(others)}.`] };
}

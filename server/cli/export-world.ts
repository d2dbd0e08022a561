import { writeFile } from 'node:fs/promises';
import { type Game, requireGame } from '../define-game/define-game.ts';
import { loadWorld } from '../define-game/load-world.ts';
import { exportRoomSave, isRoomSave, loadRoomSave, openRoomSave } from '../saved-room/room-save.ts';
import { namedSavesOf } from '../saves/named-saves.ts';
import { saveToPath, type WriteOptions } from '../saves/write-path.ts';
import { reportDamage } from '../storage/damage.ts';
import { requireRevision, requireWorld } from '../storage/history.ts';
import type { Store } from '../storage/store.ts';
import { readTideHeader } from '../storage/tide-file.ts';
import { printNotes } from './printable.ts';

interface ExportOptions extends WriteOptions {
  revision?: number;
}

/** A damaged revision is exported too, for whoever would mend it. */
function headerIfSound(bytes: Uint8Array) {
  try {
    return readTideHeader(bytes);
  } catch {
    return undefined;
  }
}

/** A revision as it is stored, except that a room's loses its clients' tokens. */
async function revisionFile(store: Store, id: string, revision: number): Promise<Uint8Array> {
  const { bytes } = await requireRevision(store, id, revision);
  const header = headerIfSound(bytes);
  return header && isRoomSave(header) ? exportRoomSave(await openRoomSave(header.game, bytes)) : bytes;
}

export async function exportWorld(
  store: Store,
  games: readonly Game[],
  id: string,
  out: string,
  options: ExportOptions,
): Promise<void> {
  async function write(file: () => Promise<Uint8Array>) {
    if (!/\.tide$/i.test(out)) throw new Error('This is exported as it is stored, so name a .tide file');
    await writeFile(out, await file(), { flag: options.force ? 'w' : 'wx' });
  }
  const { revision } = options;
  if (revision !== undefined) {
    await requireWorld(store, id).catch(reportDamage(({ message }) => printNotes([message])));
    return write(() => revisionFile(store, id, revision));
  }
  const stored = await requireWorld(store, id);
  const { record, head, position } = stored;
  if (isRoomSave(record)) return write(async () => exportRoomSave((await loadRoomSave(store, stored)).save));
  const unknownAtRest = position === head.position && games.every((game) => game.id !== record.game);
  if (unknownAtRest) return write(() => revisionFile(store, id, head.revision));
  const game = requireGame(games, record.game);
  const { state } = (await loadWorld(store, game, stored)).simulation;
  const namedSaves = await namedSavesOf(store, id);
  printNotes(await saveToPath({ game, state, name: record.name, namedSaves }, out, options));
}

// Opens the files that `Uploads` sends it, one at a time.
import { parentPort, workerData } from 'node:worker_threads';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { draftImport } from '../accounts/worlds.ts';
import { requireGame } from '../define-game/define-game.ts';
import { gamesIn } from '../define-game/game-modules.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import type { ThreadReply, ThreadSetup } from './uploads.ts';

const { modules, gameIds } = workerData as ThreadSetup;
const exported = (await Promise.all(modules.map(gamesIn))).flat();
const games = gameIds.map((id) => requireGame(exported, id));

async function open(file: SaveFile): Promise<ThreadReply> {
  try {
    return { draft: await draftImport(games, [file]) };
  } catch (error) {
    if (error instanceof TidekeepError) return { refusal: { code: error.code, message: error.message } };
    throw error;
  }
}

parentPort?.on('message', async (file: SaveFile) => parentPort?.postMessage(await open(file)));

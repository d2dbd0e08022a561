// The child process that opens uploads, one at a time.
import { Worker } from 'node:worker_threads';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { draftImport } from '../accounts/worlds.ts';
import { requireGame } from '../define-game/define-game.ts';
import { gamesIn } from '../define-game/game-modules.ts';
import { notAllowed } from '../define-game/secrets.ts';
import { UnknownGameError } from '../saves/open-save.ts';
import type { UploadJob, UploadReply } from './upload-opener.ts';

// A server that is killed cannot end this process, and a reader that hangs would keep it from noticing.
const endWithParent = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 500)`;
new Worker(endWithParent, { eval: true, execArgv: [] }).unref();

async function draft({ modules, gameIds, closedIds, file }: UploadJob) {
  const exported = (await Promise.all(modules.map(gamesIn))).flat();
  const games = gameIds.map((id) => requireGame(exported, id));
  return draftImport(games, [file]).catch((error) => {
    const isClosed = error instanceof UnknownGameError && closedIds.includes(error.header.game);
    throw isClosed ? notAllowed(requireGame(exported, error.header.game), 'import') : error;
  });
}

async function open(job: UploadJob): Promise<UploadReply> {
  try {
    return { draft: await draft(job) };
  } catch (error) {
    if (error instanceof TidekeepError) return { refusal: { code: error.code, message: error.message } };
    return { fault: String((error as Error)?.stack ?? error) };
  }
}

process.on('message', async (job: UploadJob) => process.send?.(await open(job)));

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { draftImport, type ImportDraft } from '../accounts/worlds.ts';
import type { Game } from '../define-game/define-game.ts';
import { Holdings, type Spender } from '../define-game/quotas.ts';
import type { SaveFile } from '../define-game/save-format.ts';

export interface ThreadSetup {
  modules: string[];
  gameIds: string[];
}

export type ThreadReply = { draft: ImportDraft } | { refusal: { code: ErrorCode; message: string } };

const IDLE_MS = 10_000;

/**
 * Takes uploads and opens them one at a time. A file within every limit can still take a second to read, so that
 * is done in a thread, given modules from which the thread can import the games.
 */
export class Uploads {
  readonly #byAddress = new Holdings();
  #count = 0;
  #turn: Promise<unknown> = Promise.resolve();
  #thread: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly games: readonly Game[],
    private readonly modules: readonly (string | URL)[] | undefined,
  ) {}

  /** `receive` is called only if there is room for its bytes. */
  async open({ address, unlimited }: Spender, receive: () => Promise<SaveFile>): Promise<ImportDraft> {
    const isBusy =
      this.#count >= limits.uploadsPerProcess || this.#byAddress.of(address) >= limits.uploadsPerAddress;
    if (isBusy && !unlimited)
      throw new TidekeepError('rate_limited', 'Too many imports are under way. Try again in a minute');
    const release = this.#byAddress.take(address);
    this.#count++;
    try {
      const file = await receive();
      const { modules } = this;
      const opened = this.#turn.then(() =>
        modules ? this.#openInThread(modules, file) : draftImport(this.games, [file]),
      );
      this.#turn = opened.catch(() => {});
      return await opened;
    } finally {
      this.#count--;
      release();
    }
  }

  async #openInThread(modules: readonly (string | URL)[], file: SaveFile): Promise<ImportDraft> {
    clearTimeout(this.#idle);
    this.#thread ??= this.#startThread({
      modules: modules.map(String),
      gameIds: this.games.map(({ id }) => id),
    });
    this.#thread.postMessage(file);
    const signal = AbortSignal.timeout(limits.uploadOpeningMs);
    const [reply] = (await once(this.#thread, 'message', { signal }).catch((error) => {
      this.#endThread();
      if (!signal.aborted && error.code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new TidekeepError(
        'too_large',
        `The save takes too much ${signal.aborted ? 'time' : 'memory'} to open`,
      );
    })) as [ThreadReply];
    this.#idle = setTimeout(() => this.#endThread(), IDLE_MS).unref();
    if ('draft' in reply) return reply.draft;
    throw new TidekeepError(reply.refusal.code, reply.refusal.message);
  }

  #startThread(workerData: ThreadSetup): Worker {
    const resourceLimits = { maxOldGenerationSizeMb: limits.uploadHeapMb };
    const thread = new Worker(new URL('./upload-thread.js', import.meta.url), { workerData, resourceLimits });
    // With no listener, an error between two uploads would end the process.
    thread.on('error', () => this.#thread === thread && this.#endThread());
    thread.unref();
    return thread;
  }

  #endThread(): void {
    void this.#thread?.terminate();
    this.#thread = undefined;
  }
}

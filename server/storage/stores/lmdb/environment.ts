import { join } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { TICK_MS } from '../../../../shared/protocol/time.ts';
import { Draft, type Grip } from './draft.ts';
import { fullError, storeError } from './errors.ts';
import { DATABASE_FILE } from './folder.ts';
import { Headroom } from './headroom.ts';
import { SharedLog } from './shared-log.ts';
import { settleStragglers } from './worlds.ts';

/** Only a stuck disk, or a tool that was frozen in the middle of a write, takes this long. */
const TIMEOUT_MS = 10_000;
/** How long a write that is in no hurry waits for the next tick's, whose pages and syncs it then shares. */
const PATIENCE_MS = 1.5 * TICK_MS;

export interface WriteTraits {
  /** It can wait for the next tick's write. */
  patient?: boolean;
  /** It adds little or nothing, so a full disk does not refuse it. */
  light?: boolean;
}

interface Request extends WriteTraits {
  plan: (draft: Draft) => unknown;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

/**
 * The open database. Writes are planned on a draft and stored on condition that no other process wrote
 * meanwhile. So LMDB's lock is held only by its own thread, and never while JavaScript runs or waits.
 */
export class Environment {
  readonly headroom: Headroom;
  readonly #root: RootDatabase<Buffer>;
  readonly #data: Database<Buffer>;
  readonly #log: SharedLog;
  readonly #grips = new Map<string, Grip>();
  #waiting: Request[] = [];
  #writing?: Promise<void>;
  #isDue = false;
  #patience?: NodeJS.Timeout;
  #lastTickAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly folder: string) {
    const file = join(folder, DATABASE_FILE);
    const options = {
      encoding: 'binary',
      useVersions: true,
      // A write is then on disk before it resolves, and before any reader can see it.
      overlappingSync: false,
      eventTurnBatching: false,
      // Pages that lie together are rarely wanted together.
      noReadAhead: true,
    } as const;
    this.#root = open(file, options);
    this.#data = this.#root.openDB({ name: 'worlds', encoding: 'binary', useVersions: false });
    this.headroom = new Headroom(file, this.#root, this.#data);
    try {
      this.#log = new SharedLog(this.#root);
    } catch (cause) {
      // LMDB tells its readers apart by process id.
      const isTwin = new RegExp(`^ *${process.pid} `, 'm').test(this.#root.readerList());
      void this.#root.close();
      if (!isTwin) throw cause;
      throw new Error(
        "a process in another container has it open under our process id. Run tools in the server's container",
      );
    }
  }

  /** Looks at the newest stored state. */
  read<T>(look: (draft: Draft) => T): T {
    try {
      return look(this.#draft());
    } finally {
      // While any process holds a snapshot, no page freed since is used again.
      this.#root.resetReadTxn();
    }
  }

  /** `plan` may run more than once, and must not throw once it has changed the draft. */
  write<T>(plan: (draft: Draft) => T, traits: WriteTraits = {}): Promise<T> {
    let timeout: NodeJS.Timeout;
    return new Promise<T>((resolve, reject) => {
      const request = { plan, resolve, reject, ...traits } as Request;
      this.#waiting.push(request);
      timeout = setTimeout(() => {
        this.#waiting = this.#waiting.filter((other) => other !== request);
        reject(new TidekeepError('store_unavailable', `The store in ${this.folder} does not answer`));
      }, TIMEOUT_MS);
      if (traits.patient && performance.now() - this.#lastTickAt < PATIENCE_MS) {
        this.#patience ??= setTimeout(() => this.#writeSoon(), PATIENCE_MS);
      } else this.#writeSoon();
    }).finally(() => clearTimeout(timeout));
  }

  async close(): Promise<void> {
    this.#writeSoon();
    await this.#writing;
    await this.#root.close();
  }

  #draft(): Draft {
    if (this.#log.catchUp()) this.#grips.clear();
    return new Draft(this.#data, this.#log, this.#grips);
  }

  #writeSoon(): void {
    this.#isDue = true;
    this.#writing ??= Promise.resolve().then(async () => {
      while (this.#isDue) {
        this.#isDue = false;
        clearTimeout(this.#patience);
        this.#patience = undefined;
        await this.#writeTogether(this.#waiting.splice(0));
      }
      this.#writing = undefined;
    });
  }

  #planAgain(requests: Request[]): void {
    this.#waiting = requests.concat(this.#waiting);
    this.#isDue = true;
  }

  async #writeTogether(requests: Request[]): Promise<void> {
    if (requests.length === 0) return;
    try {
      const draft = this.#draft();
      settleStragglers(draft);
      const answers = requests.map(({ plan, resolve, reject }) => {
        try {
          const result = plan(draft);
          return () => resolve(result);
        } catch (error) {
          return () => reject(error);
        }
      });
      if (draft.entries.length > 0) this.#lastTickAt = performance.now();
      const fits = draft.isEmpty || this.headroom.provide(draft.sizeBytes);
      if (!fits && requests.some(({ light }) => !light)) {
        for (const { light, reject } of requests) if (!light) reject(fullError(this.folder));
        this.#planAgain(requests.filter(({ light }) => light));
      } else if (draft.isEmpty || (await draft.write())) {
        for (const answer of answers) answer();
      } else this.#planAgain(requests);
    } catch (error) {
      // The driver gives the reason for a failed commit in a second promise.
      const cause = await (error as { commitError?: Promise<never> }).commitError?.catch((reason) => reason);
      // Free pages can be too scattered for a long value, and LMDB calls the short write an I/O error.
      const isFull = cause && this.headroom.isAtCeiling;
      for (const { reject } of requests)
        reject(isFull ? fullError(this.folder) : storeError(this.folder, cause ?? error));
    }
  }
}

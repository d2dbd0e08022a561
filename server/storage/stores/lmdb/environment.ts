import { type Database, open, type RootDatabase } from 'lmdb';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import { TICK_MS } from '../../../../shared/protocol/time.ts';
import { type DatabaseFile, lostDatabase } from './database-file.ts';
import { fullError, readOnlyError, storeError } from './errors.ts';
import { Headroom } from './headroom.ts';
import { cleanLog } from './journals.ts';
import { SharedLog } from './shared-log.ts';
import { type CommitState, Transaction } from './transaction.ts';

const WORLDS = 'worlds';
/** Only a stuck disk, or a tool that was frozen in the middle of a write, takes this long. */
const TIMEOUT_MS = 10_000;
/** How long a write that is in no hurry waits for the next tick's, whose pages and syncs it then shares. */
const DEFER_MS = 1.5 * TICK_MS;

export interface WriteOptions {
  /** It can wait for the next tick's write. */
  deferrable?: boolean;
  /** It adds little or nothing, so on a full disk it may use the space that is kept in reserve. */
  usesReserve?: boolean;
}

interface Request extends WriteOptions {
  plan: (txn: Transaction) => unknown;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

/**
 * The open database. Writes are planned in memory and stored on condition that no other process wrote
 * meanwhile. So LMDB's lock is held only by its own thread, and never while JavaScript runs or waits.
 */
export class Environment {
  readonly headroom: Headroom;
  /** If the last write of a commit fails, LMDB refuses everything until it is opened again. */
  hasPanicked = false;
  readonly #root: RootDatabase<Buffer>;
  readonly #data: Database<Buffer>;
  readonly #log: SharedLog;
  readonly #commitStates = new Map<string, CommitState>();
  #waiting: Request[] = [];
  #writing?: Promise<void>;
  #isDue = false;
  #deferral?: NodeJS.Timeout;
  #lastTickAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly folder: string,
    private readonly file: DatabaseFile,
    private readonly isReadOnly: boolean,
  ) {
    file.requireUnharmed();
    const options = {
      readOnly: isReadOnly,
      encoding: 'binary',
      useVersions: true,
      // A write is then on disk before it resolves, and before any reader can see it.
      overlappingSync: false,
      eventTurnBatching: false,
      // Pages that lie together are rarely wanted together.
      noReadAhead: true,
    } as const;
    this.#root = open(file.path, options);
    this.#log = new SharedLog(this.#root);
    try {
      const isNew = !this.#hasLog();
      // A first start that was killed may have made the table of worlds, but nothing else.
      if (
        isNew &&
        Array.from(this.#root.getKeys({ limit: 2 })).some((key) => key !== WORLDS) &&
        !this.#log.exists
      )
        throw lostDatabase(file.path, "is overwritten, or is another program's");
      if (isNew && isReadOnly) throw new TidekeepError('not_found', `There is no store in ${folder}`);
      this.#data = this.#root.openDB({ name: WORLDS, encoding: 'binary', useVersions: false });
      if (isNew) this.#log.create();
      this.headroom = new Headroom(file.path, this.#root, this.#data);
      if (isReadOnly) this.#log.catchUp();
    } catch (cause) {
      void this.#root.close();
      throw cause;
    }
  }

  /** Looks at the newest stored state. */
  read<T>(look: (txn: Transaction) => T): T {
    try {
      const lastRecord = this.#log.lastRecord;
      const result = look(this.#begin());
      if (this.isReadOnly) this.#requireUnchangedSince(lastRecord);
      return result;
    } finally {
      // While any process holds a snapshot, no page freed since is used again.
      this.#root.resetReadTxn();
    }
  }

  /** `plan` may run more than once, and must not throw once it has changed the transaction. */
  write<T>(plan: (txn: Transaction) => T, options: WriteOptions = {}): Promise<T> {
    if (this.isReadOnly) throw readOnlyError(this.folder);
    let timeout: NodeJS.Timeout;
    return new Promise<T>((resolve, reject) => {
      const request = { plan, resolve, reject, ...options } as Request;
      this.#waiting.push(request);
      timeout = setTimeout(() => {
        this.#waiting = this.#waiting.filter((other) => other !== request);
        reject(new TidekeepError('store_unavailable', `The store in ${this.folder} does not answer`));
      }, TIMEOUT_MS);
      if (options.deferrable && performance.now() - this.#lastTickAt < DEFER_MS) {
        this.#deferral ??= setTimeout(() => this.#writeSoon(), DEFER_MS);
      } else this.#writeSoon();
    }).finally(() => clearTimeout(timeout));
  }

  async close(): Promise<void> {
    this.#writeSoon();
    await this.#writing;
    await this.#root.close();
  }

  /** The first read, which fails if another reader has our process id: LMDB tells readers apart by that. */
  #hasLog(): boolean {
    try {
      return this.#log.exists;
    } catch (cause) {
      if (!new RegExp(`^ *${process.pid} `, 'm').test(this.#root.readerList())) throw cause;
      throw new Error(
        "a process in another container has it open under our process id. Run tools in the server's container",
      );
    }
  }

  /** A reader that cannot write LMDB's lock file cannot keep a writer from reusing the pages that it reads. */
  #requireUnchangedSince(lastRecord: number): void {
    this.#log.catchUp();
    if (this.#log.lastRecord !== lastRecord)
      throw new Error(
        'it is read-only here, while a server writes it elsewhere. Run tools where the server runs',
      );
  }

  #begin(): Transaction {
    this.file.requireUnharmed();
    try {
      if (this.#log.catchUp()) this.#commitStates.clear();
    } catch (error) {
      // The driver gives this error the number of another.
      this.hasPanicked ||= messageOf(error).includes('MDB_PANIC');
      throw error;
    }
    return new Transaction(this.#data, this.#log, this.#commitStates);
  }

  #writeSoon(): void {
    this.#isDue = true;
    this.#writing ??= Promise.resolve().then(async () => {
      while (this.#isDue) {
        this.#isDue = false;
        clearTimeout(this.#deferral);
        this.#deferral = undefined;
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
      const txn = this.#begin();
      cleanLog(txn);
      const answers = requests.map(({ plan, resolve, reject }) => {
        try {
          const result = plan(txn);
          return () => resolve(result);
        } catch (error) {
          return () => reject(error);
        }
      });
      if (txn.entries.length > 0) this.#lastTickAt = performance.now();
      const fits = txn.isEmpty || this.headroom.provide(txn.sizeBytes);
      if (!fits && requests.some(({ usesReserve }) => !usesReserve)) {
        for (const { usesReserve, reject } of requests) if (!usesReserve) reject(fullError(this.folder));
        this.#planAgain(requests.filter(({ usesReserve }) => usesReserve));
      } else if (txn.isEmpty || (await txn.write())) {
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

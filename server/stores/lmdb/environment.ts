import { statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { TICK_MS } from '../../../shared/protocol/time.ts';
import type { Usage } from '../../persistence/store.ts';
import { Draft, type Grip } from './draft.ts';
import { storeError } from './folder.ts';
import { SharedLog } from './shared-log.ts';
import { settleStragglers } from './worlds.ts';

/** Only a stuck disk, or a tool that was frozen in the middle of a write, takes this long. */
const TIMEOUT_MS = 10_000;
/** How long a write that is in no hurry waits for the next tick's, whose pages and syncs it then shares. */
const PATIENCE_MS = 1.5 * TICK_MS;

interface Request {
  plan: (draft: Draft) => unknown;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

interface PageCounts {
  pageSize: number;
  treeBranchPageCount: number;
  treeLeafPageCount: number;
  overflowPages: number;
}

/**
 * The open database. Writes are planned on a draft and stored on condition that no other process wrote
 * meanwhile. So LMDB's lock is held only by its own thread, and never while JavaScript runs or waits.
 */
export class Environment {
  private readonly file: string;
  private readonly root: RootDatabase<Buffer>;
  private readonly data: Database<Buffer>;
  private readonly log: SharedLog;
  private readonly grips = new Map<string, Grip>();
  private waiting: Request[] = [];
  private writing?: Promise<void>;
  private isDue = false;
  private patience?: NodeJS.Timeout;
  private lastTickAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly folder: string) {
    this.file = join(folder, 'worlds.mdb');
    this.root = open({
      path: this.file,
      encoding: 'binary',
      useVersions: true,
      // A write is then on disk before it resolves, and before any reader can see it.
      overlappingSync: false,
      eventTurnBatching: false,
    });
    this.data = this.root.openDB({ name: 'worlds', encoding: 'binary', useVersions: false });
    this.log = new SharedLog(this.root);
  }

  /** The newest stored state. It is good until the caller next awaits. */
  draft(): Draft {
    if (this.log.catchUp()) this.grips.clear();
    return new Draft(this.data, this.log, this.grips);
  }

  /** `plan` may run more than once, and must not throw once it has changed the draft. */
  write<T>(plan: (draft: Draft) => T, patient = false): Promise<T> {
    let timeout: NodeJS.Timeout;
    return new Promise<T>((resolve, reject) => {
      const request = { plan, resolve, reject } as Request;
      this.waiting.push(request);
      timeout = setTimeout(() => {
        this.waiting = this.waiting.filter((other) => other !== request);
        reject(new TidekeepError('store_unavailable', `The store in ${this.folder} does not answer`));
      }, TIMEOUT_MS);
      if (patient && performance.now() - this.lastTickAt < PATIENCE_MS) {
        this.patience ??= setTimeout(() => this.writeSoon(), PATIENCE_MS);
      } else this.writeSoon();
    }).finally(() => clearTimeout(timeout));
  }

  usage(): Usage {
    let usedBytes = 0;
    for (const database of [this.root, this.data]) {
      const pages = database.getStats() as PageCounts;
      usedBytes +=
        pages.pageSize * (pages.treeBranchPageCount + pages.treeLeafPageCount + pages.overflowPages);
    }
    const disk = statfsSync(this.folder);
    // The file never shrinks, but its free pages are used again.
    return { usedBytes, freeBytes: disk.bavail * disk.bsize + statSync(this.file).size - usedBytes };
  }

  async close(): Promise<void> {
    this.writeSoon();
    await this.writing;
    await this.root.close();
  }

  private writeSoon(): void {
    this.isDue = true;
    this.writing ??= Promise.resolve().then(async () => {
      while (this.isDue) {
        this.isDue = false;
        clearTimeout(this.patience);
        this.patience = undefined;
        await this.writeTogether(this.waiting.splice(0));
      }
      this.writing = undefined;
    });
  }

  private async writeTogether(requests: Request[]): Promise<void> {
    try {
      const draft = this.draft();
      settleStragglers(draft);
      const answers = requests.map(({ plan, resolve, reject }) => {
        try {
          const result = plan(draft);
          return () => resolve(result);
        } catch (error) {
          return () => reject(error);
        }
      });
      if (draft.entries.length > 0) this.lastTickAt = performance.now();
      if (draft.isEmpty || (await draft.write())) {
        for (const answer of answers) answer();
      } else {
        this.waiting = requests.concat(this.waiting);
        this.isDue = true;
      }
    } catch (error) {
      // The driver gives the reason for a failed commit in a second promise.
      const cause = await (error as { commitError?: Promise<never> }).commitError?.catch((reason) => reason);
      for (const { reject } of requests) reject(storeError(this.folder, cause ?? error));
    }
  }
}

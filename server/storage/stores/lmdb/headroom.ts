import { closeSync, openSync, statfsSync, statSync, writeSync } from 'node:fs';
import type { Database, RootDatabase } from 'lmdb';
import type { Usage } from '../../store.ts';
import { isDiskFull } from './errors.ts';
import { PAGE_BYTES } from './folder.ts';

/** Left for leases, deletes and pruning, which need fresh pages too. */
const RESERVE_BYTES = 1024 * 1024;
const STEP_BYTES = 1024 * 1024;
const BLANK_PAGE = Buffer.alloc(PAGE_BYTES);

interface Stats {
  pageSize: number;
  lastPageNumber: number;
  treeBranchPageCount: number;
  treeLeafPageCount: number;
  overflowPages: number;
}

/**
 * Keeps the file longer than LMDB has used, so that a full disk is met here and not in the middle of a commit.
 * LMDB ignores what lies past its last page, and an append cannot overwrite another process's write.
 */
export class Headroom {
  /** The disk had no room when the file last needed to grow. */
  isAtCeiling = false;
  /** What can be written before the file has to be looked at again. */
  #spareBytes = 0;

  constructor(
    private readonly file: string,
    private readonly root: RootDatabase,
    private readonly data: Database,
  ) {}

  /** False when a write of this size would eat into the reserve. */
  provide(bytes: number): boolean {
    this.#spareBytes -= bytes;
    if (this.#spareBytes >= 0) return true;
    // A reader that was killed would keep every page since from being used again.
    this.root.readerCheck();
    const { lastPageNumber, pageSize } = this.root.getStats() as Stats;
    try {
      this.#growTo((lastPageNumber + 1) * pageSize + bytes + RESERVE_BYTES + STEP_BYTES);
      this.#spareBytes = STEP_BYTES;
      this.isAtCeiling = false;
      return true;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.isAtCeiling = true;
      return statSync(this.file).size - this.#usedBytes() >= bytes + RESERVE_BYTES;
    }
  }

  usage(): Usage {
    const usedBytes = this.#usedBytes();
    const disk = statfsSync(this.file);
    // The file never shrinks, but its free pages are used again.
    const roomBytes = disk.bavail * disk.bsize + statSync(this.file).size;
    return { usedBytes, freeBytes: Math.max(0, roomBytes - usedBytes - RESERVE_BYTES) };
  }

  #usedBytes(): number {
    return [this.root, this.data]
      .map((database) => database.getStats() as Stats)
      .reduce(
        (sum, it) => sum + it.pageSize * (it.treeBranchPageCount + it.treeLeafPageCount + it.overflowPages),
        0,
      );
  }

  #growTo(wantedBytes: number): void {
    let { size } = statSync(this.file);
    if (size >= wantedBytes) return;
    const descriptor = openSync(this.file, 'a');
    try {
      while (size < wantedBytes) size += writeSync(descriptor, BLANK_PAGE);
    } finally {
      closeSync(descriptor);
    }
  }
}

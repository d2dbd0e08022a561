import type { RootDatabase } from 'lmdb';
import type { JournalChunk } from '../../store.ts';
import { type Entry, encodeEntries, visitEntries } from './entries.ts';
import { PAGE_BYTES } from './folder.ts';

/** 75 s of ticks: a world in play has trimmed its journal by then, so its chunks are written only once. */
const KEPT_RECORDS = 1500;
const DROPPED_AT_ONCE = 100;
/** Holds the first record's number, with the last one's as its version. It sorts beside the last record. */
const RANGE_KEY = 'range';

/** LMDB keeps a value in its leaf if it is under half a page. */
const OWN_PAGE_BYTES = PAGE_BYTES / 2 + 64;
const SMALL_RECORD_BYTES = 160;
const NO_SLOT = 0;

/**
 * A record is either small or padded until it gets a page of its own. Those in between fill a leaf every few
 * ticks, and its splits deepen the tree and part the range from the last record: two more pages in each write.
 */
function encodeRecord(entries: readonly Entry[]): Buffer {
  const bytes = encodeEntries(entries, 1);
  if (bytes.length <= SMALL_RECORD_BYTES || bytes.length >= OWN_PAGE_BYTES) return bytes;
  const padding = { slot: NO_SLOT, to: 0, bytes: Buffer.alloc(OWN_PAGE_BYTES - bytes.length) };
  return Buffer.concat([bytes, encodeEntries([padding])]);
}

/** What the log holds of one world. */
interface Trail {
  position: number;
  lastRecord: number;
  chunks: { record: number; to: number; start: number; end: number }[];
}

/** A world that has entries in records which are about to go. */
export interface Straggler {
  slot: number;
  /** The journal up to here goes with them. */
  losesTo: number;
  /** No later record tells its position. */
  losesPosition: boolean;
}

/**
 * One numbered record per write, with the journal entries of every world in it. LMDB rewrites each page that
 * it touches, so a key per world would cost a page per world and tick. A record's first byte says whether
 * that write changed a fence. Each process indexes the records in memory as they appear.
 */
export class SharedLog {
  #first = 1;
  #last = 0;
  readonly #trails = new Map<number, Trail>();

  constructor(private readonly root: RootDatabase<Buffer>) {
    if (root.doesExist(RANGE_KEY)) return;
    root.transactionSync(() => {
      if (!root.doesExist(RANGE_KEY)) root.putSync(RANGE_KEY, Buffer.from('1'), 0);
    });
  }

  /** Moves to the newest state that any process has stored. True if a fence may have changed. */
  catchUp(): boolean {
    this.root.resetReadTxn();
    const range = this.root.getEntry(RANGE_KEY) as { value: Buffer; version: number };
    const first = Number(range.value.toString());
    let fencesChanged = first !== this.#first;
    if (fencesChanged) this.#forgetBefore(first);
    while (this.#last < range.version) {
      const bytes = this.#read(this.#last + 1);
      fencesChanged ||= bytes[0] === 1;
      this.#index(++this.#last, bytes);
    }
    return fencesChanged;
  }

  positionOf(slot: number): number {
    return this.#trails.get(slot)?.position ?? 0;
  }

  chunksOf(slot: number, after: number): JournalChunk[] {
    return (this.#trails.get(slot)?.chunks ?? [])
      .filter(({ to }) => to > after)
      .map(({ record, to, start, end }) => ({
        to,
        bytes: Buffer.from(this.#read(record).subarray(start, end)),
      }));
  }

  /** Those whose journals the next `append` must move elsewhere. */
  stragglers(): Straggler[] {
    const first = this.#nextFirst();
    if (first === this.#first) return [];
    return Array.from(this.#trails, ([slot, { chunks, lastRecord }]) => ({
      slot,
      losesTo: chunks.findLast(({ record }) => record < first)?.to ?? 0,
      losesPosition: lastRecord < first,
    }));
  }

  /** Writes a record and, atomically, whatever `alongside` does. False if another process wrote first. */
  append(entries: readonly Entry[], fencesChanged: boolean, alongside: () => void): Promise<boolean> {
    const { root } = this;
    const last = this.#last;
    const first = this.#nextFirst();
    const bytes = encodeRecord(entries);
    bytes[0] = Number(fencesChanged);
    return root.ifVersion(RANGE_KEY, last, () => {
      for (let record = this.#first; record < first; record++) root.remove(record);
      root.put(last + 1, bytes);
      root.put(RANGE_KEY, Buffer.from(`${first}`), last + 1);
      alongside();
    });
  }

  #nextFirst(): number {
    return this.#last - this.#first >= KEPT_RECORDS + DROPPED_AT_ONCE
      ? this.#first + DROPPED_AT_ONCE
      : this.#first;
  }

  /** Valid until the next read. */
  #read(record: number): Buffer {
    const bytes = this.root.getBinaryFast(record);
    if (!bytes) throw new Error(`record ${record} of its log is missing`);
    return bytes;
  }

  #index(record: number, bytes: Buffer): void {
    visitEntries(bytes, 1, (slot, to, start, end) => {
      if (slot === NO_SLOT) return;
      let trail = this.#trails.get(slot);
      if (!trail) {
        trail = { position: to, lastRecord: record, chunks: [] };
        this.#trails.set(slot, trail);
      }
      trail.position = to;
      trail.lastRecord = record;
      if (end > start) trail.chunks.push({ record, to, start, end });
    });
  }

  #forgetBefore(first: number): void {
    this.#first = first;
    this.#last = Math.max(this.#last, first - 1);
    for (const [slot, trail] of this.#trails) {
      if (trail.lastRecord < first) this.#trails.delete(slot);
      else trail.chunks = trail.chunks.filter(({ record }) => record >= first);
    }
  }
}

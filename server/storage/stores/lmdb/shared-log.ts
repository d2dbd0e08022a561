import type { RootDatabase } from 'lmdb';
import type { JournalChunk } from '../../store.ts';
import { PAGE_BYTES } from './folder.ts';
import { type EntryHeader, encodeEntries, type LogEntry, NO_SLOT, readHeaders } from './log-entries.ts';

const MIB = 1024 * 1024;
/** A log below both is left alone. That is 75 s of ticks, by when a world in play has trimmed its journal. */
const KEPT = { records: 1500, bytes: 16 * MIB };
/** How much is appended between two cleanings. */
const CLEANING_STEP = { records: 100, bytes: 4 * MIB };
/** The most that one cleaning drops, and copies out. Both exceed a step, so that cleaning catches up. */
const MOST_CLEANED = { records: 500, bytes: 8 * MIB };
/** Chunks are copied out of the log only once it is this many times the size of those that are still needed... */
const MOST_WASTE = 3;
/** ...or has this many records, all of which a process reads when it opens the store. */
const MOST_RECORDS = 10_000;
/** Small chunks that are copied out take later ones along, up to this size, so that a world has few segments. */
const SEGMENT_BYTES = 64 * 1024;

/** Holds the first record's number, with the last one's as its version. It sorts beside the last record. */
const RANGE_KEY = 'range';

/** LMDB keeps a value in its leaf if it is under half a page. */
const OWN_PAGE_BYTES = PAGE_BYTES / 2 + 64;
const SMALL_RECORD_BYTES = 160;

/**
 * A record is either small or padded until it gets a page of its own. Those in between fill a leaf every few
 * ticks, and its splits deepen the tree and part the range from the last record: two more pages in each write.
 */
function encodeRecord(entries: readonly LogEntry[]): Buffer {
  const bytes = encodeEntries(entries, 1);
  if (bytes.length <= SMALL_RECORD_BYTES || bytes.length >= OWN_PAGE_BYTES) return bytes;
  const padding = { slot: NO_SLOT, to: 0, bytes: Buffer.alloc(OWN_PAGE_BYTES - bytes.length) };
  return Buffer.concat([bytes, encodeEntries([padding])]);
}

interface IndexedRecord {
  number: number;
  bytes: number;
  /** Of chunks that no world is known to have trimmed or copied out. */
  neededBytes: number;
}

interface IndexedChunk extends Omit<EntryHeader, 'slot'> {
  record: IndexedRecord;
}

/** What the log holds of one world. */
interface IndexedJournal {
  position: number;
  lastRecord: number;
  /** Its first position after the last damaged record. */
  afterDamage?: number;
  chunks: IndexedChunk[];
}

/**
 * One numbered record per write, with the journal entries of every world in it. LMDB rewrites each page that
 * it touches, so a key per world would cost a page per world and tick. A record's first byte says whether
 * that write changed a fence. Each process indexes the records in memory as they appear.
 */
export class SharedLog {
  /** The last record that could not be read, or 0. */
  damagedRecord = 0;
  #first = 1;
  #last = 0;
  readonly #records: IndexedRecord[] = [];
  readonly #journals = new Map<number, IndexedJournal>();
  #bytes = 0;
  #neededBytes = 0;
  #sinceCleaning = { records: 0, bytes: 0 };

  constructor(private readonly root: RootDatabase<Buffer>) {}

  /** False in a new database, and in one that is not Tidekeep's. */
  get exists(): boolean {
    return this.root.doesExist(RANGE_KEY);
  }

  get lastRecord(): number {
    return this.#last;
  }

  create(): void {
    this.root.transactionSync(() => {
      if (!this.exists) this.root.putSync(RANGE_KEY, Buffer.from('1'), 0);
    });
  }

  /** Moves to the newest state that any process has stored. True if a fence may have changed. */
  catchUp(): boolean {
    this.root.resetReadTxn();
    const range = this.root.getEntry(RANGE_KEY) as { value: Buffer; version: number };
    const first = Number(range.value.toString());
    if (!(first >= 1 && range.version >= this.#last && range.version - first < 100 * MOST_RECORDS))
      throw new Error('the range of its log is damaged');
    let fencesChanged = first !== this.#first;
    if (fencesChanged) this.#forgetBefore(first);
    while (this.#last < range.version) {
      const bytes = this.#read(++this.#last);
      fencesChanged ||= bytes[0] !== 0;
      this.#index(this.#last, bytes);
    }
    return fencesChanged;
  }

  slots(): number[] {
    return [...this.#journals.keys()];
  }

  positionOf(slot: number): number {
    return this.#journals.get(slot)?.position ?? 0;
  }

  positionAfterDamage(slot: number): number | undefined {
    return this.#journals.get(slot)?.afterDamage;
  }

  chunksOf(slot: number, after: number): JournalChunk[] {
    return this.#copy((this.#journals.get(slot)?.chunks ?? []).filter(({ to }) => to > after));
  }

  get isDueForCleaning(): boolean {
    const { records, bytes } = this.#sinceCleaning;
    return (
      (records >= CLEANING_STEP.records || bytes >= CLEANING_STEP.bytes) &&
      (this.#records.length > KEPT.records || this.#bytes > KEPT.bytes)
    );
  }

  /** Tells the index that a world's chunks up to a position will not be read from the log again. */
  discardChunks(slot: number, upTo: number): void {
    this.#discardWhile(this.#journals.get(slot)?.chunks ?? [], ({ to }) => to <= upTo);
  }

  /**
   * The number of the first record to keep. Most chunks are trimmed before their record goes, and so are written
   * only once. A world that trims late or never has its chunks copied out, so that it holds no others' space.
   */
  planCleaning(): number {
    this.#sinceCleaning = { records: 0, bytes: 0 };
    let [first, bytes, copiedBytes] = [this.#first, this.#bytes, 0];
    for (const record of this.#records.slice(0, MOST_CLEANED.records)) {
      const records = this.#last - first + 1;
      if (records <= KEPT.records && bytes <= KEPT.bytes) break;
      const isWasteful = bytes > MOST_WASTE * (this.#neededBytes - copiedBytes) || records > MOST_RECORDS;
      if (record.neededBytes > 0 && (!isWasteful || copiedBytes >= MOST_CLEANED.bytes)) break;
      first++;
      bytes -= record.bytes;
      copiedBytes += record.neededBytes;
    }
    return first;
  }

  /** The chunks that a world must store elsewhere if the records before `first` go, and the position they reach. */
  movingOut(slot: number, first: number): { chunks: JournalChunk[]; to: number } | undefined {
    const { chunks, position, lastRecord } = this.#journals.get(slot) as IndexedJournal;
    if ((chunks[0]?.record.number ?? lastRecord) >= first) return undefined;
    let [taken, bytes] = [0, 0];
    for (const { record, start, end } of chunks) {
      bytes += end - start;
      if (record.number >= first && bytes > SEGMENT_BYTES) break;
      taken++;
    }
    const to = taken === chunks.length ? position : (chunks[taken - 1] as IndexedChunk).to;
    return { chunks: this.#copy(chunks.slice(0, taken)), to };
  }

  /**
   * Writes a record, drops those before `first` and, atomically, does whatever `alongside` does. False if another
   * process wrote first.
   */
  append(
    entries: readonly LogEntry[],
    fencesChanged: boolean,
    first: number | undefined,
    alongside: () => void,
  ): Promise<boolean> {
    const { root } = this;
    const last = this.#last;
    const kept = first ?? this.#first;
    const bytes = encodeRecord(entries);
    bytes[0] = Number(fencesChanged);
    return root.ifVersion(RANGE_KEY, last, () => {
      for (let record = this.#first; record < kept; record++) root.remove(record);
      root.put(last + 1, bytes);
      root.put(RANGE_KEY, Buffer.from(`${kept}`), last + 1);
      alongside();
    });
  }

  /** Valid until the next read, and empty if the record is missing. */
  #read(record: number): Buffer {
    return this.root.getBinaryFast(record) ?? Buffer.alloc(0);
  }

  #copy(chunks: IndexedChunk[]): JournalChunk[] {
    return chunks.map(({ record, to, start, end }) => ({
      to,
      bytes: Buffer.from(this.#read(record.number).subarray(start, end)),
    }));
  }

  #index(number: number, bytes: Buffer): void {
    const record = { number, bytes: bytes.length, neededBytes: 0 };
    const headers = readHeaders(bytes, 1);
    if (!headers) {
      this.damagedRecord = number;
      for (const journal of this.#journals.values()) journal.afterDamage = undefined;
    }
    for (const { slot, to, start, end } of headers ?? []) {
      const journal = this.#journals.get(slot) ?? { position: to, lastRecord: number, chunks: [] };
      this.#journals.set(slot, journal);
      journal.position = to;
      journal.lastRecord = number;
      journal.afterDamage ??= to;
      if (end > start) journal.chunks.push({ record, to, start, end });
      record.neededBytes += end - start;
    }
    this.#records.push(record);
    this.#bytes += record.bytes;
    this.#neededBytes += record.neededBytes;
    this.#sinceCleaning.records++;
    this.#sinceCleaning.bytes += record.bytes;
  }

  #discardWhile(chunks: IndexedChunk[], isDiscarded: (chunk: IndexedChunk) => boolean): void {
    const firstKept = chunks.findIndex((chunk) => !isDiscarded(chunk));
    for (const { record, start, end } of chunks.splice(0, firstKept < 0 ? chunks.length : firstKept)) {
      record.neededBytes -= end - start;
      this.#neededBytes -= end - start;
    }
  }

  #forgetBefore(first: number): void {
    for (const [slot, { chunks, lastRecord }] of this.#journals) {
      this.#discardWhile(chunks, ({ record }) => record.number < first);
      if (lastRecord < first) this.#journals.delete(slot);
    }
    for (const { bytes } of this.#records.splice(0, first - this.#first)) this.#bytes -= bytes;
    this.#first = first;
    this.#last = Math.max(this.#last, first - 1);
  }
}

import type { Database } from 'lmdb';
import { PAGE_BYTES } from './folder.ts';
import type { LogEntry } from './log-entries.ts';
import type { SharedLog } from './shared-log.ts';

export type Key = (string | number)[];

/** LMDB copies each page from the root down to a key that changes. */
const PATH_BYTES = 4 * PAGE_BYTES;
/** Many keys in one write share their paths. */
const MOST_PATHS = 64;

/** What a commit needs to know of a world. */
export interface CommitState {
  slot: number;
  fence?: string;
  /** The journal's end when it was last moved out of the shared log. */
  settledTo: number;
}

/** The store at one moment, with the changes that are to be written on top of it. */
export class Transaction {
  readonly entries: LogEntry[] = [];
  fencesChanged = false;
  /** Set when the write is to drop the shared log's records before this one. */
  firstRecord?: number;
  readonly #changes = new Map<string, [Key, Buffer | undefined]>();
  readonly #positions = new Map<number, number>();

  constructor(
    private readonly data: Database<Buffer>,
    readonly log: SharedLog,
    /** By world id. It outlives the transaction, and is emptied whenever a fence changes. */
    readonly commitStates: Map<string, CommitState>,
  ) {}

  get isEmpty(): boolean {
    return this.entries.length === 0 && this.#changes.size === 0;
  }

  /** A guess at the fresh pages that writing it takes. */
  get sizeBytes(): number {
    let size = PATH_BYTES * Math.min(1 + this.#changes.size, MOST_PATHS);
    for (const { bytes } of this.entries) size += bytes?.length ?? 0;
    for (const [, bytes] of this.#changes.values()) size += bytes?.length ?? 0;
    return size;
  }

  /** Valid until the next read. */
  peek(key: Key): Buffer | undefined {
    const change = this.#changes.size > 0 ? this.#changes.get(key.join('/')) : undefined;
    if (change) return change[1];
    // LMDB reuses one long buffer and overrides its `length`, which Node's own functions do not see.
    const bytes = this.data.getBinaryFast(key);
    return bytes?.subarray(0, bytes.length);
  }

  copy(key: Key): Buffer | undefined {
    const bytes = this.peek(key);
    return bytes && Buffer.from(bytes);
  }

  has(key: Key): boolean {
    return this.peek(key) !== undefined;
  }

  /** The keys that begin so, as they will be after this transaction's changes. */
  keysUnder(prefix: Key): Key[] {
    const stored = Array.from(this.data.getKeys({ start: prefix, end: [...prefix, '\x7f'] })) as Key[];
    const keys = stored.filter((key) => !this.#changes.has(key.join('/')));
    for (const [key, bytes] of this.#changes.values()) {
      if (bytes && prefix.every((part, i) => part === key[i])) keys.push(key);
    }
    return keys;
  }

  /** The first keys of a range as it is stored, without this transaction's changes. */
  storedKeys(start: Key, end: Key, limit: number): Key[] {
    return Array.from(this.data.getKeys({ start, end, limit })) as Key[];
  }

  /** The last part of each key that begins so. */
  list(prefix: string[]): string[] {
    return this.keysUnder(prefix).map((key) => key.at(-1) as string);
  }

  /** The highest slot that a stored key or the shared log has, or 0. Numbers sort before text. */
  highestSlot(): number {
    const [key] = this.data.getKeys({ start: [Number.MAX_SAFE_INTEGER], reverse: true, limit: 1 });
    const stored = Number((key as Key | undefined)?.[0] ?? 0);
    return this.log.slots().reduce((highest, slot) => Math.max(highest, slot), stored);
  }

  put(key: Key, value: unknown): void {
    this.putBytes(key, Buffer.from(JSON.stringify(value)));
  }

  putBytes(key: Key, bytes: Buffer): void {
    this.#changes.set(key.join('/'), [key, bytes]);
  }

  remove(key: Key): void {
    this.#changes.set(key.join('/'), [key, undefined]);
  }

  positionOf({ slot, settledTo }: CommitState): number {
    return this.#positions.get(slot) ?? Math.max(settledTo, this.log.positionOf(slot));
  }

  advance(entry: LogEntry): void {
    this.entries.push(entry);
    this.#positions.set(entry.slot, entry.to);
  }

  /** False, with nothing written, if the store has changed since the transaction began. */
  write(): Promise<boolean> {
    return this.log.append(this.entries, this.fencesChanged, this.firstRecord, () => {
      for (const [key, bytes] of this.#changes.values()) {
        if (bytes) this.data.put(key, bytes);
        else this.data.remove(key);
      }
    });
  }
}

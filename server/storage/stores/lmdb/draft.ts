import type { Database } from 'lmdb';
import type { Entry } from './entries.ts';
import { PAGE_BYTES } from './folder.ts';
import type { SharedLog } from './shared-log.ts';

export type Key = (string | number)[];

/** LMDB copies each page from the root down to a key that changes. */
const PATH_BYTES = 4 * PAGE_BYTES;
/** Many keys in one write share their paths. */
const MOST_PATHS = 64;

/** What a commit needs to know of a world. */
export interface Grip {
  slot: number;
  fence?: string;
  /** The journal's end when it was last moved out of the shared log. */
  settledTo: number;
}

/** The store at one moment, with the changes that are to be written on top of it. */
export class Draft {
  readonly entries: Entry[] = [];
  fencesChanged = false;
  readonly #changes = new Map<string, [Key, Buffer | undefined]>();
  readonly #positions = new Map<number, number>();

  constructor(
    private readonly data: Database<Buffer>,
    readonly log: SharedLog,
    /** By world id. It outlives the draft, and is emptied whenever a fence changes. */
    readonly grips: Map<string, Grip>,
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
    return change ? change[1] : this.data.getBinaryFast(key);
  }

  get<T>(key: Key): T | undefined {
    const bytes = this.peek(key);
    return bytes && JSON.parse(bytes.toString('utf8', 0, bytes.length));
  }

  /** The last part of each stored key that begins so. */
  list(prefix: string[]): string[] {
    const keys = this.data.getKeys({ start: prefix, end: [...prefix, '\x7f'] });
    return Array.from(keys, (key) => (key as string[]).at(-1) as string);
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

  positionOf({ slot, settledTo }: Grip): number {
    return this.#positions.get(slot) ?? Math.max(settledTo, this.log.positionOf(slot));
  }

  advance(entry: Entry): void {
    this.entries.push(entry);
    this.#positions.set(entry.slot, entry.to);
  }

  /** False, with nothing written, if the store has changed since the draft began. */
  write(): Promise<boolean> {
    return this.log.append(this.entries, this.fencesChanged, () => {
      for (const [key, bytes] of this.#changes.values()) {
        if (bytes) this.data.put(key, bytes);
        else this.data.remove(key);
      }
    });
  }
}

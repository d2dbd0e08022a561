// LMDB trusts the file that it maps: it takes an empty one for a new database, and dies of a signal on one that
// is cut short or overwritten. So the file is checked with plain reads first. Offsets are those of its mdb.c.
import { closeSync, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { endianness } from 'node:os';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';

const MAGIC = 0xbeefc0de;
const NO_PAGE = 2 ** 64;
const PAGE = { flags: 18, pointerBytes: 20, body: 24, isBranch: 1, isLeaf: 2 };
const META = { magic: 24, pageBytes: 48, freeTree: 48, mainTree: 96, transaction: 152, end: 160 };
const NODE = { flags: 4, keyBytes: 6, key: 8, isOverflow: 1, isTree: 2 };
const TREE_ROOT = 40;
const HAS_THESE_OFFSETS = endianness() === 'LE' && process.arch.endsWith('64');

export const lostDatabase = (file: string, fault: string) =>
  new TidekeepError(
    'store_unavailable',
    `The database ${file} ${fault}. Put the file back, or restore a backup into a new folder`,
  );

const numberAt = (bytes: Buffer, offset: number) => Number(bytes.readBigUInt64LE(offset));

class Pages {
  constructor(
    private readonly file: string,
    private readonly descriptor: number,
  ) {}

  /** The newer of the two pages that say where the trees begin. */
  readMeta(): Buffer {
    const readAt = (offset: number) => {
      const meta = this.#read(offset, META.end);
      if (meta.readUInt32LE(META.magic) !== MAGIC) throw this.#overwritten(offset);
      return meta;
    };
    const first = readAt(0);
    const pageBytes = first.readUInt32LE(META.pageBytes);
    if (pageBytes < META.end) throw this.#overwritten(0);
    const second = readAt(pageBytes);
    if (second.readUInt32LE(META.pageBytes) !== pageBytes) throw this.#overwritten(pageBytes);
    return numberAt(first, META.transaction) >= numberAt(second, META.transaction) ? first : second;
  }

  /** Reads every page that holds keys. Long values have pages of their own, which need only be there. */
  checkTrees(meta: Buffer): void {
    const pageBytes = meta.readUInt32LE(META.pageBytes);
    const { size } = fstatSync(this.descriptor);
    const roots = [META.freeTree, META.mainTree].map((tree) => numberAt(meta, tree + TREE_ROOT));
    // A set is iterated as it grows, and visits no page twice even if damage has made a cycle.
    const numbers = new Set(roots);
    for (const number of numbers) {
      if (number === NO_PAGE) continue;
      const page = this.#read(number * pageBytes, pageBytes);
      let reach: number;
      try {
        reach = followPage(page, number, numbers);
      } catch {
        throw this.#overwritten(number * pageBytes);
      }
      if (reach > size) throw this.#cutShort();
    }
  }

  #read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (!Number.isSafeInteger(offset) || readSync(this.descriptor, bytes, 0, length, offset) < length)
      throw this.#cutShort();
    return bytes;
  }

  #cutShort = () => lostDatabase(this.file, `is cut short, at byte ${fstatSync(this.descriptor).size}`);
  #overwritten = (offset: number) => lostDatabase(this.file, `is overwritten, in the page at byte ${offset}`);
}

/** Adds the pages that this one leads to, and returns how far into the file its values reach. Throws if it is unsound. */
function followPage(page: Buffer, number: number, numbers: Set<number>): number {
  const kind = page.readUInt16LE(PAGE.flags) & (PAGE.isBranch | PAGE.isLeaf);
  const pointersEnd = PAGE.body + page.readUInt16LE(PAGE.pointerBytes);
  if (numberAt(page, 0) !== number || kind === 0) throw new RangeError('not this page');
  let reach = 0;
  for (let pointer = PAGE.body; pointer < pointersEnd; pointer += 2) {
    const node = PAGE.body + page.readUInt16LE(pointer);
    if (node < pointersEnd) throw new RangeError('a node among the pointers');
    if (kind === PAGE.isBranch) {
      numbers.add(page.readUIntLE(node, 6));
      continue;
    }
    const flags = page.readUInt16LE(node + NODE.flags);
    const valueBytes = page.readUInt32LE(node);
    const value = node + NODE.key + page.readUInt16LE(node + NODE.keyBytes);
    if (value === node + NODE.key) throw new RangeError('a node without a key');
    if (flags & NODE.isTree) numbers.add(numberAt(page, value + TREE_ROOT));
    else if (flags & NODE.isOverflow)
      reach = Math.max(reach, numberAt(page, value) * page.length + PAGE.body + valueBytes);
    else if (value + valueBytes > page.length) throw new RangeError('a value past the page');
  }
  return reach;
}

function checkPages(file: string): void {
  const descriptor = openSync(file, 'r');
  const pages = new Pages(file, descriptor);
  try {
    const meta = pages.readMeta();
    try {
      pages.checkTrees(meta);
    } catch (error) {
      // Another process may have written over pages while they were read. It checked the file when it opened it.
      if (pages.readMeta().equals(meta)) throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A database file that was sound when this was made. */
export class DatabaseFile {
  #seen: Stats;
  #loss?: TidekeepError;

  constructor(readonly path: string) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw lostDatabase(path, 'is missing');
    if (stats.size === 0) throw lostDatabase(path, 'is empty');
    if (HAS_THESE_OFFSETS) checkPages(path);
    this.#seen = stats;
  }

  /** Throws from the moment that the file has shrunk or lost its name, since what is written to it then is lost. */
  requireUnharmed(): void {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (stats?.ino === this.#seen.ino && stats.size >= this.#seen.size) this.#seen = stats;
    else this.#loss ??= lostDatabase(this.path, 'was removed, replaced or cut short while it was open');
    if (this.#loss) throw this.#loss;
  }
}

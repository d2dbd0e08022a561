import { OPERATION } from '@colyseus/schema';
import { type Codec, checkType, generate, type Sent, writeRef } from './codec.ts';
import { out } from './patch-writer.ts';
import { type ArrayShape, entriesOfRecord, type MapShape, type PrimitiveShape, wireKeyOf } from './shape.ts';

interface Collection {
  ref: number;
  /** In the order of the game's own data: each item's primitive value or node, or undefined until it is sent. */
  items: unknown[];
}

/** What arrays and maps share: sending one item. */
abstract class CollectionCodec<Node extends Collection> {
  /** Without an `itemCodec`, the items are primitives. */
  constructor(
    protected readonly shape: ArrayShape | MapShape,
    protected readonly itemCodec: Codec | undefined,
  ) {}

  refOf(_sent: Sent, { ref }: Node): number {
    return ref;
  }

  release(sent: Sent, { ref, items }: Node): void {
    if (this.itemCodec) for (const item of items) this.releaseItem(sent, item);
    sent.dropRef(ref);
  }

  /** Sends a new item, a changed primitive, or an object that has become another option of its union. */
  put(sent: Sent, node: Node, at: number, value: unknown): void {
    const old = node.items[at];
    const { itemCodec } = this;
    if (!itemCodec) checkType(this.shape.item as PrimitiveShape, value);
    this.releaseItem(sent, old);
    node.items[at] = itemCodec ? itemCodec.create(sent, value) : (value ?? false);
    const replace = itemCodec ? OPERATION.DELETE_AND_ADD : OPERATION.REPLACE;
    this.writeItem(sent, node, at, old === undefined ? OPERATION.ADD : replace);
  }

  /** Writes what follows an operation and says which item it is on. */
  protected abstract writePlace(node: Node, at: number, code: number): void;

  protected writeItem(sent: Sent, node: Node, at: number, code: number): void {
    out.operation(node.ref, code);
    this.writePlace(node, at, code);
    if (this.itemCodec) writeRef(sent, this.itemCodec, node.items[at]);
    else out.primitive((this.shape.item as PrimitiveShape).type, node.items[at]);
  }

  protected writeWholeItem(sent: Sent, node: Node, at: number): void {
    this.writeItem(sent, node, at, OPERATION.ADD);
    this.itemCodec?.writeAll(sent, node.items[at]);
  }

  protected releaseItem(sent: Sent, item: unknown): void {
    if (item !== undefined && item !== null) this.itemCodec?.release(sent, item);
  }

  /** Source that compares `item` with `held[at]`, which is there already unless `isNew` says otherwise. */
  protected compareItem(isNew: string): string {
    const put = 'codec.put(sent, node, at, item);';
    if (!this.itemCodec) return `if (${isNew} || item !== held[at]) ${put}`;
    const isOtherOption = this.itemCodec.fits ? '|| !itemCodec.fits(held[at], item)' : '';
    return `if (${isNew} ${isOtherOption}) ${put} itemCodec.update(sent, held[at], item);`;
  }
}

export class ArrayCodec extends CollectionCodec<Collection> implements Codec<Collection> {
  readonly update = generate(
    `const held = node.items;
    if (held.length > value.length) codec.shorten(sent, node, value.length);
    const known = held.length;
    for (let at = run ? run(sent, held, value, 0) : 0; at < known; at++) { const item = value[at]; ${this.compareItem('false')} }
    for (let at = known; at < value.length; at++) { const item = value[at]; ${this.compareItem('true')} }`,
    { codec: this, itemCodec: this.itemCodec, run: this.itemCodec?.generateRun?.() },
  );

  create(sent: Sent): Collection {
    return { ref: sent.takeRef(), items: [] };
  }

  writeAll(sent: Sent, node: Collection): void {
    for (let at = 0; at < node.items.length; at++) this.writeWholeItem(sent, node, at);
  }

  shorten(sent: Sent, { ref, items }: Collection, length: number): void {
    while (items.length > length) {
      this.releaseItem(sent, items.pop());
      out.operation(ref, OPERATION.DELETE);
      out.index(items.length);
    }
  }

  protected writePlace(_node: Collection, at: number): void {
    out.index(at);
  }
}

interface MapEntry {
  id: unknown;
  key: string;
  /** Its number on the wire. */
  index: number;
  /** Its place in the game's list. While the list is matched anew, `~n` marks the nth entry that lost its place. */
  at: number;
}

/** `ids`, `entries` and `items` run side by side. An item is null if a later one has the same key, and so hides it. */
interface KeyedCollection extends Collection {
  ids: unknown[];
  entries: MapEntry[];
  byKey: Map<string, MapEntry>;
  nextIndex: number;
  hasHiddenItems: boolean;
}

export class MapCodec extends CollectionCodec<KeyedCollection> implements Codec<KeyedCollection> {
  readonly update = this.#generateUpdate();

  create(sent: Sent): KeyedCollection {
    const ref = sent.takeRef();
    return { ref, items: [], ids: [], entries: [], byKey: new Map(), nextIndex: 0, hasHiddenItems: false };
  }

  /** In the order of adding, so that a client that joins late lists them as the others do. */
  writeAll(sent: Sent, node: KeyedCollection): void {
    for (const { at } of node.byKey.values()) this.writeWholeItem(sent, node, at);
  }

  /**
   * Lines the node up with the ids that the game's list has now, and deletes the entries that have gone. It looks
   * only at places whose id has changed, and looks a key up only where items have not merely shifted.
   */
  match(sent: Sent, node: KeyedCollection, ids: unknown[]): void {
    const { ids: oldIds, entries, items, hasHiddenItems } = node;
    const loose: MapEntry[] = [];
    const looseItems: unknown[] = [];
    for (let at = 0; at < oldIds.length; at++) {
      const isSame = at < ids.length && ids[at] === oldIds[at] && !hasHiddenItems;
      if (isSame || items[at] === null) continue;
      const entry = entries[at] as MapEntry;
      entry.at = ~(loose.push(entry) - 1);
      looseItems.push(items[at]);
    }
    node.hasHiddenItems = false;
    let next = 0;
    for (let at = 0; at < ids.length; at++) {
      const id = ids[at];
      if (at < oldIds.length && id === oldIds[at] && !hasHiddenItems) continue;
      const expected = loose[next];
      const entry = expected !== undefined && expected.id === id ? expected : this.#entryOf(node, id, at);
      entries[at] = entry;
      if (entry.at < 0) {
        items[at] = looseItems[~entry.at];
        next = ~entry.at + 1;
        entry.at = at;
      } else if (entry.at === at) items[at] = undefined;
      else this.#hideTwin(node, entry, at);
    }
    for (const entry of loose) {
      if (entry.at >= 0) continue;
      node.byKey.delete(entry.key);
      this.releaseItem(sent, looseItems[~entry.at]);
      out.operation(node.ref, OPERATION.DELETE);
      out.index(entry.index);
    }
    for (let at = 0; at < ids.length; at++) oldIds[at] = ids[at];
    oldIds.length = entries.length = items.length = ids.length;
  }

  protected writePlace(node: KeyedCollection, at: number, code: number): void {
    const { index, key } = node.entries[at] as MapEntry;
    out.index(index);
    if (code & OPERATION.ADD) out.string(key);
  }

  #entryOf(node: KeyedCollection, id: unknown, at: number): MapEntry {
    const key = wireKeyOf(id);
    const entry = node.byKey.get(key) ?? { id, key, index: node.nextIndex++, at };
    node.byKey.set(key, entry);
    return entry;
  }

  /** Of two items with one key, the later is shown, as it would be by `Map.set`. */
  #hideTwin(node: KeyedCollection, entry: MapEntry, at: number): void {
    const held = node.items[entry.at];
    node.items[Math.min(at, entry.at)] = null;
    entry.at = Math.max(at, entry.at);
    node.items[entry.at] = held;
    node.hasHiddenItems = true;
  }

  #generateUpdate(): Codec['update'] {
    const { key } = this.shape as MapShape;
    const [read, idAt, ids] =
      key === undefined
        ? ['const [keys, items] = entriesOfRecord(value);', 'keys[at]', 'keys']
        : [
            'const items = value;',
            `items[at][${JSON.stringify(key)}]`,
            `items.map((item) => item[${JSON.stringify(key)}])`,
          ];
    const run = this.itemCodec?.generateRun?.(key);
    // Where ids are in the items, they are checked as each item is compared, so that it is fetched from memory once.
    const checksAsItGoes = run && key !== undefined;
    return generate(
      `${read}
      const ids = node.ids, held = node.items;
      let isSame = items.length === ids.length;
      if (${!checksAsItGoes} || node.hasHiddenItems)
        for (let at = 0; isSame && at < items.length; at++) isSame = ${idAt} === ids[at];
      if (!isSame) codec.match(sent, node, ${ids});
      for (let at = 0; at < items.length; at++) {
        ${run ? 'if ((at = run(sent, held, items, at, ids)) === items.length) break;' : ''}
        if (${checksAsItGoes} && isSame && ${idAt} !== ids[at]) {
          isSame = false;
          codec.match(sent, node, ${ids});
        }
        if (held[at] === null) continue;
        const item = items[at];
        ${this.compareItem('held[at] === undefined')}
      }`,
      { codec: this, itemCodec: this.itemCodec, entriesOfRecord, run },
    );
  }
}

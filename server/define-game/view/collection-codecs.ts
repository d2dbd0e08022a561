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

/** `ids`, `indexes` and `items` run side by side. An item is null if a later one has the same key, and so hides it. */
interface KeyedCollection extends Collection {
  ids: unknown[];
  /** Each entry's number on the wire, which it gets when it is first sent. */
  indexes: number[];
  keys: Set<string>;
  nextIndex: number;
  hasHiddenItems: boolean;
}

/** The entries that have lost their place in the game's list, by key. */
type Loose = Map<string, { index: number; item: unknown }>;

const UNSENT = -1;

/** Source that finds a record of primitives unchanged, as most are, without making lists of its keys and items. */
const RETURN_IF_SAME_RECORD = `{
  let at = 0;
  for (const key in value) {
    if (key === node.ids[at] && value[key] === node.items[at]) at++;
    else { at = -1; break; }
  }
  if (at === node.ids.length && !node.hasHiddenItems) return;
}`;

export class MapCodec extends CollectionCodec<KeyedCollection> implements Codec<KeyedCollection> {
  readonly update = this.#generateUpdate();

  create(sent: Sent): KeyedCollection {
    const ref = sent.takeRef();
    return { ref, items: [], ids: [], indexes: [], keys: new Set(), nextIndex: 0, hasHiddenItems: false };
  }

  /** In the order of adding, so that a client that joins late lists them as the others do. */
  writeAll(sent: Sent, node: KeyedCollection): void {
    const { items, indexes } = node;
    const places = [...items.keys()].filter((at) => items[at] !== null);
    places.sort((one, other) => (indexes[one] as number) - (indexes[other] as number));
    for (const at of places) this.writeWholeItem(sent, node, at);
  }

  /** Lines the node up with the ids that the game's list has now, and deletes the entries that have gone. */
  match(sent: Sent, node: KeyedCollection, ids: unknown[]): void {
    const loose: Loose = new Map();
    const openPlaces = this.#keepInOrder(node, ids, loose);
    node.hasHiddenItems = false;
    for (const at of openPlaces) {
      const key = wireKeyOf(ids[at]);
      const entry = loose.get(key);
      const isTwin = !loose.delete(key) && node.keys.has(key);
      node.keys.add(key);
      node.items[at] = isTwin ? null : entry?.item;
      node.indexes[at] = entry?.index ?? UNSENT;
      node.hasHiddenItems ||= isTwin;
    }
    if (node.hasHiddenItems) this.#showLastTwins(node);
    for (const [key, { index, item }] of loose) {
      node.keys.delete(key);
      this.releaseItem(sent, item);
      out.operation(node.ref, OPERATION.DELETE);
      out.index(index);
    }
  }

  protected writePlace(node: KeyedCollection, at: number, code: number): void {
    if (node.indexes[at] === UNSENT) node.indexes[at] = node.nextIndex++;
    out.index(node.indexes[at] as number);
    if (code & OPERATION.ADD) out.string(wireKeyOf(node.ids[at]));
  }

  /**
   * Moves up the entries that are still in their old order, which needs no key, and returns the places that have no
   * entry yet. After the usual changes, which are to remove, replace and append items, those are few.
   */
  #keepInOrder(node: KeyedCollection, ids: unknown[], loose: Loose): number[] {
    const { ids: oldIds, indexes, items } = node;
    const oldCount = oldIds.length;
    const openPlaces: number[] = [];
    let at = 0;
    for (let from = 0; from < oldCount; from++) {
      const item = items[from];
      if (at < ids.length && oldIds[from] === ids[at] && item !== null) {
        if (at < from) {
          oldIds[at] = ids[at];
          indexes[at] = indexes[from] as number;
          items[at] = item;
        }
        at++;
        continue;
      }
      if (item !== null) loose.set(wireKeyOf(oldIds[from]), { index: indexes[from] as number, item });
      const isReplaced = at + 1 < ids.length && from + 1 < oldCount && oldIds[from + 1] === ids[at + 1];
      if (isReplaced) openPlaces.push(at++);
    }
    while (at < ids.length) openPlaces.push(at++);
    for (const place of openPlaces) oldIds[place] = ids[place];
    if (ids.length < oldCount) oldIds.length = indexes.length = items.length = ids.length;
    return openPlaces;
  }

  /** Of two items with one key, the later is shown, as it would be by `Map.set`. */
  #showLastTwins({ ids, indexes, items }: KeyedCollection): void {
    const keys = ids.map(wireKeyOf);
    const lastPlaces = new Map(keys.map((key, at) => [key, at]));
    for (const [at, key] of keys.entries()) {
      const last = lastPlaces.get(key) as number;
      if (last === at || items[at] === null) continue;
      indexes[last] = indexes[at] as number;
      items[last] = items[at];
      items[at] = null;
    }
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
      `${key === undefined && !this.itemCodec ? RETURN_IF_SAME_RECORD : ''}
      ${read}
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

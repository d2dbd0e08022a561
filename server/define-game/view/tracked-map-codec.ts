import { OPERATION } from '@colyseus/schema';
import { type Codec, type Sent, writeRef } from './codec.ts';
import type { Report } from './list-changes.ts';
import { out } from './patch-writer.ts';
import { type Any, type MapShape, wireKeyOf } from './shape.ts';

interface TrackedMap {
  ref: number;
  /** Whether it has been compared with the whole list once. */
  isFilled: boolean;
  /** The row of each of the game's own objects. */
  rows: Map<object, number>;
  /** By row: the entry's key, and its number on the wire. */
  keys: Key[];
  indexes: number[];
  usedKeys: Set<Key>;
  nextIndex: number;
}

type Key = string | number;

/** A key that spells a number is kept as that number, which takes no memory of its own. */
function keyOf(id: unknown): Key {
  const text = wireKeyOf(id);
  return String(Number(text)) === text ? Number(text) : text;
}

/** For a list whose changes the rules report. With many rooms to a process, most of a comparison's cost is reading the item. */
export class TrackedMapCodec implements Codec<TrackedMap> {
  constructor(
    private readonly shape: MapShape,
    private readonly itemCodec: Codec<number>,
  ) {}

  create(sent: Sent): TrackedMap {
    const ref = sent.takeRef();
    return {
      ref,
      isFilled: false,
      rows: new Map(),
      keys: [],
      indexes: [],
      usedKeys: new Set(),
      nextIndex: 0,
    };
  }

  refOf(_sent: Sent, { ref }: TrackedMap): number {
    return ref;
  }

  update(sent: Sent, map: TrackedMap, items: object[]): void {
    const reports = this.shape.changes?.(sent.cache).take();
    const isKnown = reports !== undefined && map.isFilled;
    if (isKnown) for (const { kind, item } of reports) this.#follow(sent, map, kind, item);
    if (!isKnown || map.rows.size !== items.length) this.#compareAll(sent, map, items);
  }

  writeAll(sent: Sent, map: TrackedMap): void {
    for (const row of map.rows.values()) {
      this.#writeEntry(sent, map, row);
      this.itemCodec.writeAll(sent, row);
    }
  }

  release(sent: Sent, map: TrackedMap): void {
    for (const row of map.rows.values()) this.itemCodec.release(sent, row);
    sent.dropRef(map.ref);
  }

  #follow(sent: Sent, map: TrackedMap, kind: Report<object>['kind'], item: object): void {
    const row = map.rows.get(item);
    if (row === undefined) {
      if (kind === 'added') this.#add(sent, map, item);
    } else if (kind === 'removed') this.#delete(sent, map, item, row);
    else this.itemCodec.update(sent, row, item);
  }

  #compareAll(sent: Sent, map: TrackedMap, items: object[]): void {
    const live = new Set(items);
    for (const item of map.rows.keys()) if (!live.has(item)) this.#follow(sent, map, 'removed', item);
    for (const item of items) this.#follow(sent, map, 'added', item);
    map.isFilled = true;
  }

  #delete(sent: Sent, map: TrackedMap, item: object, row: number): void {
    map.rows.delete(item);
    map.usedKeys.delete(map.keys[row] as Key);
    this.itemCodec.release(sent, row);
    out.operation(map.ref, OPERATION.DELETE);
    out.index(map.indexes[row] as number);
  }

  #add(sent: Sent, map: TrackedMap, item: Any): void {
    const key = keyOf(item[this.shape.key as string]);
    if (map.usedKeys.has(key))
      throw new Error(`Two items of ${this.shape.path} have the same ${this.shape.key}`);
    const row = this.itemCodec.create(sent, item);
    map.rows.set(item, row);
    map.usedKeys.add(key);
    map.keys[row] = key;
    map.indexes[row] = map.nextIndex++;
    this.#writeEntry(sent, map, row);
    this.itemCodec.update(sent, row, item);
  }

  #writeEntry(sent: Sent, { ref, keys, indexes }: TrackedMap, row: number): void {
    out.operation(ref, OPERATION.ADD);
    out.index(indexes[row] as number);
    out.string(String(keys[row]));
    writeRef(sent, this.itemCodec, row);
  }
}

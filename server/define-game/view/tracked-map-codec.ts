import { OPERATION } from '@colyseus/schema';
import { type Codec, type Sent, writeRef } from './codec.ts';
import type { Report } from './list-changes.ts';
import { out } from './patch-writer.ts';
import { type Any, type MapShape, wireKeyOf } from './shape.ts';

interface TrackedEntry {
  key: string;
  /** Its number on the wire. */
  index: number;
  node: unknown;
}

interface TrackedMap {
  ref: number;
  /** Whether it has been compared with the whole list once. */
  isFilled: boolean;
  /** By the game's own object. */
  entries: Map<object, TrackedEntry>;
  keys: Set<string>;
  nextIndex: number;
}

/** For a list whose changes the rules report. With many rooms to a process, most of a comparison's cost is reading the item. */
export class TrackedMapCodec implements Codec<TrackedMap> {
  constructor(
    private readonly shape: MapShape,
    private readonly itemCodec: Codec,
  ) {}

  create(sent: Sent): TrackedMap {
    return { ref: sent.takeRef(), isFilled: false, entries: new Map(), keys: new Set(), nextIndex: 0 };
  }

  refOf(_sent: Sent, { ref }: TrackedMap): number {
    return ref;
  }

  update(sent: Sent, map: TrackedMap, items: object[]): void {
    const reports = this.shape.changes?.(sent.cache).take();
    const isKnown = reports !== undefined && map.isFilled;
    if (isKnown) for (const { kind, item } of reports) this.#follow(sent, map, kind, item);
    if (!isKnown || map.entries.size !== items.length) this.#compareAll(sent, map, items);
  }

  writeAll(sent: Sent, map: TrackedMap): void {
    for (const entry of map.entries.values()) {
      this.#writeEntry(sent, map, entry);
      this.itemCodec.writeAll(sent, entry.node);
    }
  }

  release(sent: Sent, map: TrackedMap): void {
    for (const { node } of map.entries.values()) this.itemCodec.release(sent, node);
    sent.dropRef(map.ref);
  }

  #follow(sent: Sent, map: TrackedMap, kind: Report<object>['kind'], item: object): void {
    const entry = map.entries.get(item);
    if (!entry) {
      if (kind === 'added') this.#add(sent, map, item);
    } else if (kind === 'removed') this.#delete(sent, map, item, entry);
    else this.itemCodec.update(sent, entry.node, item);
  }

  #compareAll(sent: Sent, map: TrackedMap, items: object[]): void {
    const live = new Set(items);
    for (const item of map.entries.keys()) if (!live.has(item)) this.#follow(sent, map, 'removed', item);
    for (const item of items) this.#follow(sent, map, 'added', item);
    map.isFilled = true;
  }

  #delete(sent: Sent, map: TrackedMap, item: object, { key, index, node }: TrackedEntry): void {
    map.entries.delete(item);
    map.keys.delete(key);
    this.itemCodec.release(sent, node);
    out.operation(map.ref, OPERATION.DELETE);
    out.index(index);
  }

  #add(sent: Sent, map: TrackedMap, item: Any): void {
    const key = wireKeyOf(item[this.shape.key as string]);
    if (map.keys.has(key)) throw new Error(`Two items of ${this.shape.path} have the same ${this.shape.key}`);
    const entry = { key, index: map.nextIndex++, node: this.itemCodec.create(sent, item) };
    map.keys.add(key);
    map.entries.set(item, entry);
    this.#writeEntry(sent, map, entry);
    this.itemCodec.update(sent, entry.node, item);
  }

  #writeEntry(sent: Sent, { ref }: TrackedMap, { key, index, node }: TrackedEntry): void {
    out.operation(ref, OPERATION.ADD);
    out.index(index);
    out.string(key);
    writeRef(sent, this.itemCodec, node);
  }
}

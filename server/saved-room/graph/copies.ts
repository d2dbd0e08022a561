// Keeps a copy of each of a room's objects as it was last journalled, and turns a difference into edits.

import { firstIn } from '../../../shared/math/first-in.ts';
import {
  arrayItemsOf,
  entriesOf,
  nextIndexOf,
  nextMapIndexOf,
  refIdOf,
  treeOf,
} from '../../colyseus/schema.ts';
import { watchView } from '../../colyseus/view.ts';
import { bytesOf, encodePrimitive } from './cells.ts';
import { Copy } from './copy.ts';
import { Edit } from './edits.ts';
import {
  byteArrays,
  type Cell,
  type Graph,
  isObject,
  isRecord,
  type Loose,
  type Row,
  type Shape,
  Shapes,
} from './graph.ts';
import type { Layout, Layouts, Obstacle } from './layouts.ts';
import { diffBytes, diffList, fewDifferences } from './list-diff.ts';
import { MASKED_CELLS } from './masks.ts';
import { PatchedNumbers } from './patched-numbers.ts';

export interface CopyOptions {
  layouts: Layouts;
  /** Fields whose changes alone can wait: of any object by their name alone, or as `Class.field`. */
  deferred?: readonly string[];
  /** The object that holds the room's own fields. */
  fields?: object;
  /** Hears of what is left out, with the name under which `unsaved` would accept that. */
  leftOut(obstacle: Obstacle, unsavedAs: string): void;
}

/** A plain object with more keys than this, or whose keys change more often, is taken for a dictionary. */
const MOST_SHAPED_KEYS = MASKED_CELLS;
const MOST_RESHAPES = 3;
/** Shapes are never dropped, so objects with ever new keys must stop making them. */
const MOST_SHAPES = 500;
const NO_KEYS: readonly string[] = [];

const sameKeys = (a: readonly string[], b: readonly string[]) =>
  a.length === b.length && a.every((key, at) => key === b[at]);

export class Copies {
  /** What has changed since the caller last took them. */
  edits: unknown[] = [];
  /** Above every number by which a client may know an entry of a map. */
  nextMapIndex = 0;
  readonly patchedNumbers = new PatchedNumbers((object) => this.#byObject.get(object));
  readonly #byObject = new Map<object, Copy>();
  readonly #shapes = new Shapes();
  readonly #deferredByShape: number[] = [];
  /** For each layout, the shape that it last needed, and the keys that this is for. */
  readonly #lastShapes = new Map<Layout, { keys: readonly string[] | undefined; shape: number }>();
  #freeRows: number[] = [];
  #rowCount = 0;
  /** Objects that a look ahead has found nothing wrong with, and that have no copy yet. */
  readonly #cleared = new Set<unknown>();

  /** Those that have lost their last reference, and may yet get another in the same look. */
  #orphans: Copy[] = [];

  /**
   * `linked` hears of each object that a written cell refers to. A new one's row is written by the next `update`.
   * `forgotten` hears of each that is no part of the room any more.
   */
  constructor(
    private readonly options: CopyOptions,
    private readonly linked: (copy: Copy, holder: Copy) => void,
    private readonly forgotten: (copy: Copy) => void,
  ) {}

  of(object: object): Copy | undefined {
    return this.#byObject.get(object);
  }

  add(object: object, holder?: Copy): Copy {
    const copy = new Copy(
      this.#freeRows.pop() ?? this.#rowCount++,
      object,
      this.options.layouts.of(object),
      holder,
    );
    this.#byObject.set(object, copy);
    this.#cleared.delete(object);
    return copy;
  }

  childrenOf(copy: Copy): Copy[] {
    if (copy.children) return copy.children;
    copy.children = [];
    for (const value of copy.values) {
      const child = isObject(value) && this.#byObject.get(value);
      if (child) copy.children.push(child);
    }
    return copy.children;
  }

  /** Writes the edits that bring a copy up to date. Returns false if all that changed can wait, and it was let wait. */
  update(copy: Copy, mayDefer: boolean): boolean {
    const { object, layout, tree } = copy;
    const { kind } = layout;
    this.patchedNumbers.settle(copy);
    const isStale = copy.shape < 0 || copy.hasNewRefId;
    if (!isStale && !tree && kind !== 'client' && isUnchanged(copy)) return true;
    if (kind in byteArrays) this.#updateBytes(copy, isStale);
    else if (!isRecord(kind) && kind !== 'client') this.#updateList(copy, this.#itemsOf(copy), isStale);
    else {
      const keys = this.options.layouts.ownKeys(object, layout);
      const fits = !isStale && !!copy.keys && sameKeys(keys, copy.keys);
      if (!fits && this.#isDictionary(copy, keys)) {
        const pairs = keys.flatMap((key) => [key, object[key]]);
        this.#updateList(copy, pairs, isStale || !!copy.keys);
      } else {
        const values = (layout.declared ?? NO_KEYS).map((_, index) => copy.synced?.[index]);
        for (const key of keys) values.push(object[key]);
        if (fits) return this.#updateFields(copy, values, mayDefer);
        this.#writeRow(copy, values, keys.length > 0 ? keys : NO_KEYS);
      }
    }
    return true;
  }

  /** As `update`, for a list in which nothing has changed but the items at these places. */
  updatePlaces(copy: Copy, places: readonly number[]): boolean {
    const now = this.#itemsOf(copy);
    if (copy.hasNewRefId || now.length !== copy.values.length) return false;
    for (const at of places) this.#updateCell(copy, at, now[at]);
    return true;
  }

  /** Called after each look, so that bullets and inputs are not kept in memory until the next snapshot. */
  forgetOrphans(): void {
    for (const copy of this.#orphans) {
      if (copy.references > 0 || copy.isForgotten) continue;
      for (const value of copy.values) this.#release(copy, value);
      this.#forget(copy);
      this.#freeRows.push(copy.row);
    }
    this.#orphans = [];
  }

  /** The graph as it was last journalled. Objects that it no longer reaches, which hold each other, are forgotten. */
  graph(root: Copy, pass: number): Graph {
    const rows = new Array<Row | null>(this.#rowCount).fill(null);
    const refIds = new Array<number | null>(this.#rowCount).fill(null);
    const reached = [root];
    root.pass = pass;
    for (const copy of reached) {
      const row: Row = [copy.shape];
      this.patchedNumbers.settle(copy);
      for (const value of copy.values) {
        const child = isObject(value) ? this.#byObject.get(value) : undefined;
        if (child && child.pass !== pass)
          reached.push(Object.assign(child, { pass, holder: copy, references: 0 }));
        if (child) child.references++;
        row.push(
          child ? [child.row] : copy.layout.kind in byteArrays ? (value as Cell) : this.#plainCell(value),
        );
      }
      rows[copy.row] = row;
      refIds[copy.row] = copy.refId ?? null;
    }
    for (const copy of this.#byObject.values()) if (copy.pass !== pass) this.#forget(copy);
    this.#rowCount = rows.findLastIndex(Boolean) + 1;
    rows.length = refIds.length = this.#rowCount;
    this.#freeRows = [...rows.keys()].filter((row) => !rows[row]).reverse();
    return { shapes: this.#shapes.list, rows, refIds };
  }

  #release(holder: Copy, value: unknown): void {
    const copy = isObject(value) && !holder.hasLeftOut && this.#byObject.get(value);
    if (copy && --copy.references === 0) this.#orphans.push(copy);
  }

  #forget(copy: Copy): void {
    this.#byObject.delete(copy.object);
    copy.isForgotten = true;
    copy.holder = undefined;
    this.patchedNumbers.forget(copy);
    this.forgotten(copy);
  }

  #isDictionary(copy: Copy, keys: readonly string[]): boolean {
    if (copy.layout.type || copy.layout.kind === 'client' || copy.object === this.options.fields)
      return false;
    if (copy.shape >= 0 && (!copy.keys || ++copy.reshapes > MOST_RESHAPES)) return true;
    return (
      keys.length > MOST_SHAPED_KEYS || this.#shapes.list.length > MOST_SHAPES || !keys.every(isShortText)
    );
  }

  #itemsOf({ object, layout }: Copy): readonly unknown[] {
    switch (layout.kind) {
      case 'Array':
        return object;
      case 'ArraySchema':
        return arrayItemsOf(object);
      case 'Set':
        return [...object];
      case 'Date':
        return [object.getTime()];
      case 'StateView':
        return watchView(object)();
      case 'Map':
        return pairsOf(object);
      case 'MapSchema':
        this.nextMapIndex = Math.max(this.nextMapIndex, nextMapIndexOf(object));
        return pairsOf(entriesOf(object));
      default:
        return ['next', nextIndexOf(object), ...pairsOf(entriesOf(object))];
    }
  }

  #updateFields(copy: Copy, now: readonly unknown[], mayDefer: boolean): boolean {
    const { values } = copy;
    const masked = Math.min(values.length, MASKED_CELLS);
    let mask = 0;
    for (let at = 0; at < masked; at++) if (!Object.is(values[at], now[at])) mask |= 1 << at;
    for (let at = masked; at < values.length; at++) this.#updateCell(copy, at, now[at]);
    if (mask === 0) return true;
    if (mayDefer && (mask & ~copy.deferred) === 0) return false;
    const { edits } = this;
    edits.push(copy.row, mask);
    for (; mask !== 0; mask &= mask - 1) {
      const at = firstIn(mask);
      edits.push(this.#replace(copy, at, now[at]));
    }
    return true;
  }

  #updateCell(copy: Copy, at: number, value: unknown): void {
    if (Object.is(copy.values[at], value)) return;
    const cell = this.#replace(copy, at, value);
    this.edits.push(Edit.splice, copy.row, at, 1, [cell]);
  }

  #replace(copy: Copy, at: number, value: unknown): Cell {
    const { values } = copy;
    if (typeof value === 'object' || typeof values[at] === 'object') copy.children = undefined;
    this.#release(copy, values[at]);
    values[at] = value;
    return typeof value === 'number' && value !== 0 ? value : this.#cell(copy, values, at);
  }

  #updateList(copy: Copy, now: readonly unknown[], isStale: boolean): void {
    if (isStale) {
      this.#writeRow(copy, now.slice(), undefined);
      return;
    }
    const stride = UNPAIRED.has(copy.layout.kind) ? 1 : 2;
    const places = stride === 1 && fewDifferences(copy.values, now);
    if (places && this.updatePlaces(copy, places)) return;
    let grown = 0;
    const differs = diffList(copy.values, now, stride, (at, drop, end) => {
      for (let old = at - grown; old < at - grown + drop; old++) this.#release(copy, copy.values[old]);
      grown += end - at - drop;
      const cells: Cell[] = [];
      for (let index = at; index < end; index++) cells.push(this.#cell(copy, now, index));
      this.edits.push(Edit.splice, copy.row, at, drop, cells);
    });
    if (!differs) return;
    // In place, since a long list that changes on most ticks would otherwise keep the garbage collector busy.
    const { values } = copy;
    for (let at = 0; at < now.length; at++) values[at] = now[at];
    values.length = now.length;
    copy.children = undefined;
  }

  #updateBytes(copy: Copy, isStale: boolean): void {
    const now = bytesOf(copy.object);
    const was = copy.values[0] as Buffer;
    if (isStale || was.length !== now.length) {
      copy.values = [Buffer.from(now)];
      copy.shape = this.#shapeOf(copy.layout, undefined);
      this.edits.push(Edit.row, copy.row, null, [copy.shape, Buffer.from(now)]);
      return;
    }
    diffBytes(was, now, (start, end) => {
      now.copy(was, start, start, end);
      this.edits.push(Edit.bytes, copy.row, start, Buffer.from(now.subarray(start, end)));
    });
  }

  #writeRow(copy: Copy, values: unknown[], keys: readonly string[] | undefined): void {
    const shape = this.#shapeOf(copy.layout, keys);
    for (const value of copy.values) this.#release(copy, value);
    copy.hasLeftOut = false;
    copy.shape = shape;
    copy.values = values;
    copy.keys = keys;
    copy.deferred = this.#deferredByShape[shape] as number;
    copy.refId = copy.tree && refIdOf(copy.tree);
    copy.children = undefined;
    const row: Row = [shape];
    for (let at = 0; at < values.length; at++) row.push(this.#cell(copy, values, at));
    this.edits.push(Edit.row, copy.row, copy.refId ?? null, row);
  }

  #shapeOf(layout: Layout, keys: readonly string[] | undefined): number {
    const last = this.#lastShapes.get(layout);
    if (last && (last.keys && keys ? sameKeys(last.keys, keys) : last.keys === keys)) return last.shape;
    const { kind, label, declared } = layout;
    const described: Shape = { kind, class: label, keys: keys && [...(declared ?? []), ...keys] };
    if (declared) described.unsynced = [...(keys ?? [])];
    if (INDEXED.has(kind)) described.indexed = true;
    const shape = this.#shapes.numberOf(described);
    if (shape === this.#deferredByShape.length) {
      const { deferred = [] } = this.options;
      const canWait = (key: string) => deferred.includes(key) || deferred.includes(`${label}.${key}`);
      const bits = (described.keys ?? []).slice(0, MASKED_CELLS).map((key, at) => Number(canWait(key)) << at);
      this.#deferredByShape.push(bits.reduce((all, bit) => all | bit, 0));
      this.edits.push(Edit.shape, described);
    }
    this.#lastShapes.set(layout, { keys, shape });
    return shape;
  }

  /** For a value that has no copy. */
  #plainCell(value: unknown): Cell {
    if (!isObject(value) && typeof value !== 'function' && typeof value !== 'symbol')
      return encodePrimitive(value);
    const name = isObject(value) && this.options.layouts.options.ownName?.(value);
    return name ? ['own', name] : ['left out'];
  }

  #cell(holder: Copy, values: readonly unknown[], at: number): Cell {
    const value = values[at];
    if (!isObject(value) && typeof value !== 'function' && typeof value !== 'symbol')
      return encodePrimitive(value);
    const copy = this.#byObject.get(value as object) ?? this.#admit(holder, value, at);
    if (!copy) {
      holder.hasLeftOut = true;
      return this.#plainCell(value);
    }
    copy.references++;
    this.linked(copy, holder);
    return [copy.row];
  }

  /**
   * Half of an engine is of no use. So an instance of a class, and what is put in a field of the room or of any
   * class, is saved whole or not at all.
   */
  #admit(holder: Copy, value: Loose, at: number): Copy | undefined {
    const { layouts, fields } = this.options;
    if (isObject(value) && !treeOf(value) && layouts.options.ownName?.(value) !== undefined) return undefined;
    let obstacle = layouts.obstacleAt(value);
    if (!obstacle && !treeOf(value) && !this.#cleared.has(value)) {
      const isWhole = layouts.of(value).type || holder.object === fields || isClassy(holder.layout);
      if (isWhole) obstacle = this.#lookAhead(value);
    }
    if (!obstacle) return this.add(value, holder);
    const { path, unsavedAs } = this.#nameOf(holder, at);
    this.options.leftOut({ ...obstacle, path: path + obstacle.path }, unsavedAs);
    return undefined;
  }

  #lookAhead(value: object): Obstacle | undefined {
    const { layouts } = this.options;
    const seen = new Set<unknown>();
    const obstacle = layouts.walk(value, seen, (each) =>
      this.#byObject.has(each) || this.#cleared.has(each) ? 'skip' : layouts.obstacleAt(each),
    );
    if (!obstacle) for (const each of seen) this.#cleared.add(each);
    return obstacle;
  }

  /** Names a value by the way to it from the nearest field of the room or of a class. */
  #nameOf(copy: Copy, at: number): { path: string; unsavedAs: string } {
    const { layout, keys, holder, object } = copy;
    const key = keys && [...(layout.declared ?? []), ...keys][at];
    if (object === this.options.fields) return { path: `this.${key}`, unsavedAs: `${key}` };
    const owner = layout.label ?? (layout.kind === 'client' && layout.kind);
    if (owner) return { path: `${owner}.${key}`, unsavedAs: `${owner}.${key}` };
    if (!holder) return { path: `${key}`, unsavedAs: `${key}` };
    const outer = this.#nameOf(holder, holder.values.indexOf(object));
    return { ...outer, path: outer.path + (key === undefined ? '[…]' : `.${key}`) };
  }
}

/** A quick look at a record, which makes no list of its keys. False may also mean that it cannot tell. */
function isUnchanged({ object, keys, values }: Copy): boolean {
  if (!keys) return false;
  let at = 0;
  for (const key in object) if (key !== keys[at] || !Object.is(object[key], values[at++])) return false;
  return at === keys.length;
}

const UNPAIRED = new Set(['Array', 'ArraySchema', 'Set', 'Date']);
const INDEXED = new Set(['SetSchema', 'CollectionSchema', 'StreamSchema']);

const isClassy = ({ type, kind }: Layout) => !!type || kind === 'client';
const isShortText = (key: string) => key.length <= 64 && key.isWellFormed();

function pairsOf(map: Map<unknown, unknown>): unknown[] {
  const pairs = new Array<unknown>(2 * map.size);
  let at = 0;
  map.forEach((value, key) => {
    pairs[at++] = key;
    pairs[at++] = value;
  });
  return pairs;
}

import { Schema } from '@colyseus/schema';
import { StandIn } from '../../colyseus/client.ts';
import {
  type Class,
  type EncoderRoot,
  isSchemaClass,
  newBareSchema,
  setNextIndex,
  setUntracked,
  skipMapIndexes,
  treeOf,
  valuesOf,
} from '../../colyseus/schema.ts';
import { makeView } from '../../colyseus/view.ts';
import { decodePrimitive, LEFT_OUT, makeEmpty, makeValue } from './cells.ts';
import type { Classes } from './classes.ts';
import {
  byteArrays,
  type Cell,
  cellAt,
  collections,
  type Graph,
  isKeyed,
  type Kind,
  kindIn,
  type Loose,
  type Row,
  rowIn,
  type Shape,
  setField,
  shapeOf,
} from './graph.ts';
import { fits, type PlannedField, planSchema, type SchemaPlan } from './schema-plan.ts';

/** By the word with which a schema declares a collection. */
const declaredKinds: Record<string, Kind> = {
  map: 'MapSchema',
  array: 'ArraySchema',
  set: 'SetSchema',
  collection: 'CollectionSchema',
  stream: 'StreamSchema',
};

const DEEPEST_LISTS = 16;

/** An object that has been made and is yet to be filled. */
interface Pending {
  row: Row;
  target: Loose;
  kind: Kind;
  plan: SchemaPlan | undefined;
  /** What a collection is declared to hold. */
  itemType: Loose;
}

export interface HydrationOptions {
  classes: Classes;
  /**
   * Where maps begin to number their entries. A client keeps the numbers that it knew, and if one were used again,
   * a patch that removes the new entry could make it remove the old one.
   */
  nextMapIndex?: number;
  /** What the room has under a name that a cell gives, or `LEFT_OUT`. */
  own?(name: string): unknown;
  /** The instance that a row is to fill in place, if there is one. */
  helperFor?(row: number): object | undefined;
}

/** Makes a graph's objects again, as instances of the room's classes. */
export class Hydration {
  readonly #made: unknown[];
  readonly #plans: (SchemaPlan | undefined)[] = [];
  readonly #reused = new Set<object>();
  #pending: Pending[] = [];
  /** Unsynced fields wait, so that whatever is also in the state is first met there, with its declared type. */
  #unsynced: [holder: Loose, key: string, cell: Cell][] = [];
  readonly #entries: [entry: Loose, cell: Cell][] = [];
  #inState = false;
  #stateRoot: EncoderRoot | undefined;

  constructor(
    private readonly graph: Graph,
    private readonly options: HydrationOptions,
  ) {
    this.#made = new Array(graph.rows.length);
  }

  /**
   * Fills the state in place, so that what `onCreate` took hold of stays right. It comes before `root`.
   * Returns the ref ids that its objects had.
   */
  fillState(path: readonly string[], state: Loose): Map<object, number> {
    this.#inState = true;
    this.#stateRoot = treeOf(state)?.root;
    if (this.#read(cellAt(this.graph, path), state.constructor, state) !== state)
      throw new Error(`The state is not a ${state.constructor.name}`);
    this.#drain();
    this.#inState = false;
    const refIds = new Map<object, number>();
    this.graph.refIds?.forEach((refId, row) => {
      if (refId && this.#made[row]) refIds.set(this.#made[row] as object, refId);
    });
    return refIds;
  }

  /** `typeOf` gives the declared type of a kept entry, once all else is there to look at. */
  root(typeOf?: (root: Loose, entry: Loose) => unknown): Loose {
    const root = this.#read([0]);
    this.#finish();
    for (const [entry, cell] of this.#entries) {
      const value = this.#read(cell, Array.isArray(entry.path) && typeOf?.(root, entry));
      if (value !== LEFT_OUT) entry.$value = value;
      this.#finish();
    }
    return root;
  }

  #finish(): void {
    while (this.#pending.length > 0 || this.#unsynced.length > 0) {
      for (const [holder, key, cell] of this.#unsynced.splice(0)) this.#assign(holder, key, cell);
      this.#drain();
    }
  }

  #drain(): void {
    for (const pending of this.#pending) {
      const { row, target, kind, plan } = pending;
      if (plan) this.#fillSchema(target, row, plan);
      else if (kind in collections) this.#fillCollection(pending);
      else for (const [key, cell] of this.#pairsIn(row)) this.#assign(target, key, cell);
    }
    this.#pending = [];
  }

  *#pairsIn(row: Row): Generator<[key: Loose, cell: Cell]> {
    const { keys } = shapeOf(this.graph, row);
    if (keys) for (const [at, key] of keys.entries()) yield [key, row[at + 1]];
    else for (let at = 1; at < row.length; at += 2) yield [this.#read(row[at]), row[at + 1]];
  }

  #assign(holder: Loose, key: string, cell: Cell): void {
    if (key === '$value') {
      this.#entries.push([holder, cell]);
      return;
    }
    const value = this.#hasHoles(cell) ? LEFT_OUT : this.#read(cell);
    if (value !== LEFT_OUT) setField(holder, key, value);
  }

  /** A list of which something was left out would put holes in the place of one that may be sound. */
  #hasHoles(cell: Cell, within: readonly Row[] = []): boolean {
    if (!Array.isArray(cell)) return false;
    const row = this.graph.rows[rowIn(cell) ?? -1];
    if (!row) return cell[0] === 'left out';
    if (!(shapeOf(this.graph, row).kind in collections) || this.#made[cell[0] as number]) return false;
    if (within.length > DEEPEST_LISTS || within.includes(row)) return false;
    const path = [...within, row];
    return row.some((item) => this.#hasHoles(item, path));
  }

  #read(cell: Cell, type?: Loose, existing?: Loose): Loose {
    if (!Array.isArray(cell)) return cell;
    if (cell[0] === 'own') return this.options.own ? this.options.own(cell[1]) : LEFT_OUT;
    if (typeof cell[0] !== 'number') return decodePrimitive(cell as ['-0']);
    this.#made[cell[0]] ??= this.#make(
      this.graph.rows[cell[0]] as Row,
      type,
      existing ?? this.options.helperFor?.(cell[0]),
    );
    return this.#made[cell[0]];
  }

  /** A short cut for the bulk of a large state: entities of the declared class that hold only numbers and text. */
  #readFlat(cell: Cell, type: unknown): object | undefined {
    const number = rowIn(cell) ?? 0;
    const row = this.graph.rows[number];
    const plan = row && this.#plans[row[0]];
    if (!this.#inState || !plan?.flat || plan.type !== type || !row) return undefined;
    if (this.#made[number]) return this.#made[number] as object;
    for (let at = 0; at < plan.fields.length; at++) {
      const value = row[at + 1];
      if (value !== undefined && !fits(value, plan.fields[at]?.primitive)) return undefined;
    }
    const made = newBareSchema(plan.type, this.#stateRoot, row.slice(1));
    this.#made[number] = made;
    return made;
  }

  #make(row: Row, type: Loose, existing: Loose): object {
    const shape = shapeOf(this.graph, row);
    if (typeof type === 'function') return this.#makeInstance(row, type, existing);
    if (shape.kind === 'Date' || shape.kind in byteArrays) return makeValue(shape.kind, row[1]);
    if (shape.kind === 'StateView') return makeView(row.slice(1) as number[], this.#stateRoot);
    const [declaredAs = '', itemType] = typeof type === 'object' ? (Object.entries(type)[0] ?? []) : [];
    const kind = declaredKinds[declaredAs] ?? shape.kind;
    if (kind === 'record' && shape.class !== undefined) return this.#makeInstance(row, undefined, existing);
    const reusable = existing && kindIn(existing) === kind && this.#reuse(existing);
    if (reusable && (existing.size ?? existing.length) > 0) existing.clear();
    const target = reusable ? existing : kind === 'client' ? new StandIn() : makeEmpty(kind);
    this.#pending.push({ row, target, kind, plan: undefined, itemType });
    return target;
  }

  #makeInstance(row: Row, declared?: Class, existing?: Loose): object {
    const shape = shapeOf(this.graph, row);
    let plan = this.#plans[row[0]];
    const type = declared && plan?.type === declared ? declared : this.#classOf(shape, declared);
    if (plan?.type !== type)
      plan = this.#plans[row[0]] = isSchemaClass(type) ? planSchema(type, shape) : undefined;
    let target = existing;
    if (existing?.constructor !== type || !this.#reuse(existing)) {
      if (!plan) target = Object.create(type.prototype);
      else target = plan.bare ? newBareSchema(type, this.#inState ? this.#stateRoot : undefined) : new type();
    }
    this.#pending.push({ row, target, kind: 'record', plan, itemType: undefined });
    return target;
  }

  #classOf(shape: Shape, declared?: Class): Class {
    const type = shape.keys && this.options.classes.resolve(shape.class, declared);
    if (type) return type;
    const advice = 'List it in saving.classes, or add a migration that changes it';
    throw new Error(`The save holds a ${shape.class ?? shape.kind} where the room has none. ${advice}`);
  }

  #reuse(existing: object): boolean {
    return this.#reused.size < this.#reused.add(existing).size;
  }

  #fillSchema(target: Loose, row: Row, { fields, bare }: SchemaPlan): void {
    const values = valuesOf(target) as unknown[];
    // Clients get the state whole, so its fields need not be marked as changed. What joins it later must be.
    const untracked = bare && this.#inState;
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at];
      const cell = row[at + 1];
      if (!field) this.#unsynced.push([target, shapeOf(this.graph, row).keys?.[at] as string, cell]);
      else if (untracked && fits(cell, field.primitive)) values[field.index] = cell;
      else {
        const existing = (this.#inState && values[field.index]) || this.#emptyIn(target, field, cell);
        const value =
          (!existing && this.#readFlat(cell, field.type)) || this.#read(cell, field.type, existing);
        if (value !== LEFT_OUT) target[field.name] = value;
        // The setter takes 0 and -0 for the same, and keeps the one that it had.
        if (value === 0 && values[field.index] === 0) values[field.index] = value;
      }
    }
  }

  /** A setter makes a list or map of its own from any other, and a CommonJS project's are not of our classes. */
  #emptyIn(target: Loose, { name, type }: PlannedField, cell: Cell): Loose {
    const row = rowIn(cell);
    const { array, map } = type as { array?: unknown; map?: unknown };
    if (row === undefined || this.#made[row] || target instanceof Schema || !(array || map)) return undefined;
    target[name] = array ? [] : new Map();
    return target[name];
  }

  #fillCollection({ row, target, kind, itemType }: Pending): void {
    const item = (cell: Cell) => {
      const value = this.#readFlat(cell, itemType) ?? this.#read(cell, itemType);
      if (typeof itemType === 'function' && typeof value !== 'object')
        throw new Error(`The save holds a ${typeof value} where the room has a ${itemType.name}`);
      return value;
    };
    const { kind: savedKind, indexed } = shapeOf(this.graph, row);
    if (isKeyed(kind) !== (isKeyed(savedKind) || !(savedKind in collections)))
      throw new Error(`The save holds a ${savedKind} where the room has a ${kind}. Add a migration`);
    if (isKeyed(kind)) {
      if (kind === 'MapSchema') skipMapIndexes(target, this.options.nextMapIndex ?? 0);
      const untracked =
        this.#inState && typeof itemType === 'function' && !treeOf(target)?.isStreamCollection;
      for (const [key, cell] of this.#pairsIn(row)) {
        const value = item(cell);
        if (untracked) setUntracked(target, String(key), value);
        else if (key !== LEFT_OUT && value !== LEFT_OUT) target.set(key, value);
      }
      return;
    }
    // A SetSchema's own `add` scans all its items for the new one, and is otherwise the same.
    const add =
      kind === 'SetSchema' ? collections.CollectionSchema.prototype.add : (target.push ?? target.add);
    // A client keeps the item that it has at an index, so each must have its old one.
    const keepsIndexes = indexed && kind === savedKind;
    for (let at = indexed ? 4 : 1; at < row.length; at += indexed ? 2 : 1) {
      if (keepsIndexes) setNextIndex(target, row[at - 1] as number);
      const value = item(row[at]);
      if (value !== LEFT_OUT) add.call(target, value);
    }
    if (keepsIndexes) setNextIndex(target, row[2] as number);
  }
}

import { Schema } from '@colyseus/schema';
import { type Class, type Classes, isSchemaClass } from './classes.ts';
import {
  byteArrays,
  type Cell,
  CHANGES,
  collections,
  type Graph,
  isKeyed,
  type Kind,
  kindOf,
  type Loose,
  type Row,
  type Shape,
  setField,
  VALUES,
} from './graph.ts';
import { declaredKinds, decode, LEFT_OUT, makeEmpty, makeValue, plainKinds } from './graph-values.ts';
import { type PlannedField, planSchema, type SchemaPlan } from './schema-plan.ts';
import { fits, fromFlatRow, instantiate, setUntracked } from './untracked.ts';

/** An object that has been made and is yet to be filled. */
interface Pending {
  row: Row;
  target: Loose;
  kind: Kind;
  plan: SchemaPlan | undefined;
  /** What a collection is declared to hold. */
  itemType: Loose;
}

/** Makes a graph's objects again: as the room's classes or, for a migration, as plain data. */
export class Hydration {
  /** Of plain data: what each object stands in for. */
  readonly origins = new WeakMap<object, Shape>();
  readonly #made: unknown[];
  readonly #plans: (SchemaPlan | undefined)[] = [];
  readonly #reused = new Set<object>();
  #pending: Pending[] = [];
  /** Unsynced fields wait, so that whatever is also in the state is first met there, with its declared type. */
  #unsynced: [holder: Loose, key: string, cell: Cell][] = [];
  readonly #entries: [entry: Loose, cell: Cell][] = [];
  #inState = false;
  #encoderRoot: unknown;

  constructor(
    private readonly graph: Graph,
    private readonly classes?: Classes,
  ) {
    this.#made = new Array(graph.rows.length);
  }

  /** Fills the state in place, so that what `onCreate` took hold of stays right. It comes before `root`. */
  fillState(path: readonly string[], state: Loose): void {
    let cell: Cell = [0];
    for (const key of path) {
      const row: Row | undefined = Array.isArray(cell) ? this.graph.rows[cell[0] as number] : undefined;
      cell = row?.[(this.#shapeOf(row).keys?.indexOf(key) ?? -1) + 1 || row.length];
    }
    this.#inState = true;
    this.#encoderRoot = state[CHANGES].root;
    if (this.#read(cell, state.constructor, state) !== state)
      throw new Error(`The state is not a ${state.constructor.name}`);
    this.#drain();
    this.#inState = false;
    this.#encoderRoot = undefined;
  }

  /** `typeOf` gives the declared type of a kept entry, once all else is there to look at. */
  root(typeOf?: (root: Loose, entry: Loose) => unknown): Loose {
    const root = this.#read([0]);
    this.#finish();
    for (const [entry, cell] of this.#entries) {
      entry.$value = this.#read(cell, Array.isArray(entry.path) && typeOf?.(root, entry));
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

  #shapeOf(row: Row): Shape {
    return this.graph.shapes[row[0]] as Shape;
  }

  #drain(): void {
    for (const pending of this.#pending) {
      const { row, target, kind, plan } = pending;
      if (plan) this.#fillSchema(target, row, plan);
      else if (kind in collections) this.#fillCollection(pending);
      else
        for (const [at, key] of (this.#shapeOf(row).keys ?? []).entries())
          this.#assign(target, key, row[at + 1]);
    }
    this.#pending = [];
  }

  #assign(holder: Loose, key: string, cell: Cell): void {
    if (key === '$value') {
      this.#entries.push([holder, cell]);
      return;
    }
    const value = this.#read(cell);
    if (value !== LEFT_OUT) setField(holder, key, value);
  }

  #read(cell: Cell, type?: Loose, existing?: Loose): Loose {
    if (!Array.isArray(cell)) return cell;
    if (typeof cell[0] !== 'number') return decode(cell as ['-0']);
    this.#made[cell[0]] ??= this.#make(this.graph.rows[cell[0]] as Row, type, existing);
    return this.#made[cell[0]];
  }

  /** A short cut for the bulk of a large state: entities of the declared class that hold only numbers and text. */
  #readFlat(cell: Cell, type: Class): object | undefined {
    const number = Array.isArray(cell) ? (cell[0] as number) : 0;
    const row = this.graph.rows[number];
    const plan = row && this.#plans[row[0]];
    if (!this.#inState || !plan?.flat || plan.type !== type) return undefined;
    this.#made[number] ??= fromFlatRow(plan, row as Row, this.#encoderRoot);
    return this.#made[number] as object | undefined;
  }

  #make(row: Row, type: Loose, existing: Loose): object {
    const shape = this.#shapeOf(row);
    if (typeof type === 'function') return this.#makeInstance(row, type, existing);
    if (shape.kind === 'Date' || shape.kind in byteArrays) return makeValue(shape.kind, row[1]);
    if (!this.classes) return this.#makePlain(row);
    const [declaredAs = '', itemType] = typeof type === 'object' ? (Object.entries(type)[0] ?? []) : [];
    const kind = declaredKinds[declaredAs] ?? shape.kind;
    if (kind === 'record' && shape.class !== undefined) return this.#makeInstance(row);
    const reusable = existing && kindOf(Object.getPrototypeOf(existing)) === kind && this.#reuse(existing);
    if (reusable && (existing.size ?? existing.length) > 0) existing.clear();
    const target = reusable ? existing : makeEmpty(kind);
    this.#pending.push({ row, target, kind, plan: undefined, itemType });
    return target;
  }

  #makePlain(row: Row): object {
    const shape = this.#shapeOf(row);
    const kind = plainKinds[shape.kind] ?? shape.kind;
    const target = shape.class === undefined ? makeEmpty(kind) : { $class: shape.class };
    this.origins.set(target, shape);
    this.#pending.push({ row, target, kind, plan: undefined, itemType: undefined });
    return target;
  }

  #makeInstance(row: Row, declared?: Class, existing?: Loose): object {
    const shape = this.#shapeOf(row);
    let plan = this.#plans[row[0]];
    const type = declared && plan?.type === declared ? declared : this.#classOf(shape, declared);
    if (plan?.type !== type)
      plan = this.#plans[row[0]] = isSchemaClass(type) ? planSchema(type, shape) : undefined;
    let target = existing;
    if (existing?.constructor !== type || !this.#reuse(existing))
      target = plan ? instantiate(plan, this.#encoderRoot) : Object.create(type.prototype);
    this.#pending.push({ row, target, kind: 'record', plan, itemType: undefined });
    return target;
  }

  #classOf(shape: Shape, declared?: Class): Class {
    const type = shape.keys && this.classes?.resolve(shape.class, declared);
    if (type) return type;
    const advice = 'List it in saving.classes, or add a migration that changes it';
    throw new Error(`The save holds a ${shape.class ?? shape.kind} where the room has none. ${advice}`);
  }

  #reuse(existing: object): boolean {
    return this.#reused.size < this.#reused.add(existing).size;
  }

  #fillSchema(target: Loose, row: Row, { fields, bare }: SchemaPlan): void {
    const values = target[VALUES];
    // Clients get the state whole, so its fields need not be marked as changed. What joins it later must be.
    const untracked = bare && this.#inState;
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at];
      const cell = row[at + 1];
      if (!field) this.#unsynced.push([target, this.#shapeOf(row).keys?.[at] as string, cell]);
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
    const isNew = Array.isArray(cell) && typeof cell[0] === 'number' && !this.#made[cell[0]];
    if (!isNew || target instanceof Schema || !(type.array || type.map)) return undefined;
    target[name] = type.array ? [] : new Map();
    return target[name];
  }

  #fillCollection({ row, target, kind, itemType }: Pending): void {
    const item = (at: number) => {
      const value = this.#readFlat(row[at], itemType) ?? this.#read(row[at], itemType);
      if (typeof itemType === 'function' && typeof value !== 'object')
        throw new Error(`The save holds a ${typeof value} where the room has a ${itemType.name}`);
      return value === LEFT_OUT ? undefined : value;
    };
    const { keys, kind: savedKind } = this.#shapeOf(row);
    if (isKeyed(kind) !== (isKeyed(savedKind) || !!keys))
      throw new Error(`The save holds a ${savedKind} where the room has a ${kind}. Add a migration`);
    const untracked = this.#inState && typeof itemType === 'function' && !target[CHANGES].isStreamCollection;
    if (keys) for (const [at, key] of keys.entries()) target.set(key, item(at + 1));
    else if (kind === 'MapSchema' && untracked) {
      for (let at = 1; at < row.length; at += 2) setUntracked(target, this.#read(row[at]), item(at + 1));
    } else if (isKeyed(kind))
      for (let at = 1; at < row.length; at += 2) target.set(this.#read(row[at]), item(at + 1));
    else {
      // A SetSchema's own `add` scans all its items for the new one, and is otherwise the same.
      const add =
        kind === 'SetSchema' ? collections.CollectionSchema.prototype.add : (target.push ?? target.add);
      for (let at = 1; at < row.length; at++) add.call(target, item(at));
    }
  }
}

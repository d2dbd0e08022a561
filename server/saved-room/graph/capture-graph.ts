import { type Classes, declaredFields, hasPrivateFields, isSchemaClass } from './classes.ts';
import {
  byteArrays,
  type Cell,
  collections,
  type Graph,
  isKeyed,
  type Kind,
  kindOf,
  type Loose,
  type Row,
  type Shape,
  VALUES,
} from './graph.ts';

export interface CaptureOptions {
  classes: Classes;
  /** Unsynced fields of schemas that are not wanted. */
  unsaved?: readonly string[];
  /** Hears of what an unsynced field holds and a save cannot, such as a socket. Anywhere else that is an error. */
  leftOut?(problem: string): void;
  /** For a migrated graph: what each plain object stands in for. */
  origins?: WeakMap<object, Shape>;
}

/** What all objects with one prototype share. */
interface Layout {
  kind: Kind;
  label?: string;
  /** A schema's synced fields. */
  declared?: string[];
  problem?: string;
  /** The shape that was last needed, and the own keys that it is for. */
  shape: number;
  ownKeys?: string[];
}

const sameKeys = (a: string[], b?: string[]) => a.length === b?.length && a.every((key, at) => key === b[at]);

class Capture {
  readonly graph: Graph = { shapes: [], rows: [] };
  readonly #objects: Loose[] = [];
  readonly #objectLayouts: Layout[] = [];
  readonly #numbers = new Map<object, number>();
  /** The rows that were reached through an unsynced field. */
  readonly #lenientRows = new Set<number>();
  readonly #layouts = new Map<unknown, Layout>();
  readonly #shapeNumbers = new Map<string, number>();
  #lenient = false;

  constructor(
    root: object,
    private readonly options: CaptureOptions,
  ) {
    this.#cell(root);
    for (let number = 0; number < this.#objects.length; number++) {
      this.#lenient = this.#lenientRows.size > 0 && this.#lenientRows.has(number);
      this.#writeRow(this.#objects[number], this.#objectLayouts[number] as Layout);
    }
  }

  #cell(value: Loose): Cell {
    switch (typeof value) {
      case 'number':
        return value === 0 && 1 / value < 0 ? ['-0'] : value;
      case 'string':
        return value.isWellFormed() ? value : ['utf16', Buffer.from(value, 'utf16le').toString('base64')];
      case 'object':
        return value === null ? null : this.#reference(value);
      case 'bigint':
        return ['bigint', String(value)];
      case 'function':
      case 'symbol':
        return this.#refuse(`a ${typeof value}, which cannot be saved`);
      default:
        return value;
    }
  }

  #reference(object: object): Cell {
    const known = this.#numbers.get(object);
    if (known !== undefined) return [known];
    const prototype = Object.getPrototypeOf(object);
    const layout = this.#layouts.get(prototype) ?? this.#addLayout(prototype);
    if (layout.problem) return this.#refuse(layout.problem);
    const number = this.#objects.push(object) - 1;
    this.#objectLayouts.push(layout);
    this.#numbers.set(object, number);
    if (this.#lenient) this.#lenientRows.add(number);
    return [number];
  }

  #addLayout(prototype: Loose): Layout {
    const layout: Layout = { kind: kindOf(prototype), shape: -1 };
    if (layout.kind === 'record' && prototype !== Object.prototype) {
      const type = prototype.constructor ?? Object;
      layout.label = this.options.classes.labelOf(type);
      if (isSchemaClass(type)) layout.declared = declaredFields(type).map(({ name }) => name);
      if (layout.label === undefined) layout.problem = `a ${type.name}, which is not in saving.classes`;
      else if (!layout.declared && hasPrivateFields(type))
        layout.problem = `a ${type.name}, whose #private fields cannot be read`;
    }
    this.#layouts.set(prototype, layout);
    return layout;
  }

  #shapeNumber(shape: Shape): number {
    const text = JSON.stringify(shape);
    if (!this.#shapeNumbers.has(text)) this.#shapeNumbers.set(text, this.graph.shapes.push(shape) - 1);
    return this.#shapeNumbers.get(text) as number;
  }

  #startRow(shape: number): Row {
    const row: Row = [shape];
    this.graph.rows.push(row);
    return row;
  }

  #writeRow(object: Loose, layout: Layout): void {
    const { kind } = layout;
    if (kind === 'record' || kind === 'dictionary') {
      this.#writeRecord(object, layout);
      return;
    }
    const origin = this.options.origins?.get(object);
    if (layout.shape < 0) layout.shape = this.#shapeNumber({ kind });
    const row = this.#startRow(origin ? this.#shapeNumber(origin) : layout.shape);
    if (isKeyed(kind)) {
      object.forEach((value: unknown, key: unknown) => {
        row.push(this.#cell(key));
        row.push(this.#cell(value));
      });
    } else if (kind in collections) for (const item of object) row.push(this.#cell(item));
    else if (kind in byteArrays)
      row.push(new Uint8Array(object.buffer, object.byteOffset, object.byteLength));
    else row.push(object.getTime());
  }

  #writeRecord(object: Loose, layout: Layout): void {
    const { kind, declared } = layout;
    const { origins, unsaved } = this.options;
    let keys = Object.keys(object);
    if (declared && unsaved && keys.length > 0) keys = keys.filter((key) => !unsaved.includes(key));
    if (origins) {
      keys = keys.filter((key) => key !== '$class');
      layout.shape = this.#shapeNumber({ kind, ...origins.get(object), class: object.$class, keys });
    } else if (!sameKeys(keys, layout.ownKeys)) {
      const fields = declared ? { keys: [...declared, ...keys], unsynced: keys } : { keys };
      layout.shape = this.#shapeNumber({ kind, class: layout.label, ...fields });
      layout.ownKeys = keys;
    }
    const row = this.#startRow(layout.shape);
    if (declared) {
      const values = object[VALUES];
      for (let index = 0; index < declared.length; index++) row.push(this.#cell(values[index]));
      this.#lenient = true;
    }
    for (const key of keys) row.push(this.#cell(object[key]));
  }

  #refuse(what: string): Cell {
    const { rows } = this.graph;
    const problem = `${this.#pathTo(rows.length - 1, (rows.at(-1) as Row).length)} is ${what}`;
    if (!this.#lenient) throw new Error(problem);
    this.options.leftOut?.(problem);
    return ['left out'];
  }

  /** Names a cell by its class and field or, with no class, by the way to it. */
  #pathTo(number: number, at: number): string {
    const { rows, shapes } = this.graph;
    const shape = shapes[(rows[number] as Row)[0]] as Shape;
    const step = shape.keys ? `.${shape.keys[at - 1]}` : '[…]';
    if (shape.class !== undefined) return shape.class + step;
    if (number === 0) return step.slice(1);
    const refers = (cell: Cell) => Array.isArray(cell) && cell[0] === number;
    const parent = rows.findIndex((row) => row.some(refers));
    return this.#pathTo(parent, (rows[parent] as Row).findIndex(refers)) + step;
  }
}

export const captureGraph = (root: object, options: CaptureOptions): Graph =>
  new Capture(root, options).graph;

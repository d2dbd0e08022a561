// A graph as plain objects, `Map`s, `Set`s and arrays, and back. That needs none of the room's classes, so it is
// what a migration works on.
import { declaredFields, isSchemaClass } from '../../colyseus/schema.ts';
import { bytesOf, decodePrimitive, encodePrimitive, LEFT_OUT, makeEmpty, makeValue } from './cells.ts';
import type { Classes } from './classes.ts';
import {
  byteArrays,
  type Cell,
  cellAt,
  collections,
  type Graph,
  isKeyed,
  isObject,
  type Kind,
  kindIn,
  type Loose,
  type Row,
  rowIn,
  type Shape,
  Shapes,
  setField,
  shapeOf,
} from './graph.ts';

const plainKinds: Partial<Record<Kind, Kind>> = {
  MapSchema: 'Map',
  ArraySchema: 'Array',
  SetSchema: 'Set',
  CollectionSchema: 'Array',
  StreamSchema: 'Array',
  StateView: 'Array',
};

export class PlainGraph {
  /** What each plain object stands for. */
  readonly #origins = new WeakMap<object, { shape: Shape; refId?: number | null }>();
  /** Tokens for what a resumed room has of its own. */
  readonly #tokens = new WeakMap<object, Cell>();
  readonly #made = new Map<number, object>();

  constructor(private readonly graph: Graph) {}

  /** What is at the end of a path of keys from the root. */
  read(...path: string[]): Loose {
    const unfilled: [Row, Loose][] = [];
    const revive = (cell: Cell): unknown => {
      if (!Array.isArray(cell)) return cell;
      const number = rowIn(cell);
      if (number === undefined)
        return cell[0] === 'own' ? this.#tokenFor(cell) : decodePrimitive(cell as ['-0']);
      if (!this.#made.has(number)) this.#made.set(number, this.#make(number, unfilled));
      return this.#made.get(number);
    };
    const value = revive(cellAt(this.graph, path));
    for (const [row, target] of unfilled) {
      const { kind, keys, indexed } = shapeOf(this.graph, row);
      const values = row.slice(1).map(revive);
      if (Array.isArray(target) || target instanceof Set) {
        const items = indexed ? values.filter((_, at) => at > 1 && at % 2 === 1) : values;
        for (const item of items)
          if (item !== LEFT_OUT) Array.isArray(target) ? target.push(item) : target.add(item);
        continue;
      }
      for (let at = 0; at < values.length; at += keys ? 1 : 2) {
        const [key, field] = keys ? [keys[at], values[at]] : [values[at], values[at + 1]];
        if (key === LEFT_OUT || field === LEFT_OUT) continue;
        if (isKeyed(kind)) target.set(key, field);
        else setField(target, key as string, field);
      }
    }
    return value;
  }

  /** A new graph of what `read` gave, as it is now. */
  write(root: object, classes: Classes): Graph {
    const shapes = new Shapes();
    const numbers = new Map<Loose, number>([[root, 0]]);
    const cellOf = (value: unknown): Cell => {
      if (typeof value === 'function' || typeof value === 'symbol')
        throw new Error(`A migration made a ${typeof value}, which cannot be saved`);
      if (!isObject(value)) return encodePrimitive(value);
      const token = this.#tokens.get(value);
      if (!token && !numbers.has(value)) numbers.set(value, numbers.size);
      return token ?? [numbers.get(value) as number];
    };
    const graph: Required<Graph> = { shapes: shapes.list, rows: [], refIds: [] };
    for (const object of numbers.keys()) {
      const [shape, values] = this.#describe(object, classes);
      const cells = shape.kind in byteArrays ? [bytesOf(object)] : values.map(cellOf);
      graph.rows.push([shapes.numberOf(shape), ...cells]);
      const origin = this.#origins.get(object);
      // Its items have lost their indexes, so clients must take it for a new collection.
      graph.refIds.push(origin?.shape.indexed ? null : (origin?.refId ?? null));
    }
    return graph;
  }

  #tokenFor(cell: Cell): object {
    const token = {};
    this.#tokens.set(token, cell);
    return token;
  }

  #make(number: number, unfilled: [Row, Loose][]): object {
    const row = this.graph.rows[number] as Row;
    const shape = shapeOf(this.graph, row);
    if (shape.kind === 'Date' || shape.kind in byteArrays) return makeValue(shape.kind, row[1]);
    const made =
      shape.class === undefined ? makeEmpty(plainKinds[shape.kind] ?? shape.kind) : { $class: shape.class };
    this.#origins.set(made, { shape, refId: this.graph.refIds?.[number] });
    unfilled.push([row, made]);
    return made;
  }

  #describe(object: Loose, classes: Classes): [Shape, unknown[]] {
    const { kind = kindIn(object), unsynced } = this.#origins.get(object)?.shape ?? {};
    if (kind in byteArrays) return [{ kind }, []];
    if (kind === 'Date') return [{ kind }, [object.getTime()]];
    if (isKeyed(kind)) return [{ kind }, [...object].flat()];
    if (kind in collections || kind === 'StateView') return [{ kind }, [...object]];
    const type = Object.getPrototypeOf(object)?.constructor ?? Object;
    const label = type === Object ? object.$class : (classes.labelOf(type) ?? type.name);
    const declared = isSchemaClass(type) ? declaredFields(type).map(({ name }) => name) : [];
    const keys = [...declared, ...Object.keys(object).filter((key) => key !== '$class')];
    return [{ kind, class: label, keys, unsynced }, keys.map((key) => object[key])];
  }
}

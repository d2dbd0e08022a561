// A codec compares plain data of one shape with what clients were last sent, and writes the difference.
// Its loop is generated source, so that the engine compiles it for that shape alone. Code shared by all shapes
// would look up every property by name, and box every number that it passes on.
import type { TypeContext } from '@colyseus/schema';
import { out } from './patch-writer.ts';
import type { Any, PrimitiveShape, SchemaClass } from './shape.ts';

/** The objects of one shape, a row each. */
export interface Table {
  rowCount: number;
  /** A row's ref id and then its numbers, side by side and unboxed. NaN stands for undefined. */
  numbers: Float64Array;
  others: unknown[];
  freeRows: number[];
}

/** A copy of what some clients were last sent. */
export class Sent {
  /** By the number of the object's codec. */
  readonly tables: Table[] = [];
  /** The world that is being compared, its cache, its tick, and the ticks since the last comparison. */
  world: unknown;
  cache: unknown;
  tick = 0;
  elapsedTicks = 0;
  #nextRef: number;
  readonly #freeRefs: number[] = [];
  readonly #droppedRefs: number[] = [];

  constructor(
    readonly types: TypeContext,
    firstRef: number,
  ) {
    this.#nextRef = firstRef;
  }

  beginPatch(world: { tick: number }, cache: unknown): void {
    this.cache = cache;
    this.world = world;
    this.elapsedTicks = world.tick - this.tick;
    this.tick = world.tick;
    // A client forgets a dropped object only at the end of the patch, so its id is free from the next one on.
    while (this.#droppedRefs.length > 0) this.#freeRefs.push(this.#droppedRefs.pop() as number);
  }

  /** Ids are used again, which keeps them short on the wire. */
  takeRef(): number {
    return this.#freeRefs.pop() ?? this.#nextRef++;
  }

  dropRef(ref: number): void {
    this.#droppedRefs.push(ref);
  }
}

/**
 * Updates each of `nodes` from the item beside it, starting at `at`. It returns the place at which it stopped: the end of
 * either list, an item that has no node, or one whose id is not that in `ids`.
 */
export type Run = (sent: Sent, nodes: unknown[], items: unknown[], at: number, ids?: unknown[]) => number;

/** A node is the copy of one object or collection: a row's number, or a record of the collection's items. */
export interface Codec<Node = Any> {
  /** An empty node for this value, which `update` then fills. */
  create(sent: Sent, value: Any): Node;
  refOf(sent: Sent, node: Node): number;
  /** Writes how `value` differs from the node, and brings the node up to date. */
  update(sent: Sent, node: Node, value: Any): void;
  /** Writes all that the node holds, for a client that has just joined. */
  writeAll(sent: Sent, node: Node): void;
  /** Frees the node and all within it. */
  release(sent: Sent, node: Node): void;
  /** For objects: makes a loop that does what `update` does, for items that hold their ids in the property `key`. */
  generateRun?(key?: string): Run;
  /** For a union: whether the value is still of the node's option, and that option's class. */
  fits?(node: Node, value: Any): boolean;
  classOf?(node: Node): SchemaClass;
}

/** Writes the value of an operation that adds this node. */
export function writeRef(sent: Sent, codec: Codec, node: unknown): void {
  out.index(codec.refOf(sent, node));
  if (codec.classOf) out.typeId(sent.types.getTypeId(codec.classOf(node)) as number);
}

/** The bytes of a value of the wrong type would make a client misread the rest of the patch. */
export function checkType({ type, path }: PrimitiveShape, value: unknown): void {
  const expected = type === 'string' ? type : 'number';
  if (type === 'boolean' || typeof value === expected) return;
  throw new Error(`${path} must be a ${expected}, but is ${value === null ? 'null' : typeof value}`);
}

let generated = 0;

/**
 * Makes a function whose body can use its parameters, `out` and the names in `scope`.
 * A game's own text may enter the body only through `JSON.stringify`.
 */
export function generate<Generated = Codec['update']>(
  body: string,
  scope: Record<string, unknown>,
  parameters = 'sent, node, value',
): Generated {
  // The number keeps the engine from sharing one function, and what it has learnt of types, between shapes.
  // The global NaN would be looked up by a call, and a call anywhere in a loop has each of its rounds check all anew.
  const source = `'use strict'; const NaN = 0 / 0; return function update${generated++}(${parameters}) {${body}\n}`;
  return new Function('out', ...Object.keys(scope), source)(out, ...Object.values(scope));
}

import type { TypeContext } from '@colyseus/schema';
import { type Codec, Sent } from './codec.ts';
import { ArrayCodec, MapCodec } from './collection-codecs.ts';
import { ObjectCodec } from './object-codec.ts';
import type { ObjectShape, Shape, UnionShape } from './shape.ts';
import { TrackedMapCodec } from './tracked-map-codec.ts';

const ROOT_REF = 0;

/** A node is the option's own node and the option's index, in one number. */
function unionCodec({ options, choose }: UnionShape, codecs: Codec<number>[]): Codec<number> {
  const count = options.length;
  const codecOf = (node: number) => codecs[node % count] as Codec<number>;
  const rowOf = (node: number) => Math.floor(node / count);
  return {
    create(sent, value) {
      const option = choose(value);
      return codecOf(option).create(sent, value) * count + option;
    },
    refOf: (sent, node) => codecOf(node).refOf(sent, rowOf(node)),
    update: (sent, node, value) => codecOf(node).update(sent, rowOf(node), value),
    writeAll: (sent, node) => codecOf(node).writeAll(sent, rowOf(node)),
    release: (sent, node) => codecOf(node).release(sent, rowOf(node)),
    fits: (node, value) => choose(value) === node % count,
    classOf: (node) => (options[node % count] as ObjectShape).Class,
  };
}

function compile(root: ObjectShape): ObjectCodec {
  let tables = 0;
  const codecOf = (shape: Shape): Codec => {
    if (shape.kind === 'object') return new ObjectCodec(shape, tables++, codecOf);
    if (shape.kind === 'union') return unionCodec(shape, shape.options.map(codecOf));
    if (shape.kind === 'primitive') throw new Error('A primitive is encoded by what holds it');
    const itemCodec = shape.item.kind === 'primitive' ? undefined : codecOf(shape.item);
    if (shape.kind === 'array') return new ArrayCodec(shape, itemCodec);
    return shape.changes ? new TrackedMapCodec(shape, itemCodec as Codec) : new MapCodec(shape, itemCodec);
  };
  return codecOf(root) as ObjectCodec;
}

const compiled = new WeakMap<ObjectShape, ObjectCodec>();

/** Writes plain data to `out` as the fields of a Colyseus state, with no `Schema` object in between. */
export class ShapeEncoder {
  readonly #codec: ObjectCodec;
  readonly #sent: Sent;
  readonly #root: number;

  /** `types` must be those of the handshake. The objects within the state get ref ids from `firstRef` up. */
  constructor(shape: ObjectShape, types: TypeContext, firstRef = ROOT_REF + 1) {
    this.#codec = compiled.get(shape) ?? compile(shape);
    compiled.set(shape, this.#codec);
    this.#sent = new Sent(types, firstRef);
    this.#root = this.#codec.create(this.#sent, undefined, ROOT_REF);
  }

  /** Writes what has changed since the last call. */
  writeChanges(value: unknown, world: { tick: number }, cache?: unknown): void {
    this.#sent.beginPatch(world, cache);
    this.#codec.update(this.#sent, this.#root, value);
  }

  /** Writes the state as of the last `writeChanges`. The game's data may be further on by now, and not yet stored. */
  writeAll(): void {
    this.#codec.writeAll(this.#sent, this.#root);
  }
}

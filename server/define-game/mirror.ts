import type { ArraySchema, MapSchema, Schema } from '@colyseus/schema';
import type { z } from 'zod';
import { copyFields } from './view/copy-into.ts';
import type { Any, ObjectShape } from './view/shape.ts';
import { type Sources, shapeOfClass } from './view/shape-of-class.ts';
import { type Smooth, shapeOfZod } from './view/shape-of-zod.ts';
import { definitionOf } from './zod-shape.ts';

type Missing = null | undefined;

/** What holds an item that a Colyseus collection cannot hold itself. */
type Box<Item> = Schema & { value: MirroredValue<Item> };

type MirroredItem<Item> = [MirroredValue<Item>] extends [ArraySchema<Any> | MapSchema<Any>]
  ? Box<Item>
  : MirroredValue<Item>;

type MirroredList<Item> = [Extract<Item, Missing>] extends [never]
  ? [Item] extends [{ id: string | number }]
    ? MapSchema<Mirrored<Item>>
    : ArraySchema<MirroredItem<Item>>
  : ArraySchema<Box<Item>>;

type MirroredTuple<Tuple extends readonly unknown[]> = Tuple extends
  | readonly number[]
  | readonly string[]
  | readonly boolean[]
  ? ArraySchema<Tuple[number]>
  : Schema & { [At in keyof Tuple & `${number}` as `_${At}`]: MirroredValue<Tuple[At]> };

type MirroredValue<Value> = Value extends null
  ? undefined
  : Value extends readonly unknown[]
    ? number extends Value['length']
      ? MirroredList<Value[number]>
      : MirroredTuple<Value>
    : Value extends object
      ? string extends keyof Value
        ? MapSchema<MirroredItem<NonNullable<Value[keyof Value]>>>
        : Mirrored<Value>
      : Value;

/** What a client sees of some plain data. A list of things that have an `id` is a map, and null is undefined. */
export type Mirrored<Shown> = Schema & { [Key in keyof Shown]: MirroredValue<Shown[Key]> };

export interface MirrorOptions {
  /**
   * The numbers that move smoothly, each with the error that a client's value may have: `{ x: 0.05, y: 0.05 }`.
   * A key is a field's name, or the end of its path, such as `'enemies.x'`.
   */
  smooth?: Smooth;
}

/** Spread it into a game's definition. */
export interface Projection<World, View> {
  view: new () => View;
  project(world: World, view: View): void;
}

const shapes = new WeakMap<object, ObjectShape>();

/** The shape of a game's view, unless the game fills the view with a `project` of its own. */
export function mirroredShapeOf({
  view,
  project,
}: {
  view: unknown;
  project: object;
}): ObjectShape | undefined {
  const shape = shapes.get(project);
  return shape?.Class === view ? shape : undefined;
}

function projectionOf(shape: ObjectShape): Projection<Any, Any> {
  const project = (world: unknown, view: unknown) => copyFields(shape, view, world, world);
  shapes.set(project, shape);
  return { view: shape.Class, project };
}

/** A game's `view` and `project`, which show every client the part of the world that this schema describes. */
export function mirror<Shown extends object>(
  shown: z.ZodType<Shown>,
  options: MirrorOptions = {},
): Projection<Shown, Mirrored<Shown>> {
  if (definitionOf(shown)?.type !== 'object')
    throw new Error('Pass mirror a zod object, such as World.omit({ rng: true })');
  const { smooth, ...others } = options;
  const [other] = Object.keys(others);
  if (other !== undefined) throw new Error(`mirror has no option "${other}". Its one option is smooth`);
  if (smooth && !definitionOf(shown).shape.tick) throw new Error('smooth needs `tick` in what mirror shows');
  return projectionOf(shapeOfZod(shown, 'world', smooth));
}

/**
 * Like `mirror`, but into a Colyseus schema of the game's own, which chooses each field's type on the wire. A field
 * comes from the world's field of the same name, unless `sources` says how to work it out.
 */
export function mirrorInto<World, View extends Schema, Cache = undefined>(
  View: new () => View,
  sources: Sources<World, Cache, World, View> = {},
): Projection<World, View> {
  return projectionOf(shapeOfClass(View as Any, sources, 'view'));
}

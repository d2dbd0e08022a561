import { Metadata } from '@colyseus/schema';
import type { z } from 'zod';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { Simulation } from '../simulation.ts';
import { definitionOf } from '../zod-shape.ts';
import { copyInto } from './copy-into.ts';
import { type Any, defineClass, type ObjectShape, type SchemaClass } from './shape.ts';
import { MOST_FIELDS, type Smooth, shapeOfZod } from './shape-of-zod.ts';

/** What a character alone sees. Its client has it as `session.mine`. */
export interface Mine<World = Any, Shown extends object = Any, Cache = Any> {
  /** A zod object. As with `mirror`, a field that it does not list is not sent. */
  schema: z.ZodType<Shown>;
  /** Runs after each stored tick, for each character whose player is here. It must not change the world. */
  of(world: World, character: string, cache: Cache): NoInfer<Shown> | undefined;
  /** As in `mirror`. */
  smooth?: Smooth;
}

const FIELD = 'mine';

const shapes = new WeakMap<Mine, ObjectShape>();

function shapeOfMine(mine: Mine): ObjectShape {
  const shape = shapes.get(mine) ?? shapeOfZod(mine.schema, FIELD, mine.smooth);
  shapes.set(mine, shape);
  return shape;
}

const fieldsOf = (View: unknown): string[] => Object.keys(Metadata.getFields(View));

/** The state as clients know it: the view and one more field, `mine`. The shape has that field alone. */
export function stateWithMine(View: SchemaClass, mine: Mine): ObjectShape {
  const shape = shapeOfMine(mine);
  return {
    kind: 'object',
    Class: defineClass(View.name, [[FIELD, shape.Class]], View),
    fields: [{ name: FIELD, index: fieldsOf(View).length, shape, source: (own) => own }],
  };
}

/** What the game's `mine.of` gives. Rules need not know a character before it has joined, so it is not asked sooner. */
export function ownDataOf({ game, state, cache }: Simulation, character: string): unknown {
  const isPresent = state.characters.some(({ id, present }) => present && id === character);
  return isPresent ? game.mine?.of(state.world, character, cache) : undefined;
}

/** What that character's client has as `session.mine`. */
export function mineOf(simulation: Simulation, character: string): Any {
  const { mine } = simulation.game;
  const own = mine && ownDataOf(simulation, character);
  if (!own) return undefined;
  return copyInto(shapeOfMine(mine), undefined, own, simulation.state.world);
}

export function* mineMistakes({ view, mine }: Record<string, Any>): Generator<string> {
  if (mine === undefined) return;
  if (definitionOf(mine?.schema)?.type !== 'object' || typeof mine.of !== 'function')
    return yield 'mine must be { schema, of }: a zod object, and a function of the world and a character';
  const unknown = Object.keys(mine).find((key) => !['schema', 'of', 'smooth'].includes(key));
  if (unknown) yield `There is no field "mine.${unknown}". The fields are schema, of and smooth`;
  if (mine.of.constructor.name === 'AsyncFunction') yield 'mine.of is async, but must finish within the tick';
  const fields = fieldsOf(view);
  if (fields.includes(FIELD))
    yield 'Rename the field "mine" of the view: clients get their own part under that name';
  if (fields.length >= MOST_FIELDS) yield `With mine, the view can have at most ${MOST_FIELDS - 1} fields`;
  if (mine.smooth && !fields.includes('tick')) yield 'mine.smooth needs `tick` in the view';
  try {
    shapeOfMine(mine);
  } catch (error) {
    yield messageOf(error);
  }
}

import { Encoder, Reflection, type Schema, type TypeContext } from '@colyseus/schema';
import { limits } from '../../../shared/protocol/limits.ts';
import { sendWellFormedText } from '../../colyseus/view-text.ts';
import type { Game } from '../define-game.ts';
import { mirroredShapeOf } from '../mirror.ts';
import type { Simulation } from '../simulation.ts';
import { ownDataOf, stateWithMine } from './mine.ts';
import { out } from './patch-writer.ts';
import type { Any, ObjectShape, SchemaClass } from './shape.ts';
import { ShapeEncoder } from './shape-encoder.ts';

/** Writes one part of a client's state to `out`. */
export interface ViewEncoder {
  /** What has changed in the world since the last call. Call it only while the world is as it was stored. */
  writeChanges(): void;
  /** The state as of that call. */
  writeAll(): void;
}

/** What all rooms of a game tell their clients about its state. */
interface StateLayout {
  State: SchemaClass;
  types: TypeContext;
  handshake: Uint8Array;
  mine?: ObjectShape;
}

/** Each client's own objects are numbered apart from the view's, so that no id tells how many another has. */
const FIRST_OWN_REF = 2 ** 30;

const layouts = new WeakMap<Game, StateLayout>();

function describe(game: Game): StateLayout {
  const { view, mine: declared } = game;
  const mine = declared && stateWithMine(view as Any, declared);
  const State = mine?.Class ?? (view as Any);
  // Before the first instance, for which Colyseus notes each field's encoder for good.
  if (!mirroredShapeOf(game)) sendWellFormedText(State);
  // Colyseus encodes a handshake in a buffer of this size, and complains on the console if that is too small.
  const usualBytes = Encoder.BUFFER_SIZE;
  Encoder.BUFFER_SIZE = limits.viewBufferBytes;
  try {
    const encoder = new Encoder(new State());
    return { State, mine, types: encoder.context, handshake: Reflection.encode(encoder) };
  } finally {
    Encoder.BUFFER_SIZE = usualBytes;
  }
}

export function layoutOf(game: Game): StateLayout {
  const layout = layouts.get(game) ?? describe(game);
  layouts.set(game, layout);
  return layout;
}

/** Shared by all rooms. An encoder whose view outgrows it makes a larger one of its own. */
const schemaBuffer = new Uint8Array(limits.viewBufferBytes);

/** Gives the encoder that tracks a view's changes. */
type Adopt = (view: Schema) => Encoder;

/** For a game that fills Colyseus's objects with a `project` of its own. */
function projectingEncoder(simulation: Simulation, adopt: Adopt): ViewEncoder {
  const { State } = layoutOf(simulation.game);
  const view = new State();
  simulation.project(view);
  const encoder = adopt(view);
  encoder.sharedBuffer = schemaBuffer;
  encoder.discardChanges();
  return {
    writeChanges() {
      simulation.project(view);
      if (!encoder.hasChanges) return;
      out.append(encoder.encode());
      encoder.discardChanges();
    },
    writeAll: () => out.append(encoder.encodeAll()),
  };
}

/** Of what everybody sees. It starts from the world as it is now. */
export function publicEncoder(
  simulation: Simulation,
  adopt: Adopt = (view) => new Encoder(view),
): ViewEncoder {
  const { game, state } = simulation;
  const shape = mirroredShapeOf(game);
  if (!shape) return projectingEncoder(simulation, adopt);
  const encoder = new ShapeEncoder(shape, layoutOf(game).types);
  const writeChanges = () => encoder.writeChanges(state.world, state.world, simulation.cache);
  out.rewind(0);
  writeChanges();
  return { writeChanges, writeAll: () => encoder.writeAll() };
}

/** Of what one character alone sees, if the game has such a part. It starts empty. */
export function ownEncoder(simulation: Simulation, character: string): ViewEncoder | undefined {
  const { mine, types } = layoutOf(simulation.game);
  if (!mine) return undefined;
  const encoder = new ShapeEncoder(mine, types, FIRST_OWN_REF);
  return {
    writeChanges: () => encoder.writeChanges(ownDataOf(simulation, character), simulation.state.world),
    writeAll: () => encoder.writeAll(),
  };
}

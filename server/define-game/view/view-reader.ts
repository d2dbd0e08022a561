import { Protocol } from '@colyseus/core';
import { Decoder } from '@colyseus/schema';
import { Motion } from '../../../shared/net/motion.ts';
import { mirroredShapeOf } from '../mirror.ts';
import type { Simulation } from '../simulation.ts';
import { out } from './patch-writer.ts';
import type { Any } from './shape.ts';
import { layoutOf, publicEncoder } from './view-encoder.ts';

/** For the test kit: returns a function that brings one view up to date, as a client would have it, and gives it. */
export function viewReader(simulation: Simulation): () => Any {
  const { game } = simulation;
  if (!mirroredShapeOf(game)) {
    const view = new game.view();
    return () => {
      simulation.project(view);
      return view;
    };
  }
  const { State, types } = layoutOf(game);
  const encoder = publicEncoder(simulation);
  const decoder = new Decoder(new State(), types);
  const motion = new Motion(decoder.state);
  const receive = (write: () => void) => {
    out.begin(Protocol.ROOM_STATE_PATCH);
    write();
    decoder.decode(out.message(), { offset: 1 });
    motion.update();
    return decoder.state;
  };
  receive(encoder.writeAll);
  return () => receive(encoder.writeChanges);
}

import { Reflection } from '@colyseus/schema';
import { out } from '../../server/define-game/view/patch-writer.ts';
import { layoutOf, publicEncoder } from '../../server/define-game/view/view-encoder.ts';
import { bareWorld, newPlayer } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { CENTRE, tileAt } from '../../shared/island/terrain.ts';

/** The tile so far east and south of the crystal. */
export const at = (dx, dy) => tileAt(CENTRE + dx, CENTRE + dy);
export const NIGHT_MS = 90_000;

/** A bare island on which no wave comes tonight, with p1 ready two tiles south of the crystal, after one tick. */
export function stage(arrange = (_world, _player) => {}) {
  const world = bareWorld(1);
  const player = { ...newPlayer('p1', 'Ada'), present: true, ready: true };
  world.players.push(player);
  world.wave.day = 1;
  arrange(world, player);
  const characters = world.players.map(({ id, name, present }) => ({ id, name, present }));
  const run = runGame(island, { state: { world, characters, paused: false } });
  run.step();
  return { run, world, player, ask: (type, input) => run.request('p1', type, input)?.code ?? 'done' };
}

/** A room's encoder on a run's world, and clients that decode it as the SDK does. It takes the cache's marks, so the run's own view must go unused. */
export function broadcast(run) {
  const encoder = publicEncoder({ game: island, state: run.state, cache: run.cache });
  const decoders = [];
  function write(contents) {
    out.begin(0);
    contents();
    return Buffer.from(out.message().subarray(1));
  }
  function patch() {
    const bytes = write(encoder.writeChanges);
    for (const decoder of decoders) decoder.decode(bytes);
    return bytes;
  }
  function connect() {
    patch();
    const decoder = Reflection.decode(layoutOf(island).handshake);
    decoder.decode(write(encoder.writeAll));
    return decoder;
  }
  return { patch, connect, join: () => decoders[decoders.push(connect()) - 1].state };
}

/** What a view that has never been projected into shows of a world. */
export function freshView(world) {
  const view = new island.view();
  island.project(world, view);
  return view.toJSON();
}

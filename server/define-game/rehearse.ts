import type { MovableWorlds } from '../core/placement.ts';
import { openNewest, requireWorld } from '../storage/history.ts';
import type { Store } from '../storage/store.ts';
import { type Game, requireGame } from './define-game.ts';
import { Simulation } from './simulation.ts';
import { openSnapshot } from './snapshot.ts';
import { publicEncoder } from './view/view-encoder.ts';

/**
 * Returns a function that opens a world's newest save and encodes its view, once for each game. That compiles the
 * game's parsers and its view's code. It replays no journal and writes nothing.
 */
export function rehearser(store: Store, games: readonly Game[]): MovableWorlds['rehearse'] {
  const rehearsed = new Set<Game>();
  return async (id, gameId) => {
    const game = requireGame(games, gameId);
    if (rehearsed.has(game)) return;
    rehearsed.add(game);
    const stored = await requireWorld(store, id);
    const { snapshot } = await openNewest(
      store,
      stored,
      async (bytes) => (await openSnapshot(game, bytes)).state,
    );
    publicEncoder(new Simulation(game, snapshot)).writeAll();
  };
}

import type { IslandEvent } from '../../../../shared/island/events.ts';
import { type CommandContext, type Context, ListChanges } from '../../../define-game/game-api.ts';
import type { Enemy, Obstacle, Structure, World } from '../world.ts';
import { EnemyIndex } from './enemy-index.ts';
import { TileIndex } from './tile-index.ts';

/** All that is not saved. What rules read from it follows from the world alone. */
export interface Cache {
  tiles: TileIndex;
  enemies: EnemyIndex;
  /** For the view, which reads only what is reported here. Rules write to it, and never read. */
  changes: {
    enemies: ListChanges<Enemy>;
    structures: ListChanges<Structure>;
    obstacles: ListChanges<Obstacle>;
  };
}

export type IslandContext = Context<Cache, IslandEvent>;
export type IslandCommandContext = CommandContext<Cache, IslandEvent>;

export const buildCache = (world: World): Cache => ({
  tiles: new TileIndex(world),
  enemies: new EnemyIndex(world.enemies),
  changes: { enemies: new ListChanges(), structures: new ListChanges(), obstacles: new ListChanges() },
});

import type { IslandEvent } from '../../../../shared/island/events.ts';
import type { CommandContext, Context } from '../../../define-game/game-api.ts';
import type { World } from '../world.ts';
import { Changes } from './changes.ts';
import { EnemyIndex } from './enemy-index.ts';
import { TileIndex } from './tile-index.ts';

/** All that is not saved. What rules read from it follows from the world alone. */
export interface Cache {
  tiles: TileIndex;
  enemies: EnemyIndex;
  changes: Changes;
}

export type IslandContext = Context<Cache, IslandEvent>;
export type IslandCommandContext = CommandContext<Cache, IslandEvent>;

export const buildCache = (world: World): Cache => ({
  tiles: new TileIndex(world),
  enemies: new EnemyIndex(world.enemies),
  changes: new Changes(),
});

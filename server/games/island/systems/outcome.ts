import { strangerRules } from '../../../../shared/island/content.ts';
import { TICK_MS } from '../../../define-game/game-api.ts';
import { removeEnemy, shiftClock } from '../board.ts';
import type { IslandContext } from '../cache/cache.ts';
import { hasNoOwner } from '../players.ts';
import type { Enemy, World } from '../world.ts';

export function endGame(world: World, context: IslandContext, outcome: 'won' | 'lost'): void {
  world.outcome = outcome;
  context.emit({ type: 'outcome', outcome });
  if (outcome === 'won') context.mark('Victory', 'victory');
  else context.mark('The crystal fell', 'defeat');
  if (!hasNoOwner(world)) return;
  // Nobody can retry or delete such an island, so it ends by itself, once its players have had time to talk.
  context.setOpen(false);
  context.setAlarm('end', strangerRules.endAfterMs);
}

/** Runs last, so that no system has enemies taken from under it. */
export function settleOutcome(world: World, context: IslandContext): void {
  if (world.outcome === 'playing' && world.crystal.health === 0) endGame(world, context, 'lost');
  if (world.outcome === 'playing') return;
  world.shots = [];
  world.blows = [];
  if (world.outcome === 'lost') return;
  while (world.enemies.length > 0) removeEnemy(context.cache, world.enemies.at(-1) as Enemy);
  world.wave.left = 0;
  world.crystal.health = Math.max(1, world.crystal.health);
}

/** Ticks go on behind the summary, but the time of day does not. */
export function holdClock(world: World): void {
  shiftClock(world, -TICK_MS);
}

import type { IslandContext } from './cache/cache.ts';
import { passTime } from './systems/day-cycle.ts';
import { fireTowers } from './systems/defences.ts';
import { moveEnemies } from './systems/enemies.ts';
import { holdClock, settleOutcome } from './systems/outcome.ts';
import { landProjectiles } from './systems/projectiles.ts';
import { tendPlayers } from './systems/recovery.ts';
import { sustainScenario } from './systems/scenario.ts';
import { tendStrangers } from './systems/strangers.ts';
import { swingWeapons } from './systems/swings.ts';
import { walkPlayers } from './systems/walking.ts';
import { landWave } from './systems/waves.ts';
import type { World } from './world.ts';

function play(world: World, context: IslandContext): void {
  passTime(world, context);
  landWave(world, context);
  swingWeapons(world, context);
  fireTowers(world, context);
  landProjectiles(world, context);
  tendPlayers(world, context);
  sustainScenario(world, context);
  moveEnemies(world, context);
  settleOutcome(world, context);
}

export function step(world: World, context: IslandContext): void {
  walkPlayers(world, context);
  if (world.outcome === 'playing') play(world, context);
  else holdClock(world);
  tendStrangers(world, context);
}

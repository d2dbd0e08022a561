import { z } from 'zod';
import { difficulties } from '../../../shared/island/content.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { MAX_ISLAND_SIZE } from '../../../shared/island/terrain.ts';
import { buildCache } from './cache/cache.ts';
import { bareWorld } from './entities.ts';
import { plant } from './nature.ts';
import { setUpSiege } from './systems/scenario.ts';
import { hasStandingArmy } from './systems/waves.ts';
import { phaseMs, type Scenario, type World } from './world.ts';

export const optionsSchema = z
  .strictObject({
    difficulty: z.enum(difficulties),
    /** Outweighs `days`. */
    endless: z.boolean(),
    days: z.int().min(1).max(islandLimits.days),
    dawnMs: phaseMs,
    dayMs: phaseMs,
    duskMs: phaseMs,
    nightMs: phaseMs,
    /** How long after the first dawn the world begins. */
    offsetMs: z.int().min(0).max(islandLimits.amount),
  })
  .partial();

export type IslandOptions = z.infer<typeof optionsSchema>;

export function createWorld(setup: { seed: number; options?: IslandOptions; scenario?: string }): World {
  const { options = {} } = setup;
  const world = bareWorld(setup.seed);
  world.scenario = (setup.scenario as Scenario | undefined) ?? null;
  world.difficulty = options.difficulty ?? world.difficulty;
  world.days = options.endless || world.scenario ? 0 : (options.days ?? world.days);
  for (const field of ['offsetMs', 'dawnMs', 'dayMs', 'duskMs', 'nightMs'] as const) {
    world.clock[field] = options[field] ?? world.clock[field];
  }
  if (hasStandingArmy(world)) {
    world.size = MAX_ISLAND_SIZE;
    setUpSiege(world, buildCache(world));
  } else plant(world, buildCache(world));
  return world;
}

import { levelOf, structureTypes, TOWER_RELOAD_TICKS } from '../../../../shared/island/content.ts';
import { tileX, tileY } from '../../../../shared/island/terrain.ts';
import type { Cache, IslandContext } from '../cache/cache.ts';
import { TOWER_SHIFTS } from '../cache/tile-index.ts';
import type { Enemy, Structure, World } from '../world.ts';
import { launchShot } from './projectiles.ts';

/** Shoots at the nearest enemies, which a client can work out too, so the view says only when. */
function fire(world: World, { enemies, changes }: Cache, structure: Structure): void {
  const { range = 0, flightTicks = 0 } = structureTypes[structure.kind];
  const { damage = 0, targets = 1 } = levelOf(structure);
  const count = enemies.findNearest(tileX(structure.tile), tileY(structure.tile), range, world.tick, targets);
  if (count === 0) return;
  structure.firedTick = world.tick;
  changes.structures.changed(structure);
  for (let rank = 0; rank < count; rank++)
    launchShot(world, enemies.found[rank] as Enemy, damage, flightTicks);
}

export function fireTowers(world: World, { cache }: IslandContext): void {
  if (world.enemies.length === 0) return;
  for (const tower of cache.tiles.towers[world.tick % TOWER_SHIFTS] as Structure[]) {
    if (tower.firedTick === 0 || world.tick >= tower.firedTick + TOWER_RELOAD_TICKS)
      fire(world, cache, tower);
  }
}

export function springTrap(world: World, cache: Cache, tile: number): void {
  const trap = cache.tiles.structures.get(tile);
  if (trap?.firedTick === 0) fire(world, cache, trap);
}

// Changes to a running world that its cache has to follow.
import { ENEMY_CLEARANCE, type Site } from '../../../shared/island/placement.ts';
import { tileX, tileY } from '../../../shared/island/terrain.ts';
import { clamp } from '../../../shared/math/clamp.ts';
import type { Cache } from './cache/cache.ts';
import { takeId } from './entities.ts';
import { cutLegsAt } from './paths.ts';
import { type Enemy, LONGEST_OFFSET_MS, type Obstacle, type Structure, type World } from './world.ts';

export function addStructure(world: World, cache: Cache, structure: Structure): void {
  world.structures.push(structure);
  cache.changes.structures.added(structure);
  cache.tiles.structures.set(structure.tile, structure);
  cache.tiles.note(structure.tile);
  cutLegsAt(world, cache, structure.tile);
}

export function removeStructure(world: World, cache: Cache, structure: Structure): void {
  world.structures.splice(world.structures.lastIndexOf(structure), 1);
  cache.changes.structures.removed(structure);
  cache.tiles.structures.delete(structure.tile);
  cache.tiles.note(structure.tile);
}

export function addObstacle(world: World, cache: Cache, obstacle: Obstacle): void {
  // In the order of their tiles, which makes a save smaller.
  world.obstacles.splice(world.obstacles.findLastIndex(({ tile }) => tile < obstacle.tile) + 1, 0, obstacle);
  cache.changes.obstacles.added(obstacle);
  cache.tiles.obstacles.set(obstacle.tile, obstacle);
  cache.tiles.note(obstacle.tile);
  cutLegsAt(world, cache, obstacle.tile);
}

export function removeObstacle(world: World, cache: Cache, obstacle: Obstacle): void {
  world.obstacles.splice(world.obstacles.lastIndexOf(obstacle), 1);
  cache.changes.obstacles.removed(obstacle);
  cache.tiles.obstacles.delete(obstacle.tile);
  cache.tiles.note(obstacle.tile);
}

export function wearObstacle(world: World, cache: Cache, obstacle: Obstacle, swings: number): void {
  obstacle.swings -= swings;
  if (obstacle.swings > 0) cache.changes.obstacles.changed(obstacle);
  else removeObstacle(world, cache, obstacle);
}

export function addEnemy(world: World, cache: Cache, enemy: Enemy): void {
  // Ids come round again, though only after a billion.
  while (cache.enemies.get(enemy.id)) enemy.id = takeId(world);
  cache.enemies.add(enemy);
  cache.changes.enemies.added(enemy);
}

export function removeEnemy(cache: Cache, enemy: Enemy): void {
  cache.enemies.remove(enemy);
  cache.changes.enemies.removed(enemy);
}

export function shiftClock({ clock }: World, ms: number): void {
  clock.offsetMs = clamp(clock.offsetMs + ms, -LONGEST_OFFSET_MS, LONGEST_OFFSET_MS);
}

export const hasEnemyAt = (world: World, cache: Cache, tile: number): boolean =>
  cache.enemies.findNearest(tileX(tile), tileY(tile), ENEMY_CLEARANCE, world.tick, 1) > 0;

export const siteOf = (world: World, cache: Cache): Site => ({
  size: world.size,
  structureCount: world.structures.length,
  players: world.players,
  isOccupied: (tile) => cache.tiles.isOccupied(tile),
  hasEnemyAt: (tile) => hasEnemyAt(world, cache, tile),
});

import { enemyTypes, growthRules } from '../../../../shared/island/content.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { CRYSTAL_TILE, distanceToTile } from '../../../../shared/island/terrain.ts';
import { wearObstacle } from '../board.ts';
import type { Cache, IslandContext } from '../cache/cache.ts';
import { hurtEnemy, hurtPlayer, hurtStructure } from '../damage.ts';
import { offsetsWithin } from '../nearby.ts';
import { playerOf } from '../players.ts';
import { shortLived } from '../short-lived.ts';
import type { Blow, Enemy, Shot, World } from '../world.ts';

const slamOffsets = offsetsWithin(1);

export function launchShot(world: World, enemy: Enemy, damage: number, flightTicks: number, by = ''): void {
  if (world.shots.length >= islandLimits.shots) return;
  world.shots.push(shortLived({ target: enemy.id, damage, hitTick: world.tick + flightTicks, by }));
}

function landShot(world: World, context: IslandContext, { target, damage, by }: Shot): void {
  const enemy = context.cache.enemies.get(target);
  if (enemy) hurtEnemy(world, context, enemy, damage, by ? playerOf(world, by) : undefined);
}

function strikeTile(world: World, cache: Cache, tile: number, damage: number): void {
  const structure = cache.tiles.structures.get(tile);
  const obstacle = cache.tiles.obstacles.get(tile);
  if (tile === CRYSTAL_TILE) world.crystal.health = Math.max(0, world.crystal.health - damage);
  else if (structure) hurtStructure(world, cache, structure, damage);
  else if (obstacle) wearObstacle(world, cache, obstacle, growthRules.swingsPerBlow);
}

function landBlow(world: World, context: IslandContext, { kind, tile, damage }: Blow): void {
  if (kind === 'boss')
    for (const offset of slamOffsets) strikeTile(world, context.cache, tile + offset, damage);
  else strikeTile(world, context.cache, tile, damage);
  for (const player of world.players) {
    if (distanceToTile(player.x, player.y, tile) <= enemyTypes[kind].splash)
      hurtPlayer(world, context, player, damage);
  }
}

/** Lands what is due, and closes up the rest in place. */
function landDue<Flying extends { hitTick: number }>(
  world: World,
  context: IslandContext,
  flying: Flying[],
  land: (world: World, context: IslandContext, landed: Flying) => void,
): void {
  let kept = 0;
  for (const projectile of flying) {
    if (projectile.hitTick > world.tick) flying[kept++] = projectile;
    else land(world, context, projectile);
  }
  while (flying.length > kept) flying.pop();
}

export function landProjectiles(world: World, context: IslandContext): void {
  landDue(world, context, world.shots, landShot);
  landDue(world, context, world.blows, landBlow);
}

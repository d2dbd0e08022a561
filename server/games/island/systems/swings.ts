import { obstacleTypes, playerRules } from '../../../../shared/island/content.ts';
import { facingVector } from '../../../../shared/island/facing.ts';
import { legPosition } from '../../../../shared/island/legs.ts';
import { type Point, tileAt, tileX, tileY } from '../../../../shared/island/terrain.ts';
import { lengthOf } from '../../../../shared/math/length.ts';
import { wearObstacle } from '../board.ts';
import type { Cache, IslandContext } from '../cache/cache.ts';
import { hurtEnemy } from '../damage.ts';
import { offsetsWithin } from '../nearby.ts';
import { attackOf, capped, weaponOf } from '../players.ts';
import type { Enemy, Obstacle, Player, World } from '../world.ts';
import { launchShot } from './projectiles.ts';

/** How many of the nearest enemies a swing chooses among. */
const CANDIDATES = 12;
const gatherOffsets = offsetsWithin(playerRules.gatherReach + 0.75);

/** Lower for what is near and what is in front. Facing only chooses, so a swing never misses what is in reach. */
function awkwardness(player: Player, { x, y }: Point): number {
  const ahead = facingVector(player.facing);
  const distance = lengthOf(x - player.x, y - player.y);
  const inFront = distance === 0 ? 1 : ((x - player.x) * ahead.x + (y - player.y) * ahead.y) / distance;
  return (distance + 1) * (2 - inFront);
}

function enemiesInReach(world: World, cache: Cache, player: Player): Enemy[] {
  const { reach, targets } = weaponOf(player);
  const count = cache.enemies.findNearest(player.x, player.y, reach, world.tick, CANDIDATES);
  const near = cache.enemies.found.slice(0, count);
  if (count <= targets) return near;
  const rank = (enemy: Enemy) => awkwardness(player, legPosition(enemy, world.tick, { x: 0, y: 0 }));
  return near.sort((a, b) => rank(a) - rank(b)).slice(0, targets);
}

function obstacleInReach(cache: Cache, player: Player): Obstacle | undefined {
  const standing = tileAt(player.x, player.y);
  let best: Obstacle | undefined;
  let bestRank = Infinity;
  for (const offset of gatherOffsets) {
    const obstacle = cache.tiles.obstacles.get(standing + offset);
    if (!obstacle) continue;
    const at = { x: tileX(obstacle.tile), y: tileY(obstacle.tile) };
    const rank = awkwardness(player, at);
    if (rank >= bestRank || lengthOf(at.x - player.x, at.y - player.y) > playerRules.gatherReach) continue;
    best = obstacle;
    bestRank = rank;
  }
  return best;
}

function gather(world: World, cache: Cache, player: Player): void {
  const obstacle = obstacleInReach(cache, player);
  if (!obstacle) return;
  const type = obstacleTypes[obstacle.kind];
  player[type.resource] = capped(player[type.resource] + type.yield);
  player.gathered = capped(player.gathered + type.yield);
  wearObstacle(world, cache, obstacle, 1);
}

function swing(world: World, context: IslandContext, player: Player): void {
  const targets = enemiesInReach(world, context.cache, player);
  const { flightTicks } = weaponOf(player);
  player.swungTick = world.tick;
  player.target = targets[0]?.id ?? 0;
  if (targets.length === 0) gather(world, context.cache, player);
  for (const enemy of targets) {
    if (flightTicks) launchShot(world, enemy, attackOf(player), flightTicks, player.id);
    else hurtEnemy(world, context, enemy, attackOf(player), player);
  }
}

export function swingWeapons(world: World, context: IslandContext): void {
  for (const player of world.players) {
    if (player.acting === 'no') continue;
    if (player.swungTick > 0 && world.tick < player.swungTick + playerRules.swingTicks) continue;
    player.acting = player.acting === 'tapped' ? 'no' : 'held';
    if (player.present && player.health > 0) swing(world, context, player);
  }
}

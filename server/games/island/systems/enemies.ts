import {
  difficultyTypes,
  type EnemyKind,
  enemyStat,
  enemyTypes,
  rage,
} from '../../../../shared/island/content.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import {
  CENTRE,
  CRYSTAL_TILE,
  distanceToTile,
  tileAt,
  tileX,
  tileY,
} from '../../../../shared/island/terrain.ts';
import { TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import type { Cache, IslandContext } from '../cache/cache.ts';
import { type Direction, directions, STEP_COST } from '../cache/flow-field.ts';
import { offsetsWithin } from '../nearby.ts';
import { isOpenStep, type Route, routeToCrystal, routeToward } from '../paths.ts';
import { isExposed } from '../players.ts';
import { shortLived } from '../short-lived.ts';
import type { Enemy, Player, World } from '../world.ts';
import { springTrap } from './defences.ts';
import { hasStandingArmy } from './waves.ts';

/** Sets the enemy's next leg, by `attack` or `follow`. It stands at `enemy.to`. */
type Behaviour = (world: World, cache: Cache, enemy: Enemy) => void;

/** In tiles. An enemy looks round only between legs, so one that watches for players takes short ones. */
const LONG_LEG = 16;
const WATCHFUL_LEG = 4;
const lobOffsets = offsetsWithin(enemyTypes.starfish.range);

function attack(world: World, enemy: Enemy, tile: number): void {
  const { kind } = enemy;
  const factor = difficultyTypes[world.difficulty].damage * (enemy.enraged ? rage.damage : 1);
  const damage = Math.round(enemyStat(enemy, 'damage') * factor);
  enemy.aim = tile;
  enemy.ticks = enemyTypes[kind].attackTicks;
  if (world.blows.length >= islandLimits.shots) return;
  world.blows.push(shortLived({ kind, tile, damage, hitTick: world.tick + enemyTypes[kind].flightTicks }));
}

/** Walks a route, or attacks what blocks it. */
function follow(world: World, enemy: Enemy, { direction, steps }: Route): void {
  if (steps === 0) {
    attack(world, enemy, enemy.to + direction.offset);
    return;
  }
  const ownPace = enemyTypes[enemy.kind].stepTicks * (enemy.enraged ? rage.stepTime : 1);
  const stepTicks = hasStandingArmy(world) ? TICKS_PER_SECOND : ownPace;
  enemy.aim = 0;
  enemy.to += steps * direction.offset;
  enemy.ticks = steps * Math.round((stepTicks * direction.cost) / STEP_COST);
}

function advance(world: World, cache: Cache, enemy: Enemy, longest: number, range: number): void {
  if (enemy.to === CRYSTAL_TILE) attack(world, enemy, CRYSTAL_TILE);
  else follow(world, enemy, routeToCrystal(cache.tiles, enemy.to, longest, range, enemy.id));
}

function nearestPlayer(world: World, enemy: Enemy): Player | undefined {
  let nearest: Player | undefined;
  let within = enemyTypes[enemy.kind].sight;
  for (const player of world.players) {
    const distance = distanceToTile(player.x, player.y, enemy.to);
    if (distance > within || !isExposed(player)) continue;
    nearest = player;
    within = distance;
  }
  return nearest;
}

const reaches = (enemy: Enemy, x: number, y: number) =>
  distanceToTile(x, y, enemy.to) <= enemyTypes[enemy.kind].range;

const behaviours = {
  /** Has eyes only for the crystal. */
  crab(world, cache, enemy) {
    advance(world, cache, enemy, LONG_LEG, 0);
  },

  /** Runs a player down, and darts aside after each bolt. Its bolts reach the crystal over a wall. */
  eel(world, cache, enemy) {
    const prey = nearestPlayer(world, enemy);
    const aside = directions[(enemy.id + world.tick) % directions.length] as Direction;
    const chase = prey && routeToward(cache.tiles, enemy.to, prey);
    if (prey && enemy.aim !== 0 && isOpenStep(cache.tiles, enemy.to, aside)) {
      follow(world, enemy, { direction: aside, steps: 1 });
    } else if (prey && reaches(enemy, prey.x, prey.y)) attack(world, enemy, tileAt(prey.x, prey.y));
    else if (chase) follow(world, enemy, chase);
    else if (reaches(enemy, CENTRE, CENTRE)) attack(world, enemy, CRYSTAL_TILE);
    else advance(world, cache, enemy, WATCHFUL_LEG, enemyTypes.eel.range);
  },

  /** Stands off and lobs over walls: at a player, else the crystal, else a tower or a producer. */
  starfish(world, cache, enemy) {
    const prey = nearestPlayer(world, enemy);
    const building = lobOffsets.find((offset) => cache.tiles.hasBuilding(enemy.to + offset));
    if (prey) attack(world, enemy, tileAt(prey.x, prey.y));
    else if (reaches(enemy, CENTRE, CENTRE)) attack(world, enemy, CRYSTAL_TILE);
    else if (building !== undefined) attack(world, enemy, enemy.to + building);
    else advance(world, cache, enemy, WATCHFUL_LEG, enemyTypes.starfish.range);
  },

  /** Makes straight for a player, through whatever is between. Its slam also hits the tiles beside. */
  boss(world, cache, enemy) {
    const prey = nearestPlayer(world, enemy);
    const chase = prey && routeToward(cache.tiles, enemy.to, prey);
    if (prey && reaches(enemy, prey.x, prey.y)) attack(world, enemy, tileAt(prey.x, prey.y));
    else if (chase) follow(world, enemy, chase);
    else advance(world, cache, enemy, WATCHFUL_LEG, 0);
  },
} satisfies Record<EnemyKind, Behaviour>;

/** Past this many bosses, which no wave brings, looking for one would cost more than it is worth. */
const MOST_BOSSES = 16;

function isNearBoss({ enemies: { bosses } }: Cache, enemy: Enemy): boolean {
  if (enemy.kind === 'boss') return false;
  if (bosses.length > MOST_BOSSES) return true;
  for (const boss of bosses) {
    if (distanceToTile(tileX(boss.to), tileY(boss.to), enemy.to) <= rage.range) return true;
  }
  return false;
}

export function moveEnemies(world: World, { cache }: IslandContext): void {
  const { enemies } = cache;
  const { tick } = world;
  for (let slot = enemies.nextAtRest(0, tick); slot >= 0; slot = enemies.nextAtRest(slot + 1, tick)) {
    const enemy = world.enemies[slot] as Enemy;
    if (cache.tiles.hasTrap(enemy.to)) springTrap(world, cache, enemy.to);
    enemy.from = enemy.to;
    enemy.startTick = tick;
    enemy.enraged = isNearBoss(cache, enemy);
    behaviours[enemy.kind](world, cache, enemy);
    enemies.noteLeg(enemy, slot);
    cache.changes.enemies.changed(enemy);
  }
}

// Set-ups for load tests. All the rules run; this only puts back what they use up, so the load stays the same.
import {
  crystalMaxHealth,
  crystalRules,
  type EnemyKind,
  type StructureKind,
} from '../../../../shared/island/content.ts';
import { FACINGS, facingVector } from '../../../../shared/island/facing.ts';
import { CENTRE, MAX_ISLAND_SIZE, tileAt, tileX, tileY } from '../../../../shared/island/terrain.ts';
import { pick, random, randomInt, TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import { addEnemy, addStructure, removeEnemy, removeObstacle, removeStructure } from '../board.ts';
import type { Cache, IslandContext } from '../cache/cache.ts';
import { newEnemy, newStructure } from '../entities.ts';
import { growOnLand } from '../nature.ts';
import type { Enemy, World } from '../world.ts';
import { hasStandingArmy, landingTile } from './waves.ts';

const armies = { siege: 200, horde: 2000 };
const STANDING = 500;
const TOWERS = 40;
/** With more structures than this, players' own make way for new ones; with fewer, obstacles do. */
const MOST_STRUCTURES = 240;
/** Tough enough that some get through, so that the innermost towers have targets too. */
const TIER = 8;
const ranks: EnemyKind[] = ['eel', 'starfish', ...Array<EnemyKind>(8).fill('crab')];

/** Two square walls of 160 in all, with gates on the axes and at the corners, and 40 towers in three rings. */
function layOutFort(): Map<number, StructureKind> {
  const fort = new Map<number, StructureKind>();
  for (const half of [11, 15]) {
    for (let along = 2; along <= half - 2; along++) {
      for (const [side, end] of [
        [1, 1],
        [1, -1],
        [-1, 1],
        [-1, -1],
      ] as const) {
        fort.set(tileAt(CENTRE + side * half, CENTRE + end * along), 'wall');
        fort.set(tileAt(CENTRE + end * along, CENTRE + side * half), 'wall');
      }
    }
  }
  for (let facing = 1; facing < FACINGS; facing += 2) {
    const { x, y } = facingVector(facing);
    const onSquare = (half: number) => half / Math.max(Math.abs(x), Math.abs(y));
    const place = (radius: number, kind: StructureKind) =>
      fort.set(tileAt(CENTRE + x * radius, CENTRE + y * radius), kind);
    place(onSquare(13), 'tower1');
    place(onSquare(8), 'tower1');
    if (facing % 4 === 1) place(5, facing % 16 === 1 ? 'tower2' : facing % 16 === 9 ? 'tower3' : 'tower1');
  }
  return fort;
}

const fort = layOutFort();

function rebuildFort(world: World, cache: Cache): void {
  for (const [tile, kind] of fort) {
    const standing = cache.tiles.structures.get(tile);
    if (standing?.kind === kind) continue;
    const obstacle = cache.tiles.obstacles.get(tile);
    if (standing) removeStructure(world, cache, standing);
    if (obstacle) removeObstacle(world, cache, obstacle);
    addStructure(world, cache, newStructure(kind, tile));
  }
}

const surplus = (world: World) => world.structures.length + world.obstacles.length - STANDING;

function keepCount(world: World, cache: Cache): void {
  while (surplus(world) < 0 && growOnLand(world, cache));
  while (surplus(world) > 0) {
    const crowded = world.structures.length > MOST_STRUCTURES;
    const spare = crowded && world.structures.find(({ tile }) => !fort.has(tile));
    if (spare) removeStructure(world, cache, spare);
    else removeObstacle(world, cache, pick(world, world.obstacles));
  }
}

function recruit(world: World, cache: Cache): Enemy {
  const kind = cache.enemies.bosses.length === 0 ? 'boss' : pick(world, ranks);
  return newEnemy(world, kind, landingTile(world, randomInt(world, 0, FACINGS - 1)), TIER);
}

const armyOf = ({ scenario }: World) => (scenario === 'horde' ? armies.horde : armies.siege);

/** The army starts spread between the sea and the crystal, as it will be once the siege has run for a while. */
export function setUpSiege(world: World, cache: Cache): void {
  world.crystal = { level: MAX_ISLAND_SIZE, health: crystalMaxHealth(MAX_ISLAND_SIZE) };
  rebuildFort(world, cache);
  keepCount(world, cache);
  while (world.enemies.length < armyOf(world)) {
    const enemy = recruit(world, cache);
    const out = 0.15 + 0.85 * random(world);
    const tile = tileAt(CENTRE + (tileX(enemy.to) - CENTRE) * out, CENTRE + (tileY(enemy.to) - CENTRE) * out);
    const ticks = randomInt(world, 1, TICKS_PER_SECOND / 2);
    if (cache.tiles.field.isClear(tile))
      addEnemy(world, cache, Object.assign(enemy, { from: tile, to: tile, ticks }));
  }
}

/** An enemy that has struck goes back to the sea, or the army would end up standing round the crystal. */
function keepArmyMarching(world: World, cache: Cache): void {
  const { tick, enemies } = world;
  let slot = cache.enemies.previousArriving(enemies.length, tick);
  for (; slot >= 0; slot = cache.enemies.previousArriving(slot, tick)) {
    const enemy = enemies[slot] as Enemy;
    if (enemy.aim !== 0) removeEnemy(cache, enemy);
  }
  while (world.enemies.length < armyOf(world)) addEnemy(world, cache, recruit(world, cache));
}

export function sustainScenario(world: World, { cache }: IslandContext): void {
  if (!world.scenario) return;
  const { crystal } = world;
  if (crystal.health < crystalRules.sinksUnder) crystal.health = crystalMaxHealth(crystal.level);
  if (!hasStandingArmy(world)) return;
  keepArmyMarching(world, cache);
  if (cache.tiles.towerCount < TOWERS || surplus(world) < 0) rebuildFort(world, cache);
  keepCount(world, cache);
}

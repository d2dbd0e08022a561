import {
  crystalMaxHealth,
  enemyStat,
  levelOf,
  obstacleTypes,
  structureTypes,
} from '../../../shared/island/content.ts';
import { CRYSTAL_TILE, tileX, tileY } from '../../../shared/island/terrain.ts';
import type { Enemy, Obstacle, Structure, World } from './world.ts';

function ensure(holds: boolean, problem: string): void {
  if (!holds) throw new Error(problem);
}

const areDistinct = (values: readonly unknown[]) => new Set(values).size === values.length;

function isStraight({ from, to }: Enemy): boolean {
  const across = Math.abs(tileX(to) - tileX(from));
  const down = Math.abs(tileY(to) - tileY(from));
  return across === 0 || down === 0 || across === down;
}

function checkEnemy(enemy: Enemy): void {
  ensure(enemy.health <= enemyStat(enemy, 'health'), 'an enemy has more health than its tier allows');
  ensure(isStraight(enemy), 'an enemy walks in none of the 8 directions');
}

function checkStructure(structure: Structure): void {
  ensure(
    structure.level <= structureTypes[structure.kind].levels.length,
    'a structure is above its top level',
  );
  ensure(structure.health <= levelOf(structure).health, 'a structure has more health than its level allows');
}

function checkObstacle({ kind, swings }: Obstacle): void {
  ensure(swings <= obstacleTypes[kind].swings, 'an obstacle holds more than a new one');
}

/** What the schema cannot say. Things may stand in the sea, as they do in imported saves. */
export function checkWorld(world: World): void {
  const { crystal, players, enemies, structures, obstacles, wave } = world;
  ensure(
    crystal.health <= crystalMaxHealth(crystal.level),
    'the crystal has more health than its level allows',
  );
  ensure(world.size <= crystal.level, "the island is larger than the crystal's level allows");
  ensure(wave.left <= wave.size && wave.startTick <= wave.endTick, 'the wave does not add up');
  const tiles = [CRYSTAL_TILE, ...structures.map(({ tile }) => tile), ...obstacles.map(({ tile }) => tile)];
  ensure(areDistinct(tiles), 'two things stand on one tile');
  ensure(areDistinct(players.map(({ id }) => id)), 'two players have one id');
  ensure(areDistinct(enemies.map(({ id }) => id)), 'two enemies have one id');
  for (const { weapon, weapons, armour } of players) {
    ensure(weapon === null || weapons.includes(weapon), 'a player holds a weapon that they do not own');
    ensure(areDistinct(weapons) && areDistinct(armour), 'a player has one piece of equipment twice');
  }
  const strangers = (world.strangers ?? []).map(({ id }) => id);
  ensure(
    areDistinct(strangers) && strangers.every((id) => players.some((player) => player.id === id)),
    'a stranger has no player of their own',
  );
  for (const { voters } of world.strangers ?? []) ensure(areDistinct(voters), 'a player has two votes');
  for (const { weapons, armour } of world.departed ?? [])
    ensure(areDistinct(weapons) && areDistinct(armour), 'a former player has one piece of equipment twice');
  enemies.forEach(checkEnemy);
  structures.forEach(checkStructure);
  obstacles.forEach(checkObstacle);
}

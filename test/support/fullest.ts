import { newObject, newPlayer as newShip, newWorld } from '../../server/games/arcade/world.ts';
import {
  bareWorld,
  newEnemy,
  newObstacle,
  newPlayer,
  newStructure,
} from '../../server/games/island/entities.ts';
import { enemySpeeds, kindsOf, obstacleSizes, powerUps } from '../../shared/arcade/content.ts';
import { arcadeLimits } from '../../shared/arcade/limits.ts';
import { enemyKinds, obstacleKinds, structureKinds } from '../../shared/island/content.ts';
import { islandLimits } from '../../shared/island/limits.ts';
import { CRYSTAL_TILE, TILE_COUNT } from '../../shared/island/terrain.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const inTurn = (kinds, index) => kinds[index % kinds.length];

const stateOf = (world) => ({
  world,
  characters: world.players.map(({ id, name }) => ({ id, name, present: false })),
  paused: false,
});

/** An island with every list at its limit, or at `most`. */
export function fullIsland(most = Number.POSITIVE_INFINITY) {
  const world = bareWorld(1);
  const upTo = (limit, make) => times(Math.min(limit, most), make);
  const tiles = times(TILE_COUNT, (index) => (index * 7919) % TILE_COUNT).filter(
    (tile) => tile !== CRYSTAL_TILE,
  );
  world.players = upTo(8, (index) => newPlayer(`p${index + 1}`, 'Ada'));
  world.structures = upTo(islandLimits.structures, (index) =>
    newStructure(inTurn(structureKinds, index), tiles.pop()),
  );
  world.obstacles = upTo(islandLimits.obstacles, (index) =>
    newObstacle(inTurn(obstacleKinds, index), tiles.pop()),
  );
  world.enemies = upTo(islandLimits.enemies, (index) =>
    newEnemy(world, inTurn(enemyKinds, index), tiles.pop()),
  );
  world.shots = upTo(islandLimits.shots, (index) => ({
    target: index + 1,
    damage: 1,
    hitTick: 1e6 + index,
    by: 'p1',
  }));
  world.blows = upTo(islandLimits.shots, (index) => ({
    kind: 'boss',
    tile: inTurn(tiles, index),
    damage: 1,
    hitTick: 1e6 + index,
  }));
  return stateOf(world);
}

/** The same for the arcade, in the middle of a level. */
export function fullArcade(most = Number.POSITIVE_INFINITY) {
  const world = { ...newWorld(1, 'easy'), phase: 'playing', ticksLeft: 600 };
  const objects = (table) =>
    times(Math.min(arcadeLimits.objectsPerType, most), (index) => ({
      ...newObject(world, inTurn(kindsOf(table), index), { x: (index * 37) % 300, y: (index * 53) % 200 }),
      effects: times(Math.min(arcadeLimits.effectsPerObject, most - 1), () => ({
        kind: 'Faster',
        magnitude: 1,
        ticksLeft: 1000,
      })),
    }));
  world.players = times(Math.min(8, most), (seat) => newShip(`p${seat + 1}`, 'Ada', seat));
  world.enemies = objects(enemySpeeds);
  world.obstacles = objects(obstacleSizes);
  world.powerUps = objects(powerUps);
  return stateOf(world);
}

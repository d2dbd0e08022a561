// What grows on the island, and what happens to it when the island rises or sinks.
import {
  growthRules,
  type ObstacleKind,
  obstacleKinds,
  obstacleTypes,
} from '../../../shared/island/content.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import {
  CENTRE,
  distanceToTile,
  inland,
  isLand,
  islandRadii,
  PLAZA_RADIUS,
  TILE_COUNT,
  tileAt,
  tileX,
  tileY,
} from '../../../shared/island/terrain.ts';
import { pick } from '../../define-game/game-api.ts';
import { addObstacle, hasEnemyAt, removeObstacle, removeStructure } from './board.ts';
import type { Cache } from './cache/cache.ts';
import { directions } from './cache/flow-field.ts';
import { newObstacle } from './entities.ts';
import { isStranded, partySize, sendHome } from './players.ts';
import type { World } from './world.ts';

const TRIES = 40;

const tilesWhere = (wanted: (x: number, y: number, tile: number) => boolean) =>
  Array.from({ length: TILE_COUNT }, (_, tile) => tile).filter((tile) =>
    wanted(tileX(tile), tileY(tile), tile),
  );
/** By island size. */
const soil = islandRadii.map((_, size) =>
  tilesWhere((_x, _y, tile) => isLand(size, tile) && distanceToTile(CENTRE, CENTRE, tile) > PLAZA_RADIUS),
);
const shallows = islandRadii.map((_, size) => tilesWhere((x, y) => Math.abs(inland(size, x, y) + 1.8) < 0.6));

const bagOf = (share: 'onLand' | 'inSea'): ObstacleKind[] =>
  obstacleKinds.flatMap((kind) => Array<ObstacleKind>(obstacleTypes[kind][share] ?? 0).fill(kind));
const landKinds = bagOf('onLand');
const seaKinds = bagOf('inSea');

/** Solid things grow apart, so that they never close a path or shut a player in. */
function hasRoom(world: World, cache: Cache, kind: ObstacleKind, tile: number): boolean {
  const { tiles } = cache;
  if (tiles.isOccupied(tile) || world.players.some(({ x, y }) => distanceToTile(x, y, tile) < 1.5))
    return false;
  if (obstacleTypes[kind].footing !== 'solid') return true;
  return (
    directions.every(({ offset }) => tiles.field.isClear(tile + offset)) && !hasEnemyAt(world, cache, tile)
  );
}

function growOne(world: World, cache: Cache, kinds: ObstacleKind[], tiles: number[]): boolean {
  for (let tries = 0; tries < TRIES && world.obstacles.length < islandLimits.obstacles; tries++) {
    const kind = pick(world, kinds);
    const tile = pick(world, tiles);
    if (!hasRoom(world, cache, kind, tile)) continue;
    addObstacle(world, cache, newObstacle(kind, tile));
    return true;
  }
  return false;
}

export const growOnLand = (world: World, cache: Cache): boolean =>
  growOne(world, cache, landKinds, soil[world.size] as number[]);

function cover(world: World, cache: Cache, land: number[]): void {
  for (let count = 0; count < land.length * growthRules.density; count++)
    growOne(world, cache, landKinds, land);
  const inSea = world.obstacles.filter(({ tile }) => !isLand(world.size, tile)).length;
  for (let count = inSea; count < growthRules.inSea; count++) {
    growOne(world, cache, seaKinds, shallows[world.size] as number[]);
  }
}

/** Covers a bare island, with a tree and a rock a few steps from where players arrive. */
export function plant(world: World, cache: Cache): void {
  addObstacle(world, cache, newObstacle('tree', tileAt(CENTRE - 3, CENTRE + 3)));
  addObstacle(world, cache, newObstacle('rock', tileAt(CENTRE + 3, CENTRE + 3)));
  cover(world, cache, soil[world.size] as number[]);
}

export function regrow(world: World, cache: Cache): void {
  const standing = world.obstacles.filter(({ tile }) => isLand(world.size, tile)).length;
  const missing = (soil[world.size] as number[]).length * growthRules.density - standing;
  const share = growthRules.regrowth + growthRules.regrowthPerPlayer * (partySize(world) - 1);
  for (let count = 0; count < missing * share; count++) growOnLand(world, cache);
}

/** New land comes up overgrown. Land that sinks drowns what stood on it, and players are washed home. */
export function resizeIsland(world: World, cache: Cache, size: number): void {
  const before = world.size;
  const changed = (tile: number) => isLand(before, tile) !== isLand(size, tile);
  world.size = size;
  cache.tiles.noteSize();
  if (size > before) {
    cover(world, cache, (soil[size] as number[]).filter(changed));
    return;
  }
  for (const structure of world.structures.filter(({ tile }) => changed(tile)))
    removeStructure(world, cache, structure);
  for (const obstacle of world.obstacles.filter(({ tile }) => changed(tile)))
    removeObstacle(world, cache, obstacle);
  for (const player of world.players) if (isStranded(cache, player)) sendHome(world, cache, player);
}

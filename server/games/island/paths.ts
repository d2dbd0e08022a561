// Where an enemy can walk from a tile. A leg is as long as it can be, since each new one is work and bytes.
import { CENTRE, distanceToTile, type Point, tileX, tileY } from '../../../shared/island/terrain.ts';
import type { Cache } from './cache/cache.ts';
import { type Direction, directions, STEP_COST } from './cache/flow-field.ts';
import type { TileIndex } from './cache/tile-index.ts';
import type { World } from './world.ts';

/** With no steps, the next tile is in the way and has to be broken. */
export interface Route {
  direction: Direction;
  steps: number;
}

/** How much dearer than the cheapest way a leg may be, for the sake of being longer. */
const SLACK = 2 * STEP_COST;

export const directionOf = (dx: number, dy: number): Direction | undefined =>
  directions.find((direction) => direction.dx === Math.sign(dx) && direction.dy === Math.sign(dy));

export const isOpenStep = ({ field }: TileIndex, tile: number, direction: Direction): boolean =>
  field.canStep(tile, direction) && field.isClear(tile + direction.offset);

/** How far a direction keeps near a cheapest way. A leg ends on a trap, and where the crystal is in range. */
function cheapestRun(
  tiles: TileIndex,
  from: number,
  direction: Direction,
  longest: number,
  range: number,
): number {
  const { field } = tiles;
  let steps = 0;
  let slack = SLACK;
  for (let tile = from; steps < longest; ) {
    const next = tile + direction.offset;
    slack -= field.costVia(tile, direction) - field.costFrom(tile);
    if (slack < 0 || !field.isClear(next) || field.costFrom(next) >= field.costFrom(tile)) break;
    tile = next;
    steps++;
    if (tiles.hasTrap(tile) || distanceToTile(CENTRE, CENTRE, tile) <= range) break;
  }
  return steps;
}

/** Only an imported enemy starts this far out. It swims straight in. */
function routeFromOpenSea({ field }: TileIndex, from: number, longest: number): Route {
  const direction = directionOf(CENTRE - tileX(from), CENTRE - tileY(from)) as Direction;
  let steps = 1;
  while (steps < longest && !field.covers(from + steps * direction.offset)) steps++;
  return { direction, steps };
}

/** `lean` settles ties, so that a crowd splits round what is in its way. */
export function routeToCrystal(
  tiles: TileIndex,
  from: number,
  longest: number,
  range: number,
  lean: number,
): Route {
  const { field } = tiles;
  if (!field.covers(from)) return routeFromOpenSea(tiles, from, longest);
  field.settle();
  let best = directions[0] as Direction;
  let bestSteps = -1;
  for (let turn = 0; turn < directions.length; turn++) {
    const direction = directions[(turn + lean) % directions.length] as Direction;
    if (field.costVia(from, direction) !== field.costFrom(from)) continue;
    const steps = cheapestRun(tiles, from, direction, longest, range);
    if (steps <= bestSteps) continue;
    best = direction;
    bestSteps = steps;
  }
  return { direction: best, steps: bestSteps };
}

/** One step straight at a point, round nothing. */
export function routeToward(tiles: TileIndex, from: number, { x, y }: Point): Route | undefined {
  let best: Direction | undefined;
  let nearest = distanceToTile(x, y, from);
  for (const direction of directions) {
    const distance = distanceToTile(x, y, from + direction.offset);
    if (distance >= nearest || !tiles.field.canStep(from, direction)) continue;
    best = direction;
    nearest = distance;
  }
  return best && { direction: best, steps: tiles.field.isClear(from + best.offset) ? 1 : 0 };
}

/** Ends each leg short of something new on a tile, or on it if it is a trap. */
export function cutLegsAt(world: World, { tiles, enemies, changes }: Cache, changed: number): void {
  for (const enemy of enemies.passing(changed)) {
    const dx = tileX(enemy.to) - tileX(enemy.from);
    const dy = tileY(enemy.to) - tileY(enemy.from);
    const direction = directionOf(dx, dy);
    if (!direction || !tiles.field.covers(enemy.from)) continue;
    const planned = Math.max(Math.abs(dx), Math.abs(dy));
    let steps = Math.max(0, Math.floor(((world.tick - enemy.startTick) * planned) / enemy.ticks));
    while (steps < planned && isOpenStep(tiles, enemy.from + steps * direction.offset, direction)) {
      steps++;
      if (tiles.hasTrap(enemy.from + steps * direction.offset)) break;
    }
    if (steps >= planned) continue;
    enemy.to = enemy.from + steps * direction.offset;
    enemy.ticks = Math.max(1, Math.round((enemy.ticks * steps) / planned));
    enemies.noteLeg(enemy);
    changes.enemies.changed(enemy);
  }
}

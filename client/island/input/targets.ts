import { legPosition } from '../../../shared/island/legs.ts';
import { obstacleAt, structureAt } from '../../../shared/island/read-view.ts';
import { CRYSTAL_TILE, onMap, type Point, tileAt, tileX, tileY } from '../../../shared/island/terrain.ts';
import type { IslandView } from '../../../shared/island/view.ts';
import type { Camera } from '../render/camera.ts';
import { CRYSTAL_HEIGHT, obstacleLooks, structureLook } from '../render/looks.ts';

export const tileOn = ({ x, y }: Point): number | undefined => (onMap(x, y) ? tileAt(x, y) : undefined);

function heightOn(view: IslandView, tile: number): number {
  const structure = structureAt(view, tile);
  const obstacle = obstacleAt(view, tile);
  if (structure) return structureLook(structure.kind, structure.level).height;
  if (obstacle) return obstacleLooks[obstacle.kind].height;
  return tile === CRYSTAL_TILE ? CRYSTAL_HEIGHT : 0;
}

/** The tile of whatever is drawn at a screen position: the top of a tower is well north of its foot. */
export function tileSeenAt(view: IslandView, camera: Camera, screen: Point): number | undefined {
  for (let height = CRYSTAL_HEIGHT; height > 0; height -= 0.2) {
    const tile = tileOn(camera.toGround(screen, height));
    if (tile !== undefined && heightOn(view, tile) >= height) return tile;
  }
  return tileOn(camera.toGround(screen));
}

function nearest(places: Point[], from: Point, reach: number): Point | undefined {
  let best: Point | undefined;
  let shortest = reach;
  for (const place of places) {
    const distance = Math.hypot(place.x - from.x, place.y - from.y);
    if (distance <= shortest) [best, shortest] = [place, distance];
  }
  return best;
}

export const nearestEnemy = (view: IslandView, from: Point, reach: number) =>
  nearest(
    [...view.enemies.values()].map((enemy) => legPosition(enemy, view.tick, { x: 0, y: 0 })),
    from,
    reach,
  );

export const nearestOn = (things: Iterable<{ tile: number }>, from: Point, reach: number) =>
  nearest(
    [...things].map(({ tile }) => ({ x: tileX(tile), y: tileY(tile) })),
    from,
    reach,
  );

/** The tiles after `from` up to `to`, each sharing an edge with the last, so that a wall on them has no gap. */
export function tilesBetween(from: number, to: number): number[] {
  const [dx, dy] = [tileX(to) - tileX(from), tileY(to) - tileY(from)];
  const tiles: number[] = [];
  for (let x = 0, y = 0; x < Math.abs(dx) || y < Math.abs(dy); ) {
    if ((x + 0.5) * Math.abs(dy) < (y + 0.5) * Math.abs(dx)) x++;
    else y++;
    tiles.push(tileAt(tileX(from) + x * Math.sign(dx), tileY(from) + y * Math.sign(dy)));
  }
  return tiles;
}

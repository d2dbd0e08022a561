import { type Purse, playerRules, type StructureKind, structureTypes } from './content.ts';
import { islandLimits } from './limits.ts';
import { PLAYER_RADIUS } from './movement.ts';
import { shortfall } from './prices.ts';
import type { RefusalCode } from './refusals.ts';
import { CRYSTAL_TILE, distanceToTile, isLand, type Point, tileX, tileY } from './terrain.ts';

/** An enemy this near a tile's centre is on it, or stepping on or off it. */
export const ENEMY_CLEARANCE = 0.99;

/** What placement asks of a world, or of a view. */
export interface Site {
  size: number;
  structureCount: number;
  players: Iterable<Point & { present: boolean; health: number }>;
  isOccupied(tile: number): boolean;
  hasEnemyAt(tile: number): boolean;
}

export const isInBuildReach = (builder: Point, tile: number): boolean =>
  distanceToTile(builder.x, builder.y, tile) <= playerRules.buildReach;

function hasPlayerAt(site: Site, tile: number): boolean {
  for (const { x, y, present, health } of site.players) {
    const apart = Math.max(Math.abs(x - tileX(tile)), Math.abs(y - tileY(tile)));
    if (present && health > 0 && apart < 0.5 + PLAYER_RADIUS) return true;
  }
  return false;
}

/** Why this cannot be built here, or nothing if it can. */
export function placementRefusal(
  site: Site,
  builder: Point & Purse,
  kind: StructureKind,
  tile: number,
): RefusalCode | undefined {
  const { role, price } = structureTypes[kind];
  if (!isLand(site.size, tile)) return 'sea';
  if (tile === CRYSTAL_TILE || site.isOccupied(tile)) return 'occupied';
  if (!isInBuildReach(builder, tile)) return 'too_far';
  if (site.structureCount >= islandLimits.structures) return 'too_many';
  if (role !== 'trap' && hasPlayerAt(site, tile)) return 'player_in_way';
  return shortfall(builder, price) ?? (site.hasEnemyAt(tile) ? 'enemy_in_way' : undefined);
}

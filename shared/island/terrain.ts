import { lengthOf } from '../math/length.ts';

// Positions are in tiles, and a tile's centre is at whole numbers. A `tile` is one number, y * 120 + x.

export const MAP_SIZE = 120;
export const TILE_COUNT = MAP_SIZE * MAP_SIZE;
export const CENTRE = 60;

export interface Point {
  x: number;
  y: number;
}

/** The tile that holds a position. */
export const tileAt = (x: number, y: number): number => (Math.round(y) * MAP_SIZE + Math.round(x)) | 0;
export const tileX = (tile: number): number => (tile | 0) % MAP_SIZE;
export const tileY = (tile: number): number => (tile / MAP_SIZE) | 0;
export const onMap = (x: number, y: number): boolean =>
  x >= -0.5 && y >= -0.5 && x < MAP_SIZE - 0.5 && y < MAP_SIZE - 0.5;

/** The crystal fills this one tile. */
export const CRYSTAL_TILE = tileAt(CENTRE, CENTRE);
/** Nothing grows this near the crystal. */
export const PLAZA_RADIUS = 3;

/** `Math.hypot` may differ between engines in its last bit; a square root may not. */
export const distanceToTile = (x: number, y: number, tile: number): number =>
  lengthOf(tileX(tile) - x, tileY(tile) - y);

/** The mean radius at each island size. Sizes 1 to 3 go with the crystal's levels; 0 is all but sunk. */
export const islandRadii = [8, 12, 17, 24] as const;
export const MAX_ISLAND_SIZE = islandRadii.length - 1;

/**
 * How far from the crystal the coast is, in the direction (dx, dy). It is smooth in the direction, and
 * `size` may be fractional, to draw the island while it grows or sinks.
 */
export function coastRadius(size: number, dx: number, dy: number): number {
  const length = lengthOf(dx, dy);
  const cos = length === 0 ? 1 : dx / length;
  const sin = length === 0 ? 0 : dy / length;
  // Harmonics of the angle, by the sum formulas, since rules may not call native trigonometry.
  const cos2 = cos * cos - sin * sin;
  const sin2 = 2 * cos * sin;
  const cos3 = cos2 * cos - sin2 * sin;
  const sin3 = sin2 * cos + cos2 * sin;
  const sin5 = sin3 * cos2 + cos3 * sin2;
  const smaller = islandRadii[Math.floor(size)] ?? islandRadii[0];
  const larger = islandRadii[Math.ceil(size)] ?? smaller;
  const mean = smaller + (larger - smaller) * (size - Math.floor(size));
  return mean * (1 + 0.035 * sin2 + 0.055 * cos3 + 0.035 * sin5);
}

/** How many tiles inland a position is. Negative at sea. */
export const inland = (size: number, x: number, y: number): number =>
  coastRadius(size, x - CENTRE, y - CENTRE) - lengthOf(x - CENTRE, y - CENTRE);

const smallestSizeWithLand = Uint8Array.from({ length: TILE_COUNT }, (_, tile) => {
  const size = islandRadii.findIndex((_, size) => inland(size, tileX(tile), tileY(tile)) >= 0);
  return size < 0 ? islandRadii.length : size;
});

/** A tile is land if its centre is within the coast, so a beach should be drawn about 0.8 tiles wider. */
export const isLand = (size: number, tile: number): boolean =>
  (smallestSizeWithLand[tile] ?? islandRadii.length) <= size;

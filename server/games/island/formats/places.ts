// Atlantis Sinks draws the same 120 x 120 tiles as the island, and saves positions on its isometric screen.
import { MAP_SIZE, onMap, type Point, tileAt, tileX, tileY } from '../../../../shared/island/terrain.ts';
import { clamp } from '../../../../shared/math/clamp.ts';
import type { Tuple } from './folder.ts';
import type { Notes } from './notes.ts';

const OLD_SCALE = 16;

export const toScreen = ({ x, y }: Point): Point => ({ x: 8 * (x + y) + 4, y: 4 * (y - x) + 2 });

/** Later versions place walls, towers and traps by their corner. */
export const toScreenCorner = ({ x, y }: Point): Point => ({ x: 8 * (x + y), y: 4 * (y - x) });

export function fromScreen(position: Point, scale: number): Point {
  const sum = (position.x * scale - 4) / 8;
  const difference = (position.y * scale - 2) / 4;
  return { x: (sum - difference) / 2, y: (sum + difference) / 2 };
}

const tileIn = (text: string | null | undefined, pattern: RegExp): Point | undefined => {
  const [, x, y] = pattern.exec(text ?? '') ?? [];
  return x && y ? { x: Number(x), y: Number(y) } : undefined;
};

/** The tile that a record states, in its `tileString` or in a name such as "wall(59, 58)". */
export const statedTile = ({ tileString, name }: Tuple): Point | undefined =>
  tileIn(tileString, /^\s*(-?\d+)\s*,\s*(-?\d+)\s*$/) ?? tileIn(name, /\(\s*(-?\d+)\s*,\s*(-?\d+)\s*\)/);

/**
 * In the old scale the whole map is as wide as one corner of it is in the new. Each file is judged alone,
 * since real folders mix files that different versions wrote.
 */
export function scaleOf(records: readonly Tuple[], notes: Notes, file: string): number {
  const isNew = ({ creationMethod, tileString, position }: Tuple) =>
    creationMethod || tileString || (position?.x ?? 0) > MAP_SIZE;
  const needsScale = (record: Tuple) => record.position?.x && !statedTile(record);
  if (records.some(isNew) || !records.some(needsScale)) return 1;
  notes.add(`Read positions in the older scale, ${OLD_SCALE} times smaller`, file);
  return OLD_SCALE;
}

export const shown = ({ x, y }: Point): string => `(${Math.round(x)}, ${Math.round(y)})`;
export const pointOf = (tile: number): Point => ({ x: tileX(tile), y: tileY(tile) });

export function ontoMap(point: Point, what: string, notes: Notes): Point {
  if (onMap(point.x, point.y)) return point;
  const moved = { x: clamp(point.x, 0, MAP_SIZE - 1), y: clamp(point.y, 0, MAP_SIZE - 1) };
  notes.add('Moved onto the map', `${what} from ${shown(point)} to ${shown(moved)}`);
  return moved;
}

/** Searches outwards in diamonds. The limits on obstacles and structures leave half of the map free. */
export function nearestFreeTile(taken: Uint8Array, tile: number): number {
  const { x, y } = pointOf(tile);
  for (let steps = 1; ; steps++) {
    for (let dx = -steps; dx <= steps; dx++) {
      const dy = steps - Math.abs(dx);
      if (onMap(x + dx, y - dy) && !taken[tileAt(x + dx, y - dy)]) return tileAt(x + dx, y - dy);
      if (onMap(x + dx, y + dy) && !taken[tileAt(x + dx, y + dy)]) return tileAt(x + dx, y + dy);
    }
  }
}

import { clamp } from '../math/clamp.ts';
import { TICK_MS } from '../protocol/time.ts';
import { type ObstacleKind, obstacleTypes, type StructureKind, structureTypes } from './content.ts';
import { CRYSTAL_TILE, isLand, MAP_SIZE, tileAt } from './terrain.ts';

/** A step is shorter than a frame, so that a key can take effect in the next one. */
export const STEPS_PER_TICK = 4;
export const STEP_MS = TICK_MS / STEPS_PER_TICK;
/** A player is a square of twice this width. */
export const PLAYER_RADIUS = 5 / 16;
/** How many steps of running a chalice speeds up. */
export const HASTE_STEPS = 480;
/** How many ticks of walking the server will take back when a change of input reaches it late. */
export const TRAIL_TICKS = 6;
/** Input is numbered from 1 to this, and round again. */
export const LAST_SEQ = 255;

/** Positions are whole multiples of this, so they are exact in the view's float32 and on every engine. */
export const GRAIN = 1 / 512;
const strides = {
  straight: { usual: 30 * GRAIN, slow: 14 * GRAIN, haste: 44 * GRAIN },
  diagonal: { usual: 21 * GRAIN, slow: 10 * GRAIN, haste: 31 * GRAIN },
};
/** The farthest that a player moves in a tick, in tiles. */
export const TOP_SPEED = strides.straight.haste * STEPS_PER_TICK;

export const footings = { open: 0, solid: 1, slow: 2, haste: 3 } as const;

export interface Ground {
  /** One of `footings`. */
  footingAt(tile: number): number;
}

export function footingOf(
  size: number,
  tile: number,
  structure?: { kind: StructureKind; builder?: string },
  obstacle?: ObstacleKind,
): number {
  if (tile === CRYSTAL_TILE || !isLand(size, tile)) return footings.solid;
  if (!structure) return obstacle ? footings[obstacleTypes[obstacle].footing] : footings.open;
  if (structureTypes[structure.kind].role === 'trap') return footings.open;
  // Players climb over what a stranger has built, so that no stranger can shut anyone in or out.
  return structure.builder ? footings.slow : footings.solid;
}

export interface Mover {
  x: number;
  y: number;
  hasteSteps: number;
}

const lowTile = (centre: number) => Math.round(centre - PLAYER_RADIUS);
const highTile = (centre: number) => Math.round(centre + PLAYER_RADIUS - GRAIN);

function isSolid(ground: Ground, alongX: boolean, along: number, across: number): boolean {
  return ground.footingAt(alongX ? tileAt(along, across) : tileAt(across, along)) === footings.solid;
}

/** Only tiles being entered are tested, so a player who has been built over can walk out. */
function slide(
  mover: Mover,
  alongX: boolean,
  distance: number,
  roundsCorners: boolean,
  ground: Ground,
): void {
  const along = alongX ? mover.x : mover.y;
  const across = alongX ? mover.y : mover.x;
  const leading = distance > 0 ? highTile : lowTile;
  const entered = leading(along + distance);
  let reached = clamp(along + distance, 0, MAP_SIZE - 1);
  if (entered !== leading(along)) {
    const lowBlocked = isSolid(ground, alongX, entered, lowTile(across));
    const highBlocked = isSolid(ground, alongX, entered, highTile(across));
    if (lowBlocked || highBlocked) reached = entered - Math.sign(distance) * (0.5 + PLAYER_RADIUS);
    if (roundsCorners && lowBlocked !== highBlocked && reached === along) {
      slide(mover, !alongX, lowBlocked ? Math.abs(distance) : -Math.abs(distance), false, ground);
    }
  }
  if (alongX) mover.x = reached;
  else mover.y = reached;
}

/** One step in the direction (dx, dy), each -1, 0 or 1. The server and prediction both move by this alone. */
export function moveStep(mover: Mover, dx: number, dy: number, ground: Ground): void {
  const footing = ground.footingAt(tileAt(mover.x, mover.y));
  if (footing === footings.haste) mover.hasteSteps = HASTE_STEPS;
  const straight = dx === 0 || dy === 0;
  const pace = straight ? strides.straight : strides.diagonal;
  let stride = pace.usual;
  if (mover.hasteSteps > 0) {
    mover.hasteSteps--;
    stride = pace.haste;
  }
  if (footing === footings.slow) stride = pace.slow;
  if (dx !== 0) slide(mover, true, dx * stride, straight, ground);
  if (dy !== 0) slide(mover, false, dy * stride, straight, ground);
}

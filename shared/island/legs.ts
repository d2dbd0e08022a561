import { clamp } from '../math/clamp.ts';
import { type Point, tileX, tileY } from './terrain.ts';

/** A straight walk from one tile to another, in one of 8 directions. With `from` equal to `to`, a stand. */
export interface Leg {
  from: number;
  to: number;
  startTick: number;
  ticks: number;
}

/** Writes where a walker is at a tick, which may be fractional, into `out`. */
export function legPosition(leg: Leg, tick: number, out: Point): Point {
  const progress = clamp((tick - leg.startTick) / leg.ticks, 0, 1);
  const x = tileX(leg.from);
  const y = tileY(leg.from);
  out.x = x + (tileX(leg.to) - x) * progress;
  out.y = y + (tileY(leg.to) - y) * progress;
  return out;
}

/** A leg is known from its start, so enemies and shots are drawn ahead of the playhead, at about the newest patch. */
export const LEAD_TICKS = 1.5;

/** Where to draw an enemy at the playhead's tick: a little to one side by id, so that those on one tile do not merge. */
export function drawnPosition(enemy: Leg & { id: number }, tick: number, out: Point): Point {
  legPosition(enemy, tick + LEAD_TICKS, out);
  out.x += (((enemy.id * 0.7548777) % 1) - 0.5) * 0.6;
  out.y += (((enemy.id * 0.5698403) % 1) - 0.5) * 0.6;
  return out;
}

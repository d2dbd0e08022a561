// The server moves everything with these, and a page predicts with the same.

import { clamp } from '../math/clamp.ts';
import { lengthOf } from '../math/length.ts';
import {
  type EffectKind,
  type EnemyKind,
  FIELD,
  FRAMES_PER_TICK,
  MAX_SPEED,
  type ObstacleKind,
  obstacleSizes,
  SHIP_SIZE,
} from './content.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Moving extends Point {
  dx: number;
  dy: number;
}

export interface Block extends Point {
  kind: ObstacleKind;
}

interface Affected {
  effects: Iterable<{ kind: EffectKind; magnitude: number }>;
}

export const isFlying = ({ present, health }: { present: boolean; health: number }): boolean =>
  present && health > 0;

export const hasEffect = ({ effects }: Affected, kind: EffectKind): boolean =>
  [...effects].some((effect) => effect.kind === kind);

export function speedOf(object: Affected, usual: number): number {
  if (hasEffect(object, 'Freeze')) return 0;
  const faster = [...object.effects].filter(({ kind }) => kind === 'Faster');
  const speed = faster.reduce((sum, { magnitude }) => sum + magnitude, usual);
  return clamp(speed, 0, MAX_SPEED);
}

/** Not `Math.hypot`, whose last bit differs between engines. */
export const distance = (a: Point, b: Point): number => lengthOf(a.x - b.x, a.y - b.y);

/** A velocity of this speed along (x, y). */
export function heading(x: number, y: number, speed: number): { dx: number; dy: number } {
  const length = lengthOf(x, y) || 1;
  return { dx: (x / length) * speed, dy: (y / length) * speed };
}

/** Whether a ship at this place would overlap the block. */
export function overlaps(x: number, y: number, block: Block): boolean {
  const { width, height } = obstacleSizes[block.kind];
  return x < block.x + width && x + SHIP_SIZE > block.x && y < block.y + height && y + SHIP_SIZE > block.y;
}

/** Returns whether something was in the way. A block that the body is already inside lets it out. */
function slide(body: Point, axis: 'x' | 'y', pixels: number, blocks: readonly Block[]): boolean {
  const side = axis === 'x' ? 'width' : 'height';
  const wanted = body[axis] + pixels;
  const next = { x: body.x, y: body.y };
  next[axis] = clamp(wanted, 0, FIELD[side] - SHIP_SIZE);
  for (const block of blocks) {
    if (!overlaps(next.x, next.y, block) || overlaps(body.x, body.y, block)) continue;
    next[axis] = pixels > 0 ? block[axis] - SHIP_SIZE : block[axis] + obstacleSizes[block.kind][side];
  }
  body[axis] = clamp(next[axis], 0, FIELD[side] - SHIP_SIZE);
  return body[axis] !== wanted;
}

/** Moves a ship for up to one tick, sliding along what it meets. */
export function moveShip(ship: Point, way: Point, speed: number, blocks: readonly Block[], ticks = 1): void {
  const { dx, dy } = heading(way.x, way.y, speed * FRAMES_PER_TICK * ticks);
  slide(ship, 'x', dx, blocks);
  slide(ship, 'y', dy, blocks);
}

/** Moves an enemy for up to one tick, and returns whether it bounced. */
export function moveEnemy(
  enemy: Moving & Affected & { kind: EnemyKind },
  blocks: readonly Block[],
  ticks = 1,
): boolean {
  const usual = lengthOf(enemy.dx, enemy.dy);
  const { dx, dy } = heading(enemy.dx, enemy.dy, speedOf(enemy, usual) * FRAMES_PER_TICK * ticks);
  const solid = enemy.kind === 'GHOST' ? [] : blocks;
  const hitSide = slide(enemy, 'x', dx, solid);
  const hitEnd = slide(enemy, 'y', dy, solid);
  if (hitSide) enemy.dx = -enemy.dx;
  if (hitEnd) enemy.dy = -enemy.dy;
  return hitSide || hitEnd;
}

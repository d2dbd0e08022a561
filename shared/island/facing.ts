import { lengthOf } from '../math/length.ts';
import type { Point } from './terrain.ts';

/** A facing counts 32nds of a turn, from +x towards +y. North is -y, so 0 is east and 8 is south. */
export const FACINGS = 32;

function bisect(ring: Point[]): Point[] {
  return ring.flatMap((point, index) => {
    const next = ring[(index + 1) % ring.length] as Point;
    const length = lengthOf(point.x + next.x, point.y + next.y);
    return [point, { x: (point.x + next.x) / length, y: (point.y + next.y) / length }];
  });
}

const quarters = [
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
  { x: 0, y: -1 },
];
const vectors = bisect(bisect(bisect(quarters)));

/** The unit vector of a facing. */
export const facingVector = (facing: number): Readonly<Point> => vectors[facing & (FACINGS - 1)] as Point;

export function facingToward(dx: number, dy: number): number {
  let best = 0;
  let bestDot = 0;
  vectors.forEach(({ x, y }, facing) => {
    if (x * dx + y * dy <= bestDot) return;
    best = facing;
    bestDot = x * dx + y * dy;
  });
  return best;
}

const compass = ['east', 'south-east', 'south', 'south-west', 'west', 'north-west', 'north', 'north-east'];

export const compassName = (facing: number): string =>
  compass[Math.round((facing * compass.length) / FACINGS) % compass.length] as string;

import { playerRules } from '../../../shared/island/content.ts';
import { facingVector } from '../../../shared/island/facing.ts';
import { PLAYER_RADIUS } from '../../../shared/island/movement.ts';
import type { Point } from '../../../shared/island/terrain.ts';
import { clamp } from '../../../shared/math/clamp.ts';

/** Far enough that the tile there is never one that the character stands on. */
const AHEAD_TILES = 1.05 + PLAYER_RADIUS;

/** Where the keyboard builds: in front of the character, or, once it has been moved, at that offset from them. */
export class BuildCursor {
  #offset: Point | undefined;

  placeFor(own: Point, facing: number): Point {
    const ahead = facingVector(facing);
    const { x, y } = this.#offset ?? {
      x: Math.round(ahead.x) * AHEAD_TILES,
      y: Math.round(ahead.y) * AHEAD_TILES,
    };
    return { x: own.x + x, y: own.y + y };
  }

  moveTo(place: Point, own: Point): void {
    const { buildReach } = playerRules;
    const along = (axis: 'x' | 'y') => clamp(place[axis] - Math.round(own[axis]), -buildReach, buildReach);
    this.#offset = { x: along('x'), y: along('y') };
  }

  reset(): void {
    this.#offset = undefined;
  }
}

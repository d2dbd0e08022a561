import { lengthOf } from '../math/length.ts';
import { KEPT_TICKS } from '../net/playhead.ts';
import type { Point } from './terrain.ts';

/** A move of more tiles than this between two patches is a respawn. */
const JUMP = 3;

/** Another player's last few positions, to draw them between patches. */
export class Track {
  readonly #samples: (Point & { tick: number })[] = [];

  /** Call it after each patch. */
  update(tick: number, { x, y }: Point): void {
    const last = this.#samples.at(-1);
    if (last && (tick <= last.tick || lengthOf(x - last.x, y - last.y) > JUMP)) this.#samples.length = 0;
    this.#samples.push({ tick, x, y });
    if (this.#samples.length > KEPT_TICKS) this.#samples.shift();
  }

  position(tick: number): Point {
    const before = this.#samples.findLast((sample) => sample.tick <= tick);
    const after = this.#samples.find((sample) => sample.tick > tick);
    if (!before || !after) return before ?? after ?? { x: 0, y: 0 };
    const progress = (tick - before.tick) / (after.tick - before.tick);
    return { x: before.x + (after.x - before.x) * progress, y: before.y + (after.y - before.y) * progress };
  }
}

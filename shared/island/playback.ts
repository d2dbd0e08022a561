import { lengthOf } from '../math/length.ts';
import { TICK_MS } from '../protocol/time.ts';
import type { Point } from './terrain.ts';

/** How far behind the newest patch the world is drawn, so that a late patch is not missed. */
const DELAY_TICKS = 2;
const KEPT_TICKS = 12;
/** A move of more tiles than this between two patches is a respawn. */
const JUMP = 3;

/** A smooth fractional tick to draw at, from patches that arrive unevenly. */
export class Playhead {
  #tick = 0;
  #drawnMs = 0;
  #newest = 0;
  #heardMs = 0;

  /** Call it after each patch. */
  update(tick: number, nowMs: number): void {
    if (tick !== this.#newest) this.#heardMs = nowMs;
    this.#newest = tick;
  }

  /** It runs a little fast or slow to keep its distance, and stops at the newest tick. */
  tick(nowMs: number): number {
    const elapsed = Math.max(0, nowMs - this.#drawnMs) / TICK_MS;
    this.#drawnMs = nowMs;
    const wanted = this.#newest + (nowMs - this.#heardMs) / TICK_MS - DELAY_TICKS;
    const lag = Math.min(wanted, this.#newest + DELAY_TICKS) - (this.#tick + elapsed);
    const caughtUp = Math.abs(lag) > KEPT_TICKS ? lag : lag * Math.min(1, elapsed * 0.1);
    this.#tick = Math.min(this.#newest, this.#tick + elapsed + caughtUp);
    return this.#tick;
  }
}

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

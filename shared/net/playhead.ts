import { TICK_MS } from '../protocol/time.ts';

/** How far behind the newest patch the world is drawn, so that a late patch is not missed. */
const DELAY_TICKS = 2;
/** A playhead that is further off than this jumps, so nothing older is drawn. */
export const KEPT_TICKS = 12;

/** A smooth fractional tick to draw at, from patches that arrive unevenly. */
export class Playhead {
  #tick = 0;
  #drawnMs = 0;
  #newest = 0;
  #heardMs = 0;

  /** How many times faster than life ticks come, as they may in a replay. */
  speed = 1;

  constructor(private readonly tickMs = TICK_MS) {}

  /** Call it after each patch. */
  update(tick: number, nowMs: number): void {
    if (tick !== this.#newest) this.#heardMs = nowMs;
    this.#newest = tick;
  }

  /** It runs a little fast or slow to keep its distance, and stops at the newest tick. */
  tick(nowMs: number): number {
    const tickMs = this.tickMs / this.speed;
    const elapsed = Math.max(0, nowMs - this.#drawnMs) / tickMs;
    this.#drawnMs = nowMs;
    const wanted = this.#newest + (nowMs - this.#heardMs) / tickMs - DELAY_TICKS * this.speed;
    const lag = Math.min(wanted, this.#newest + DELAY_TICKS) - (this.#tick + elapsed);
    const caughtUp = Math.abs(lag) > KEPT_TICKS ? lag : lag * Math.min(1, elapsed * 0.1);
    this.#tick = Math.min(this.#newest, this.#tick + elapsed + caughtUp);
    return this.#tick;
  }
}

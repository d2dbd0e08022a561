import type { Point } from '../../../shared/arcade/movement.ts';
import { settings } from '../../ui/settings.ts';
import type { Surface } from './surface.ts';

const MOST_ALIVE = 500;
const SHAKE_FADE_MS = 120;

interface Spark {
  ageMs: number;
  lifeMs: number;
  /** `progress` runs from 0 to 1. */
  draw(surface: Surface, progress: number): void;
}

const easeOut = (progress: number) => 1 - (1 - progress) ** 3;
const isCalm = () => settings.peek().reducedMotion;

/** All that is only for show. With reduced motion, just words, blots and beams remain, and they stay in place. */
export class Sparks {
  #alive: Spark[] = [];
  #shakePixels = 0;

  get shakeOffset(): Point {
    const jolt = () => (Math.random() * 2 - 1) * this.#shakePixels;
    return { x: jolt(), y: jolt() };
  }

  shake(pixels: number): void {
    if (!isCalm()) this.#shakePixels = Math.max(this.#shakePixels, pixels);
  }

  burst({ x, y }: Point, colour: string, count: number, reach: number): void {
    if (isCalm()) return;
    for (let left = settings.peek().quality === 'low' ? count / 2 : count; left > 0; left--) {
      const angle = Math.random() * Math.PI * 2;
      const range = reach * (0.3 + Math.random() * 0.7);
      const size = 2 + Math.random() * 3.5;
      this.#add(400 + Math.random() * 500, ({ pen }, progress) => {
        const gone = range * easeOut(progress);
        pen.fillStyle = colour;
        pen.beginPath();
        pen.arc(
          x + Math.cos(angle) * gone,
          y + Math.sin(angle) * gone,
          size * (1 - progress),
          0,
          Math.PI * 2,
        );
        pen.fill();
      });
    }
  }

  /** It may also close in, to show a player where their ship is. */
  wave(place: Point, colour: string, from: number, to: number, lifeMs = 550): void {
    if (isCalm()) return;
    this.#add(lifeMs, (surface, progress) => {
      surface.ring(place, from + (to - from) * easeOut(progress), colour, { width: 5, alpha: 1 - progress });
    });
  }

  blot(place: Point, colour: string): void {
    this.#add(220, (surface, progress) =>
      surface.ring(place, 18, colour, { width: 36, alpha: 0.3 * (1 - progress) }),
    );
  }

  beam(from: Point, to: Point, colour: string): void {
    const bolt = new Path2D(`M${from.x},${from.y}`);
    for (let kink = 1; kink <= 8; kink++) {
      const stray = () => (kink < 8 ? Math.random() * 36 - 18 : 0);
      bolt.lineTo(
        from.x + ((to.x - from.x) * kink) / 8 + stray(),
        from.y + ((to.y - from.y) * kink) / 8 + stray(),
      );
    }
    this.#add(350, ({ pen }, progress) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 7 * (1 - progress) + 0.1 });
      pen.stroke(bolt);
    });
  }

  words(text: string, place: Point, colour: string): void {
    this.#add(1100, (surface, progress) => {
      const rise = 44 + (isCalm() ? 0 : 30 * easeOut(progress));
      surface.label(text, place, colour, { rise, size: 22, alpha: 1 - progress ** 4 });
    });
  }

  draw(surface: Surface, elapsedMs: number): void {
    this.#shakePixels *= Math.exp(-elapsedMs / SHAKE_FADE_MS);
    for (const spark of this.#alive) spark.ageMs += elapsedMs;
    this.#alive = this.#alive.filter(({ ageMs, lifeMs }) => ageMs < lifeMs);
    for (const spark of this.#alive) spark.draw(surface, spark.ageMs / spark.lifeMs);
  }

  #add(lifeMs: number, draw: Spark['draw']): void {
    if (this.#alive.length < MOST_ALIVE && !document.hidden) this.#alive.push({ ageMs: 0, lifeMs, draw });
  }
}

import { SHIP_SIZE } from '../../../shared/arcade/content.ts';
import { distance, type Point } from '../../../shared/arcade/movement.ts';
import { settings } from '../../ui/settings.ts';
import type { Pen } from '../art/paint.ts';

const TURN_MS = 70;
const TRAIL_MS = 380;
/** A longer move than this in one frame is a new start, and is not smoothed. */
const JUMP_PIXELS = 220;

export const middleOf = ({ x, y }: Point, size = SHIP_SIZE): Point => ({ x: x + size / 2, y: y + size / 2 });

/** Where something that moves is drawn. It trails its true place a little, which hides small corrections. */
export class Figure implements Point {
  x = Number.NaN;
  y = Number.NaN;
  /** Clockwise from up. */
  angle = 0;
  isMoving = false;
  #trail: (Point & { atMs: number })[] = [];
  #nowMs = 0;

  constructor(private readonly lagMs: number) {}

  follow(corner: Point, way: Point, elapsedMs: number): void {
    const goal = middleOf(corner);
    const isNear = distance(this, goal) < JUMP_PIXELS;
    const share = 1 - Math.exp(-elapsedMs / this.lagMs);
    this.x = isNear ? this.x + (goal.x - this.x) * share : goal.x;
    this.y = isNear ? this.y + (goal.y - this.y) * share : goal.y;
    this.isMoving = way.x !== 0 || way.y !== 0;
    if (this.isMoving) {
      const turn = Math.atan2(way.x, -way.y) - this.angle;
      this.angle += Math.atan2(Math.sin(turn), Math.cos(turn)) * (1 - Math.exp(-elapsedMs / TURN_MS));
    }
    this.#nowMs += elapsedMs;
    this.#trail = this.#trail.filter(({ atMs }) => isNear && this.#nowMs - atMs < TRAIL_MS);
    this.#trail.push({ x: this.x, y: this.y, atMs: this.#nowMs });
  }

  /** One ribbon that tapers and fades towards its tail. */
  drawTrail(pen: Pen, colour: string, width: number): void {
    const [tail] = this.#trail;
    if (!tail || distance(this, tail) < 4 || settings.peek().reducedMotion) return;
    const edges = this.#trail.map((point, index) => {
      const before = this.#trail[index - 1] ?? point;
      const after = this.#trail[index + 1] ?? point;
      const half = (width / 2) * (1 - (this.#nowMs - point.atMs) / TRAIL_MS);
      const scale = half / (distance(before, after) || 1);
      return { ...point, sideX: (before.y - after.y) * scale, sideY: (after.x - before.x) * scale };
    });
    const fade = pen.createLinearGradient(tail.x, tail.y, this.x, this.y);
    fade.addColorStop(0, `${colour}00`);
    fade.addColorStop(1, `${colour}70`);
    pen.fillStyle = fade;
    pen.beginPath();
    for (const { x, y, sideX, sideY } of edges) pen.lineTo(x + sideX, y + sideY);
    for (const { x, y, sideX, sideY } of edges.reverse()) pen.lineTo(x - sideX, y - sideY);
    pen.fill();
  }
}

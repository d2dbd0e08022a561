import type { IslandCommands } from '../../../../shared/island/commands.ts';
import { facingToward } from '../../../../shared/island/facing.ts';
import type { Point } from '../../../../shared/island/terrain.ts';
import { lengthOf } from '../../../../shared/math/length.ts';
import { type CommandOf, pick, randomInt, type Seeded } from '../../../define-game/game-api.ts';

export type Order = CommandOf<IslandCommands>;

/** Nearer than this on an axis counts as lined up. It is wide enough not to zigzag over a slow link. */
const ALIGNED = 0.7;
const axisToward = (distance: number) => (Math.abs(distance) < ALIGNED ? 0 : Math.sign(distance));

/** A bot's keys and mouse button. Like the page, it sends only what changes. */
export class Hands {
  orders: Order[] = [];
  /** How often it has had to step round something since it last arrived. */
  bumps = 0;
  #dx = 0;
  #dy = 0;
  #held = false;
  #detourLooks = 0;
  readonly #before: Point = { x: 0, y: 0 };

  constructor(private readonly dice: Seeded) {}

  /** A new room has let go of held input. */
  forget(): void {
    this.#dx = this.#dy = 0;
    this.#held = false;
  }

  /** Walks straight at a point, and to one side for a moment when that gets nowhere. True once it is near. */
  approach(me: Point, goal: Point, near: number): boolean {
    const stuck =
      (this.#dx !== 0 || this.#dy !== 0) && lengthOf(me.x - this.#before.x, me.y - this.#before.y) < 0.1;
    this.#before.x = me.x;
    this.#before.y = me.y;
    if (lengthOf(goal.x - me.x, goal.y - me.y) <= near) {
      this.bumps = this.#detourLooks = 0;
      this.walk(0, 0);
      return true;
    }
    if (stuck) {
      const side = pick(this.dice, [1, -1]);
      this.#detourLooks = randomInt(this.dice, 1, 2 + Math.min(this.bumps++, 3));
      this.walk((-this.#dy * side) | 0, (this.#dx * side) | 0);
    } else if (--this.#detourLooks <= 0) this.walk(axisToward(goal.x - me.x), axisToward(goal.y - me.y));
    return false;
  }

  walk(dx: number, dy: number): void {
    if (dx === this.#dx && dy === this.#dy) return;
    this.#dx = dx;
    this.#dy = dy;
    this.orders.push(['move', { dx: this.#dx, dy: this.#dy }]);
  }

  swingAt(me: Point, { x, y }: Point): void {
    if (!this.#held) this.orders.push(['act', { held: true, facing: facingToward(x - me.x, y - me.y) }]);
    this.#held = true;
  }

  release(): void {
    if (this.#held) this.orders.push(['act', { held: false }]);
    this.#held = false;
  }
}

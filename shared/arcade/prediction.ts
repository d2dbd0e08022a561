import { clamp } from '../math/clamp.ts';
import { TICK_MS } from '../protocol/time.ts';
import { SHIP_SPEED } from './content.ts';
import { type Block, moveEnemy, moveShip, type Point, speedOf } from './movement.ts';
import type { ArcadeView, EnemyView, PlayerView } from './view.ts';

/** Further than this from the last patch, everything stands still rather than run on alone. */
const MAX_AHEAD_TICKS = 10;
/** How much of a measured error the clock and the lead take up, so that one late packet moves little. */
const CLOCK_GAIN = 0.1;
const LEAD_GAIN = 0.3;

type Move = Point & { sequence: number };

/**
 * Shows the field as it will be when a move sent now reaches the server: the player's ship answers at once, and
 * what it seems to dodge, it does dodge. Make one for each room. Times are any one clock's milliseconds.
 */
export class Prediction {
  /** From the last one that the server has run, each with the tick at which we expect it to. */
  #moves: (Move & { tick: number })[];
  #blocks: Block[] = [];
  #clockTicks = 0;
  #leadTicks = 0;

  constructor(
    private readonly view: ArcadeView,
    private readonly ship: PlayerView,
    nowMs: number,
  ) {
    this.#moves = [{ x: 0, y: 0, sequence: ship.moveSequence, tick: view.tick }];
    this.update(nowMs);
  }

  /** The command to send, if this is a change. */
  steer({ x, y }: Point, nowMs: number): Move | undefined {
    const held = this.#moves.at(-1) as Move;
    if (held.x === x && held.y === y) return undefined;
    const move = { x, y, sequence: (held.sequence + 1) & 0xffff };
    this.#moves.push({ ...move, tick: this.tick(nowMs) });
    return move;
  }

  /** Call it after each patch. */
  update(nowMs: number): void {
    const { view, ship } = this;
    this.#blocks = [...view.obstacles.values()].filter(({ appearTick }) => appearTick === 0);
    const drift = view.tick - nowMs / TICK_MS - this.#clockTicks;
    this.#clockTicks += Math.abs(drift) > MAX_AHEAD_TICKS / 2 ? drift : drift * CLOCK_GAIN;
    const index = this.#moves.findIndex(({ sequence }) => sequence === ship.moveSequence);
    const run = this.#moves[index];
    if (!run || index === 0) return;
    this.#leadTicks = clamp(this.#leadTicks + (ship.moveTick - run.tick) * LEAD_GAIN, 0, MAX_AHEAD_TICKS - 2);
    this.#moves = this.#moves.slice(index);
  }

  /** The tick to draw, with its fraction. */
  tick(nowMs: number): number {
    const { tick } = this.view;
    return clamp(nowMs / TICK_MS + this.#clockTicks + this.#leadTicks, tick, tick + MAX_AHEAD_TICKS);
  }

  shipAt(tick: number): Point {
    const place = { x: this.ship.x, y: this.ship.y };
    const speed = this.ship.health > 0 ? speedOf(this.ship, SHIP_SPEED) : 0;
    let reached = this.view.tick;
    for (const [index, move] of this.#moves.entries()) {
      const end = clamp(this.#moves[index + 1]?.tick ?? tick, reached, tick);
      for (const ticks of steps(end - reached)) moveShip(place, move, speed, this.#blocks, ticks);
      reached = end;
    }
    return place;
  }

  enemyAt({ kind, x, y, dx, dy, effects, appearTick }: EnemyView, tick: number): Point {
    const enemy = { kind, x, y, dx, dy, effects };
    for (const ticks of steps(tick - Math.max(this.view.tick, appearTick)))
      moveEnemy(enemy, this.#blocks, ticks);
    return enemy;
  }
}

/** Whole ticks, then what is left of one. */
function* steps(ticks: number): Generator<number> {
  for (let left = ticks; left > 0; left--) yield Math.min(1, left);
}

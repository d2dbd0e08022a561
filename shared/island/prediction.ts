import { lengthOf } from '../math/length.ts';
import type { InputOf } from './commands.ts';
import {
  type Ground,
  LAST_SEQ,
  type Mover,
  moveStep,
  STEP_MS,
  STEPS_PER_TICK,
  TRAIL_TICKS,
} from './movement.ts';
import { groundOf } from './read-view.ts';
import type { Point } from './terrain.ts';
import type { IslandView } from './view.ts';

/** One input, and for how many steps it has been held. */
interface Stretch {
  seq: number;
  dx: number;
  dy: number;
  steps: number;
}

/** A wrong guess, such as a wall that a friend has just built, fades by half in this time. */
const ERROR_HALF_LIFE_MS = 60;
/** An error of more tiles than this is a respawn, and is not smoothed. */
const JUMP = 3;
/** With no word from the server for this long, the player stops rather than run on alone. */
const COASTING_MS = 1000;

const isStill = ({ dx, dy }: Stretch) => dx === 0 && dy === 0;

/**
 * Moves the player's own character ahead of the server. Each change of input tells the server for how many
 * steps the one before was held, and the server walks exactly those steps, so however late a message is, both
 * take the same path. Make a new one for each room; times are any clock's milliseconds.
 */
export class Prediction {
  readonly #ground: Ground;
  readonly #mover: Mover = { x: 0, y: 0, hasteSteps: 0 };
  readonly #error: Point = { x: 0, y: 0 };
  readonly #lastStep: Point = { x: 0, y: 0 };
  /** What the server may not have finished, oldest first. The last is `#held`. */
  #stretches: Stretch[];
  #held: Stretch;
  #steppedMs: number;
  #drawnMs: number;
  #heardMs: number;
  #heardTick = -1;
  #alive = true;

  constructor(
    private readonly view: IslandView,
    private readonly character: string,
    private readonly send: (move: InputOf<'move'>) => void,
    nowMs: number,
  ) {
    this.#ground = groundOf(view);
    this.#held = { seq: view.players.get(character)?.seq ?? 0, dx: 0, dy: 0, steps: 0 };
    this.#stretches = [this.#held];
    this.#steppedMs = this.#drawnMs = this.#heardMs = nowMs;
    this.update(nowMs);
  }

  /** The direction that is held now, each axis -1, 0 or 1. Only a change is sent. Give (0, 0) on a pause. */
  input(dx: number, dy: number, nowMs: number): void {
    if (dx === this.#held.dx && dy === this.#held.dy) return;
    this.#advance(nowMs);
    // From rest, the first step begins now.
    if (isStill(this.#held)) this.#steppedMs = nowMs - STEP_MS;
    const after = this.#held.steps;
    this.#held = { seq: (this.#held.seq % LAST_SEQ) + 1, dx, dy, steps: 0 };
    this.#stretches = [...this.#stretches.slice(1 - LAST_SEQ), this.#held];
    this.send({ dx, dy, seq: this.#held.seq, after });
  }

  /** Call it after each patch. */
  update(nowMs: number): void {
    const player = this.view.players.get(this.character);
    if (!player) return;
    this.#advance(nowMs);
    if (this.view.tick !== this.#heardTick) this.#heardMs = nowMs;
    this.#heardTick = this.view.tick;
    this.#alive = player.health > 0;
    const index = this.#stretches.findIndex(({ seq }) => seq === player.seq);
    if (index > 0) this.#stretches = this.#stretches.slice(index);
    const first = this.#stretches[0] as Stretch;
    const taken = index < 0 || isStill(first) ? 0 : this.view.tick * STEPS_PER_TICK - player.stepOrigin;
    if (taken > first.steps && this.#alive) {
      // The server ran on because our next input was late, and will take those steps back.
      if (first !== this.#held && taken - first.steps <= TRAIL_TICKS * STEPS_PER_TICK) return;
      first.steps = taken;
    }
    this.#replay(player, taken);
  }

  /** Where to draw the character. */
  position(nowMs: number): Point {
    this.#advance(nowMs);
    const fade = 1 / (1 + Math.max(0, nowMs - this.#drawnMs) / ERROR_HALF_LIFE_MS);
    this.#drawnMs = nowMs;
    this.#error.x *= fade;
    this.#error.y *= fade;
    // The newest step is shown as it is taken, or frames of one step and of two would make the walk judder.
    const ahead = 1 - Math.min(1, (nowMs - this.#steppedMs) / STEP_MS);
    return {
      x: this.#mover.x - this.#lastStep.x * ahead + this.#error.x,
      y: this.#mover.y - this.#lastStep.y * ahead + this.#error.y,
    };
  }

  #advance(nowMs: number): void {
    const held = this.#held;
    const mover = this.#mover;
    const untilMs = Math.min(nowMs, this.#heardMs + COASTING_MS);
    while (!isStill(held) && this.#steppedMs + STEP_MS <= untilMs) {
      const { x, y } = mover;
      if (this.#alive) moveStep(mover, held.dx, held.dy, this.#ground);
      this.#lastStep.x = mover.x - x;
      this.#lastStep.y = mover.y - y;
      this.#steppedMs += STEP_MS;
      held.steps++;
    }
    if (untilMs < nowMs) this.#steppedMs = nowMs - STEP_MS;
  }

  #replay({ x, y, hasteSteps }: Mover, taken: number): void {
    const mover = this.#mover;
    const shown = { x: mover.x + this.#error.x, y: mover.y + this.#error.y };
    Object.assign(mover, { x, y, hasteSteps });
    this.#stretches.forEach(({ dx, dy, steps }, index) => {
      if (!this.#alive) return;
      for (let step = index === 0 ? taken : 0; step < steps; step++) moveStep(mover, dx, dy, this.#ground);
    });
    const jumped = lengthOf(shown.x - mover.x, shown.y - mover.y) > JUMP;
    this.#error.x = jumped ? 0 : shown.x - mover.x;
    this.#error.y = jumped ? 0 : shown.y - mover.y;
  }
}

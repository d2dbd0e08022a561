import { bareHands, playerRules, weaponTypes } from '../../../shared/island/content.ts';
import { facingToward } from '../../../shared/island/facing.ts';
import { obstacleAt } from '../../../shared/island/read-view.ts';
import type { Point } from '../../../shared/island/terrain.ts';
import type { Play } from '../play.ts';
import type { Camera } from '../render/camera.ts';
import { placeOf } from '../render/layers/layer.ts';
import { BuildCursor } from './build-cursor.ts';
import { nearestEnemy, nearestOn, tileOn, tileSeenAt } from './targets.ts';

const STILL: Point = { x: 0, y: 0 };
const FACE_EVERY_MS = 250;
/** The pointer aims at the height of a body, not at the ground behind it. */
const AIM_HEIGHT = 0.35;
const BODY_RADIUS = 0.5;

/** What is held on any device, turned into commands. Only changes are sent, and never from a frame. */
export class Controls {
  /** Each axis is -1, 0 or 1. */
  direction = STILL;
  /** A button aims by itself, at what is nearest. */
  swinging: 'pointer' | 'button' | undefined;
  screenPointer: Point | undefined;
  readonly #cursor = new BuildCursor();
  #sent = { held: false, facing: -1, facedMs: 0 };

  constructor(
    readonly play: Play,
    private readonly camera: Camera,
  ) {}

  get isBlocked(): boolean {
    const { session, shell, view } = this.play;
    return shell.covered.peek() || session.status.paused || view.outcome !== 'playing';
  }

  get weaponReach(): number {
    const { weapon } = this.play.me;
    return (weapon ? weaponTypes[weapon] : bareHands).reach;
  }

  /** Call it when anything held changes, and after each patch. A `fresh` room is told everything again. */
  apply(fresh = false): void {
    const { play } = this;
    if (fresh) this.#sent = { held: false, facing: -1, facedMs: 0 };
    const direction = this.isBlocked ? STILL : this.direction;
    play.motion.walk(direction);
    if (direction.x || direction.y) play.hints.learn('move');
    play.acting = this.swinging !== undefined && !this.isBlocked;
    this.aim();

    const { acting: held, facing } = play;
    const nowMs = performance.now();
    const turned =
      facing !== this.#sent.facing && nowMs - this.#sent.facedMs >= FACE_EVERY_MS && !this.isBlocked;
    if (held !== this.#sent.held) play.session.send('act', { held, facing });
    else if (turned) play.session.send('face', { facing });
    else return;
    this.#sent = { held, facing, facedMs: nowMs };
  }

  /** The ground moves under a still pointer, so this also runs for each frame. */
  aim(): void {
    const { play, camera } = this;
    const screen = this.isBlocked ? undefined : this.screenPointer;
    play.pointer = screen && camera.toGround(screen);
    if (play.tool.peek()) play.hover = this.#ghostTile();
    else {
      play.hover = screen && tileSeenAt(play.view, camera, screen);
      this.#cursor.reset();
    }
    const { own } = play.motion;
    const target = this.#target(screen);
    const { x, y } = target ? { x: target.x - own.x, y: target.y - own.y } : this.direction;
    if ((x || y) && !this.isBlocked) play.facing = facingToward(x, y);
  }

  /** Moves the ghost by a tile. It no longer follows the mouse, until that moves. */
  moveGhost(step: Point): void {
    const { tool, hover, motion } = this.play;
    if (!tool.peek()) return;
    const { x, y } = hover === undefined ? motion.own : placeOf(hover);
    this.#cursor.moveTo({ x: x + step.x, y: y + step.y }, motion.own);
    this.screenPointer = undefined;
    this.aim();
  }

  /** Whether the mouse points at an enemy's body. */
  get isOnEnemy(): boolean {
    const place = this.screenPointer && this.camera.toGround(this.screenPointer, AIM_HEIGHT);
    return place !== undefined && nearestEnemy(this.play.view, place, BODY_RADIUS) !== undefined;
  }

  releaseAll(): void {
    this.direction = STILL;
    this.swinging = undefined;
    this.apply();
  }

  #ghostTile(): number | undefined {
    const { pointer, usesTouch, motion, facing } = this.play;
    if (pointer) return tileOn(pointer);
    return usesTouch.peek() || this.isBlocked ? undefined : tileOn(this.#cursor.placeFor(motion.own, facing));
  }

  #target(screen: Point | undefined): Point | undefined {
    const { view, hover, motion } = this.play;
    if (this.swinging === 'button') {
      return (
        nearestEnemy(view, motion.own, this.weaponReach) ??
        nearestOn(view.obstacles.values(), motion.own, playerRules.gatherReach)
      );
    }
    if (hover !== undefined && obstacleAt(view, hover)) return placeOf(hover);
    return screen && this.camera.toGround(screen, AIM_HEIGHT);
  }
}

import { computed, signal } from '@preact/signals';
import type { EnemyView, PlayerView } from '../../../shared/arcade/view.ts';
import { settings } from '../../ui/settings.ts';
import type { ShownSession } from '../session.ts';
import { drawEnemy, drawMotes, drawObstacle, drawPowerUp, drawShip, type Frame } from './draw.ts';
import { Feedback } from './feedback.ts';
import { Figure } from './figure.ts';
import { type Cockpit, Pilot } from './pilot.ts';
import { Sparks } from './sparks.ts';
import { Surface } from './surface.ts';

/** Friends' places come a tick at a time, so they need more smoothing than what is predicted. */
const LAG_MS = { predicted: 35, friend: 70 };
const SLOW_FRAME_MS = 40;
const SLOW_FRAMES_BORNE = 30;

/** A long name would hide what is near the ship. */
const shortened = (name: string) => name.replace(/^(.{11}).{2,}$/u, '$1…');

/** Draws the field until it is stopped, on a canvas that it fits to its parent. A spectator has no cockpit. */
export class Stage {
  readonly #surface: Surface;
  readonly #sparks = new Sparks();
  readonly #figures = new WeakMap<PlayerView | EnemyView, Figure>();
  readonly #stops: (() => void)[];
  readonly #pilot: Pilot | undefined;
  #feedback!: Feedback;
  readonly #isSlow = signal(false);
  #slowFrames = 0;
  #frameRequest = 0;
  #drawnMs = performance.now();

  constructor(
    private readonly session: ShownSession,
    canvas: HTMLCanvasElement,
    cockpit?: Cockpit,
  ) {
    const room = canvas.parentElement as HTMLElement;
    this.#surface = new Surface(canvas, settings.peek().quality === 'low');
    const density = computed(() => {
      const { quality } = settings.value;
      return quality === 'low' || (quality === 'auto' && this.#isSlow.value) ? 1 : devicePixelRatio;
    });
    const fit = () =>
      this.#surface.fit({ width: room.clientWidth, height: room.clientHeight }, density.peek());
    const resizes = new ResizeObserver(fit);
    resizes.observe(room);
    this.#pilot = cockpit && new Pilot(cockpit, this.#surface);
    this.#startAfresh();
    this.#stops = [
      session.on('rejoined', () => this.#startAfresh()),
      session.on('view', () => this.#feedback.patch()),
      session.on('events', (events) => {
        for (const event of events) this.#feedback.event(event);
      }),
      density.subscribe(fit),
      () => resizes.disconnect(),
      () => this.#pilot?.stop(),
      () => cancelAnimationFrame(this.#frameRequest),
    ];
    this.#draw();
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  #startAfresh(): void {
    const { session } = this;
    this.#feedback = new Feedback(session, this.#sparks);
    // A replay jumps many times a second under a dragged handle, and none of that is news.
    if (!session.playback) this.#feedback.patch();
  }

  #figureOf(shown: PlayerView | EnemyView, lagMs: number): Figure {
    const figure = this.#figures.get(shown) ?? new Figure(lagMs);
    this.#figures.set(shown, figure);
    return figure;
  }

  #draw(): void {
    this.#frameRequest = requestAnimationFrame(() => this.#draw());
    const { view } = this.session;
    const pilot = this.#pilot;
    const nowMs = performance.now();
    const elapsedMs = nowMs - this.#drawnMs;
    this.#drawnMs = nowMs;
    this.#slowFrames = Math.max(0, this.#slowFrames + (elapsedMs > SLOW_FRAME_MS ? 1 : -1));
    if (this.#slowFrames > SLOW_FRAMES_BORNE) this.#isSlow.value = true;
    const frame = {
      surface: this.#surface,
      tick: pilot?.tick(nowMs) ?? view.tick,
      seconds: settings.peek().reducedMotion ? 0 : nowMs / 1000,
    };
    this.#surface.begin(view.clock.level, this.#sparks.shakeOffset);
    drawMotes(frame);
    for (const obstacle of view.obstacles.values()) drawObstacle(frame, obstacle, view.clock.level);
    for (const powerUp of view.powerUps.values()) drawPowerUp(frame, powerUp);
    for (const enemy of view.enemies.values()) {
      const figure = this.#figureOf(enemy, pilot ? LAG_MS.predicted : LAG_MS.friend);
      figure.follow(
        pilot?.prediction.enemyAt(enemy, frame.tick) ?? enemy,
        { x: enemy.dx, y: enemy.dy },
        elapsedMs,
      );
      drawEnemy(frame, enemy, figure);
    }
    this.#drawShips(frame, elapsedMs);
    this.#sparks.draw(this.#surface, elapsedMs);
  }

  #drawShips(frame: Frame, elapsedMs: number): void {
    const { view, character = '', playback } = this.session;
    const { players } = view;
    const pilot = this.#pilot;
    const own = players.get(character);
    for (const [id, ship] of players) {
      if (ship === own) continue;
      const figure = this.#figureOf(ship, LAG_MS.friend);
      figure.follow(ship, { x: ship.dx, y: ship.dy }, elapsedMs);
      drawShip(frame, ship, figure, id === playback?.character ? 'You' : shortened(ship.name));
    }
    if (!own || !pilot) return;
    const figure = this.#figureOf(own, LAG_MS.predicted);
    figure.follow(pilot.prediction.shipAt(frame.tick), pilot.way, elapsedMs);
    drawShip(frame, own, figure, players.size > 1 ? 'You' : '');
  }
}

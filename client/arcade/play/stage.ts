import { computed, signal } from '@preact/signals';
import { Prediction } from '../../../shared/arcade/prediction.ts';
import type { EnemyView, PlayerView } from '../../../shared/arcade/view.ts';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { Shell } from '../../ui/game-client.ts';
import { settings } from '../../ui/settings.ts';
import { type ArcadeSession, isRunning, ownShip } from '../session.ts';
import { drawEnemy, drawMotes, drawObstacle, drawPowerUp, drawShip, type Frame } from './draw.ts';
import { Feedback } from './feedback.ts';
import { Figure } from './figure.ts';
import { Sparks } from './sparks.ts';
import type { Steering } from './steering.ts';
import { Surface } from './surface.ts';

const STILL = { x: 0, y: 0 };
/** Friends' places come a tick at a time, so they need more smoothing than what is predicted. */
const LAG_MS = { predicted: 35, friend: 70 };
const SLOW_FRAME_MS = 40;
const SLOW_FRAMES_BORNE = 30;

/** A long name would hide what is near the ship. */
const shortened = (name: string) => name.replace(/^(.{11}).{2,}$/u, '$1…');

interface Setup {
  session: ArcadeSession;
  shell: Shell;
  steering: Steering;
  /** A drag may begin anywhere in this. */
  screen: HTMLElement;
  /** It is made to fit its parent. */
  canvas: HTMLCanvasElement;
}

/** Draws the field and sends the player's moves, until it is stopped. Moves do not wait for a frame. */
export class Stage {
  readonly #surface: Surface;
  readonly #sparks = new Sparks();
  readonly #figures = new WeakMap<PlayerView | EnemyView, Figure>();
  readonly #stops: (() => void)[];
  #prediction!: Prediction;
  #feedback!: Feedback;
  readonly #isSlow = signal(false);
  #slowFrames = 0;
  #way = STILL;
  #wantedColour = settings.peek().colour;
  #frameRequest = 0;
  #drawnMs = performance.now();

  constructor(private readonly setup: Setup) {
    const { session, shell, steering, screen, canvas } = setup;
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
    const listening = new AbortController();
    this.#enterRoom();
    steering.listen(screen, () => this.#steer(), listening.signal);
    this.#stops = [
      session.on('rejoined', () => this.#enterRoom()),
      session.on('view', () => this.#patch()),
      session.on('status', () => this.#steer()),
      session.on('events', (events) => {
        for (const event of events) this.#feedback.event(event);
      }),
      shell.covered.subscribe(() => this.#steer()),
      settings.subscribe(({ colour }) => this.#changeColour(colour)),
      density.subscribe(fit),
      () => resizes.disconnect(),
      () => listening.abort(),
      () => cancelAnimationFrame(this.#frameRequest),
    ];
    this.#draw();
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  #enterRoom(): void {
    const { session } = this.setup;
    this.#prediction = new Prediction(session.view, ownShip(session), performance.now());
    this.#feedback = new Feedback(session, this.#sparks);
    // If a friend has this colour, the ship keeps the one that it was given.
    session.send('paint', { colour: this.#wantedColour });
    this.#patch();
  }

  /** A player who picks a colour during play is told if they cannot have it. */
  #changeColour(colour: number): void {
    if (colour === this.#wantedColour) return;
    this.#wantedColour = colour;
    const { session, shell } = this.setup;
    session.request('paint', { colour }).catch((error) => shell.toast(messageOf(error)));
  }

  #patch(): void {
    this.#prediction.update(performance.now());
    this.#feedback.patch();
    this.#steer();
  }

  #steer(): void {
    const { session, shell, steering } = this.setup;
    const canSteer = isRunning(session) && !shell.covered.peek() && ownShip(session).health > 0;
    this.#way = canSteer ? this.#surface.turned(steering.way) : STILL;
    const move = this.#prediction.steer(this.#way, performance.now());
    if (move) session.send('move', move);
  }

  #figureOf(shown: PlayerView | EnemyView, lagMs: number): Figure {
    const figure = this.#figures.get(shown) ?? new Figure(lagMs);
    this.#figures.set(shown, figure);
    return figure;
  }

  #draw(): void {
    this.#frameRequest = requestAnimationFrame(() => this.#draw());
    const { session } = this.setup;
    const { view } = session;
    const nowMs = performance.now();
    const elapsedMs = nowMs - this.#drawnMs;
    this.#drawnMs = nowMs;
    this.#slowFrames = Math.max(0, this.#slowFrames + (elapsedMs > SLOW_FRAME_MS ? 1 : -1));
    if (this.#slowFrames > SLOW_FRAMES_BORNE) this.#isSlow.value = true;
    const frame = {
      surface: this.#surface,
      tick: isRunning(session) ? this.#prediction.tick(nowMs) : view.tick,
      seconds: settings.peek().reducedMotion ? 0 : nowMs / 1000,
    };
    this.#surface.begin(view.clock.level, this.#sparks.shakeOffset);
    drawMotes(frame);
    for (const obstacle of view.obstacles.values()) drawObstacle(frame, obstacle, view.clock.level);
    for (const powerUp of view.powerUps.values()) drawPowerUp(frame, powerUp);
    for (const enemy of view.enemies.values()) {
      const figure = this.#figureOf(enemy, LAG_MS.predicted);
      figure.follow(this.#prediction.enemyAt(enemy, frame.tick), { x: enemy.dx, y: enemy.dy }, elapsedMs);
      drawEnemy(frame, enemy, figure);
    }
    this.#drawShips(frame, elapsedMs);
    this.#sparks.draw(this.#surface, elapsedMs);
  }

  #drawShips(frame: Frame, elapsedMs: number): void {
    const { players } = this.setup.session.view;
    const own = ownShip(this.setup.session);
    for (const ship of players.values()) {
      if (ship === own) continue;
      const figure = this.#figureOf(ship, LAG_MS.friend);
      figure.follow(ship, { x: ship.dx, y: ship.dy }, elapsedMs);
      drawShip(frame, ship, figure, shortened(ship.name));
    }
    const figure = this.#figureOf(own, LAG_MS.predicted);
    figure.follow(this.#prediction.shipAt(frame.tick), this.#way, elapsedMs);
    drawShip(frame, own, figure, players.size > 1 ? 'You' : '');
  }
}

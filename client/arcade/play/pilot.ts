import type { Point } from '../../../shared/arcade/movement.ts';
import { Prediction } from '../../../shared/arcade/prediction.ts';
import { messageOf } from '../../../shared/protocol/errors.ts';
import type { Shell } from '../../ui/game-client.ts';
import { settings } from '../../ui/settings.ts';
import { type ArcadeSession, isRunning, ownShip } from '../session.ts';
import type { Steering } from './steering.ts';
import type { Surface } from './surface.ts';

const STILL = { x: 0, y: 0 };

export interface Cockpit {
  session: ArcadeSession;
  shell: Shell;
  steering: Steering;
  /** A drag may begin anywhere in this. */
  screen: HTMLElement;
}

/** Sends the player's moves, which do not wait for a frame, and predicts where they lead. */
export class Pilot {
  prediction!: Prediction;
  way: Point = STILL;
  readonly #stops: (() => void)[];
  #wantedColour = settings.peek().colour;

  constructor(
    private readonly cockpit: Cockpit,
    private readonly surface: Surface,
  ) {
    const { session, shell, steering, screen } = cockpit;
    const listening = new AbortController();
    this.#enterRoom();
    steering.listen(screen, () => this.#steer(), listening.signal);
    this.#stops = [
      session.on('rejoined', () => this.#enterRoom()),
      session.on('view', () => this.#patch()),
      session.on('status', () => this.#steer()),
      shell.covered.subscribe(() => this.#steer()),
      settings.subscribe(({ colour }) => this.#changeColour(colour)),
      () => listening.abort(),
    ];
  }

  /** The tick to draw, with its fraction. */
  tick(nowMs: number): number {
    const { session } = this.cockpit;
    return isRunning(session) ? this.prediction.tick(nowMs) : session.view.tick;
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  #enterRoom(): void {
    const { session } = this.cockpit;
    this.prediction = new Prediction(session.view, ownShip(session), performance.now());
    // If a friend has this colour, the ship keeps the one that it was given.
    session.send('paint', { colour: this.#wantedColour });
    this.#patch();
  }

  /** A player who picks a colour during play is told if they cannot have it. */
  #changeColour(colour: number): void {
    if (colour === this.#wantedColour) return;
    this.#wantedColour = colour;
    const { session, shell } = this.cockpit;
    session.request('paint', { colour }).catch((error) => shell.toast(messageOf(error)));
  }

  #patch(): void {
    this.prediction.update(performance.now());
    this.#steer();
  }

  #steer(): void {
    const { session, shell, steering } = this.cockpit;
    const canSteer = isRunning(session) && !shell.covered.peek() && ownShip(session).health > 0;
    this.way = canSteer ? this.surface.turned(steering.way) : STILL;
    const move = this.prediction.steer(this.way, performance.now());
    if (move) session.send('move', move);
  }
}

import { Track } from '../../shared/island/playback.ts';
import { Prediction } from '../../shared/island/prediction.ts';
import type { Point } from '../../shared/island/terrain.ts';
import { Playhead } from '../../shared/net/playhead.ts';
import type { IslandSession } from './session.ts';

/** Where players are drawn in one room: the own character ahead of the server, the others a little behind it. */
export class Motion {
  own: Point;
  readonly #prediction: Prediction;
  readonly #playhead = new Playhead();
  readonly #tracks = new Map<string, Track>();
  #tick = 0;

  constructor(private readonly session: IslandSession) {
    const nowMs = performance.now();
    this.#prediction = new Prediction(
      session.view,
      session.character,
      (move) => session.send('move', move),
      nowMs,
    );
    this.own = this.#prediction.position(nowMs);
    this.sync();
  }

  walk({ x, y }: Point): void {
    this.#prediction.input(x, y, performance.now());
  }

  /** After each patch. */
  sync(): void {
    const { view } = this.session;
    const nowMs = performance.now();
    this.#prediction.update(nowMs);
    this.#playhead.update(view.tick, nowMs);
    view.players.forEach((player, id) => {
      const track = this.#tracks.get(id) ?? new Track();
      this.#tracks.set(id, track);
      track.update(view.tick, player);
    });
  }

  /** Moves on to a frame, and gives the tick that it shows. */
  advance(nowMs: number): number {
    this.own = this.#prediction.position(nowMs);
    this.#tick = this.#playhead.tick(nowMs);
    return this.#tick;
  }

  placeOf(character: string): Point {
    const track = character === this.session.character ? undefined : this.#tracks.get(character);
    return track?.position(this.#tick) ?? this.own;
  }
}

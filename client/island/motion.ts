import { Track } from '../../shared/island/playback.ts';
import { Prediction } from '../../shared/island/prediction.ts';
import type { Point } from '../../shared/island/terrain.ts';
import type { IslandView } from '../../shared/island/view.ts';
import { Playhead } from '../../shared/net/playhead.ts';
import { TICK_MS } from '../../shared/protocol/time.ts';
import type { IslandSession } from './session.ts';

/** Where the players of one view are drawn, a little behind the server. */
export class Playback {
  readonly #playhead: Playhead;
  readonly #tracks = new Map<string, Track>();
  #tick = 0;

  /** `speed` is how many times faster than in play the ticks come. */
  constructor(
    private readonly view: IslandView,
    speed = 1,
  ) {
    this.#playhead = new Playhead(TICK_MS / speed);
    this.#track();
  }

  /** After each patch. */
  sync(): void {
    this.#track();
  }

  /** Moves on to a frame, and gives the tick that it shows. */
  advance(nowMs: number): number {
    this.#tick = this.#playhead.tick(nowMs);
    return this.#tick;
  }

  placeOf(character: string): Point {
    return (this.#tracks.get(character) ?? new Track()).position(this.#tick);
  }

  #track(): void {
    const { tick, players } = this.view;
    this.#playhead.update(tick, performance.now());
    players.forEach((player, id) => {
      const track = this.#tracks.get(id) ?? new Track();
      this.#tracks.set(id, track);
      track.update(tick, player);
    });
  }
}

/** The same for a player, whose own character is drawn ahead of the server. */
export class Motion extends Playback {
  own: Point;
  readonly #prediction: Prediction;

  constructor(private readonly session: IslandSession) {
    super(session.view);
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

  override sync(): void {
    this.#prediction.update(performance.now());
    super.sync();
  }

  override advance(nowMs: number): number {
    this.own = this.#prediction.position(nowMs);
    return super.advance(nowMs);
  }

  override placeOf(character: string): Point {
    return character === this.session.character ? this.own : super.placeOf(character);
  }
}

import { type ReadonlySignal, type Signal, signal } from '@preact/signals';
import { CENTRE, type Point } from '../../shared/island/terrain.ts';
import type { IslandView } from '../../shared/island/view.ts';
import { clamp } from '../../shared/math/clamp.ts';
import { chartReach } from './chart.ts';
import { type Sight, sightOf } from './moment.ts';
import { Playback } from './motion.ts';
import { Mutes } from './mutes.ts';
import { News } from './news.ts';
import type { WatchSession } from './session.ts';
import type { Viewer } from './viewer.ts';

/** Someone who looks at an island and has no character on it. Their camera is free, or goes along with a player. */
export class Spectator implements Viewer {
  readonly moment: Signal<Sight>;
  readonly news: News;
  /** The character with whom the camera goes along. */
  readonly followed = signal<string>();
  motion: Playback;
  zoom = 1.25;
  #place: Point = { x: CENTRE, y: CENTRE };

  constructor(
    private readonly session: WatchSession,
    private readonly speed: ReadonlySignal<number>,
  ) {
    this.news = new News(new Mutes(session));
    this.moment = signal(sightOf(session.view));
    this.motion = this.#newPlayback();
  }

  get view(): IslandView {
    return this.moment.peek().view;
  }

  get focus(): Point {
    const character = this.followed.peek();
    if (character && this.view.players.get(character)?.present) this.#place = this.motion.placeOf(character);
    return this.#place;
  }

  /** Frees the camera and moves it, no further out than the map shows. */
  lookAt({ x, y }: Point): void {
    const reach = chartReach(this.view.size);
    this.followed.value = undefined;
    this.#place = {
      x: clamp(x, CENTRE - reach, CENTRE + reach),
      y: clamp(y, CENTRE - reach, CENTRE + reach),
    };
  }

  /** Follows the session, and returns a function that stops. `onPatch` is told whether time has jumped. */
  follow(onPatch: (fresh: boolean) => void): () => void {
    const { session } = this;
    const sync = (fresh: boolean) => {
      this.moment.value = sightOf(session.view);
      if (fresh) {
        this.motion = this.#newPlayback();
        this.news.clear();
      } else this.motion.sync();
      onPatch(fresh);
    };
    const stops = [
      session.on('view', () => sync(false)),
      session.on('rejoined', () => sync(true)),
      session.on('events', (events) => {
        for (const event of events) this.news.hear(event, session.view);
      }),
      this.speed.subscribe(() => {
        this.motion = this.#newPlayback();
      }),
    ];
    // Patches have come since this was made.
    sync(true);
    return () => {
      for (const stop of stops) stop();
    };
  }

  #newPlayback(): Playback {
    return new Playback(this.session.view, this.speed.peek() || 1);
  }
}

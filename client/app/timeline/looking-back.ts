import { computed, signal } from '@preact/signals';
import type { ComponentType } from 'preact';
import type { Mark, Moment, Replaying, Session, Timeline, WorldInfo } from '../../net/index.ts';
import type { WatchProps } from '../../ui/game-client.ts';
import { toastFailure } from '../parts/toasts.tsx';
import { latest } from '../saves/worlds.ts';
import { client, findGame } from '../server.ts';
import { Scale } from './scale.ts';

const SPEEDS = [1, 2, 4, 8];
/** How much "Watch how it fell" shows before a defeat, and after it. */
const FALL_SECONDS = { before: 20, after: 2 };

/** Where to begin: at the present, just before the last defeat, or at a revision. */
export type Opening = 'fall' | number | undefined;

/** The positions around the last defeat. What came before the last checkpoint or rollback was another attempt. */
function fallIn({ marks, tickRate }: Timeline, end: number) {
  const defeat = marks.findLast(({ kind }) => kind === 'defeat')?.position ?? end;
  const attempt = marks.findLast(
    ({ kind, position }) => position < defeat && ['checkpoint', 'rollback'].includes(kind),
  );
  const { before, after } = FALL_SECONDS;
  return {
    from: Math.max(attempt?.position ?? 0, defeat - before * tickRate),
    to: defeat + after * tickRate,
  };
}

/** One look at a world's past: its replay as signals, and what the timeline's controls do with it. */
export class LookingBack {
  readonly scale;
  readonly playback;
  readonly link;
  readonly speed = computed(() => this.playback.value.speed);
  /** The speed that Play gives. */
  readonly chosenSpeed = signal(1);
  /** Where the handle is while the picture has yet to follow it. */
  readonly #wanted = signal<{ place: number; moment: Moment } | undefined>(undefined);
  readonly place = computed(() => this.#wanted.value?.place ?? this.scale.value.placeOf(this.playback.value));
  #seeking: Promise<void> | undefined;
  #stopAt = Number.POSITIVE_INFINITY;

  private constructor(
    readonly world: WorldInfo,
    readonly session: Replaying<Session>,
    readonly Screen: ComponentType<WatchProps>,
    timeline: Timeline,
    /** The `kept` revision whose journal this is, if it is not the world's own. */
    readonly fault: number | undefined,
  ) {
    this.scale = signal(new Scale(timeline));
    this.playback = signal(session.playback);
    this.link = signal(session.link);
    session.on('link', (link) => {
      this.link.value = link;
    });
    session.on('playback', (playback) => {
      this.playback.value = playback;
      if (playback.position >= this.#stopAt) this.pause();
    });
    session.on('upgraded', () => location.reload());
  }

  static async begin(world: WorldInfo, opening: Opening): Promise<LookingBack> {
    const game = findGame(world.game);
    if (!game) throw new Error(`This page cannot show the game "${world.game}"`);
    const [Screen, whole] = await Promise.all([game.loadWatchScreen(), client.timeline(world.id)]);
    const fault = whole.marks.find(({ revision, kind }) => revision === opening && kind === 'kept')?.revision;
    const timeline = fault === undefined ? whole : await client.timeline(world.id, fault);
    const end = Math.max(timeline.stretches.at(-1)?.to ?? 0, timeline.marks.at(-1)?.position ?? 0);
    const fall = opening === 'fall' ? fallIn(timeline, end) : undefined;
    const position = fall?.from ?? end;
    const session = await client.watch(
      world.id,
      typeof opening === 'number' ? { revision: opening } : { position },
    );
    const look = new LookingBack(world, session as never, Screen as never, timeline, fault);
    if (!fall) return look;
    look.#stopAt = fall.to;
    look.#play();
    return look;
  }

  /** About where the world is now, which in a world that friends are playing is past its newest save. */
  get presentTick(): number {
    const { stretches } = this.scale.peek().timeline;
    const { tick = latest(this.world).tick, position = Number.POSITIVE_INFINITY } = this.newestSave ?? {};
    return tick + Math.max(0, (stretches.at(-1)?.to ?? 0) - position);
  }

  get newestSave(): Mark | undefined {
    return this.scale.peek().timeline.marks.findLast(({ revision, kind }) => revision && kind !== 'kept');
  }

  async refresh(): Promise<void> {
    this.scale.value = new Scale(await client.timeline(this.world.id, this.fault));
  }

  /** Only one seek is under way at a time, and the next goes to wherever the handle is by then. */
  goTo(place: number, moment = this.scale.peek().momentAt(place)): void {
    this.#stopAt = Number.POSITIVE_INFINITY;
    this.#wanted.value = { place, moment: { revision: this.fault, ...moment } };
    this.#seeking ??= this.#follow();
  }

  goToMark({ position, revision, kind }: Mark): void {
    const isSave = revision !== undefined && kind !== 'kept';
    this.goTo(this.scale.peek().placeOf({ position, revision }), isSave ? { revision } : { position });
  }

  /** At the end, it starts again from the first recorded moment. */
  async togglePlay(): Promise<void> {
    if (this.speed.peek() > 0) return this.pause();
    const { length, recordedFrom } = this.scale.peek();
    if (this.place.peek() >= length) this.goTo(Math.min(recordedFrom, length));
    await this.#seeking;
    this.#play();
  }

  /** Resolves once the picture stands still at the handle. */
  async pause(): Promise<void> {
    this.#stopAt = Number.POSITIVE_INFINITY;
    if (this.speed.peek() > 0) await this.session.pause().catch(toastFailure);
    await this.#seeking;
  }

  nextSpeed(): void {
    this.chosenSpeed.value = SPEEDS[SPEEDS.indexOf(this.chosenSpeed.peek()) + 1] ?? 1;
    if (this.speed.peek() > 0) this.#play();
  }

  #play(): void {
    this.session.play(this.chosenSpeed.peek()).catch(toastFailure);
  }

  async #follow(): Promise<void> {
    for (let wanted = this.#wanted.peek(); wanted; wanted = this.#wanted.peek()) {
      await this.session.seek(wanted.moment).catch(toastFailure);
      if (this.#wanted.peek() === wanted) this.#wanted.value = undefined;
    }
    this.#seeking = undefined;
  }
}

export interface LookProps {
  look: LookingBack;
}

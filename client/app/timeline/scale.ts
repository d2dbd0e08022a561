import type { Mark, Moment, Timeline } from '../../net/index.ts';

/** Saves from before the recorded play share at most this much of the track's length again. */
const OLDER_SHARE = 0.25;
const FEWEST_SLOTS = 6;

/**
 * Lays a timeline out on a track, in steps of one frame. Saves that are older than all recorded play come first, evenly
 * spaced, because at their true distance the last hour would be a sliver.
 */
export class Scale {
  readonly length: number;
  readonly #older: Mark[];
  readonly #from: number;
  readonly #slot: number;

  constructor(readonly timeline: Timeline) {
    const { stretches, marks } = timeline;
    this.#from = stretches[0]?.from ?? Number.POSITIVE_INFINITY;
    const frames = Math.max(0, (stretches.at(-1)?.to ?? 0) - this.#from);
    this.#older = marks.filter(({ position, kind }) => position < this.#from && kind !== 'kept');
    this.#slot = Math.ceil((frames * OLDER_SHARE) / Math.max(FEWEST_SLOTS, this.#older.length)) || 1;
    this.length = this.recordedFrom + frames - (stretches.length === 0 ? this.#slot : 0);
  }

  get recordedFrom(): number {
    return this.#older.length * this.#slot;
  }

  placeOf({ position, revision }: Pick<Mark, 'position' | 'revision'>): number {
    if (position >= this.#from) return Math.min(this.length, this.recordedFrom + position - this.#from);
    const own = this.#older.findIndex((mark) => mark.revision === revision);
    return (
      this.#slot *
      Math.max(0, own >= 0 ? own : this.#older.findLastIndex((mark) => mark.position <= position))
    );
  }

  momentAt(value: number): Moment {
    if (value >= this.recordedFrom) return { position: this.#from + value - this.recordedFrom };
    return {
      revision: this.#older[Math.min(this.#older.length - 1, Math.round(value / this.#slot))]?.revision,
    };
  }

  /** A few seconds on or back, or among the older saves, one save. */
  stepFrom(value: number, frames: number): number {
    const isOlder = value + Math.sign(frames) < this.recordedFrom || value < this.recordedFrom;
    const next = isOlder
      ? value + Math.sign(frames) * this.#slot
      : Math.max(this.recordedFrom, value + frames);
    return Math.max(0, Math.min(this.length, next));
  }
}

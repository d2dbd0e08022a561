import { hasCode, TidekeepError } from '../../../shared/protocol/errors.ts';
import type { Moment } from '../../../shared/protocol/http.ts';
import type { PlaybackNotice } from '../../../shared/protocol/room.ts';
import type { Draft } from '../../storage/history.ts';
import type { RevisionInfo, Store } from '../../storage/store.ts';
import type { Game } from '../define-game.ts';
import { hasSameRules } from '../replay.ts';
import { capture, draftOf } from '../snapshot.ts';
import type { ReplayBudget } from './budget.ts';
import { Cursor } from './cursor.ts';
import { gone, Past, type Run, type Stretch, stillOf } from './past.ts';
import type { Caller } from './viewer.ts';

/** A tick can lie in many runs that turn out not to reach it. A seek tries only so many. */
const RUNS_TRIED = 8;
/** Play that reaches the end looks for more, unless it has just looked: it has then caught up with the present. */
const FRESH_MS = 1000;

const ONLY_SAVES = 'so only its saves can be shown.';
const notices = {
  rules_changed: `The game's rules have changed since this was played, ${ONLY_SAVES}`,
  diverged: `This play does not run again as it went, ${ONLY_SAVES}`,
  damaged: `The recording of this play is damaged, ${ONLY_SAVES}`,
  not_recorded: `This play is not recorded, or no longer, ${ONLY_SAVES}`,
};
type Reason = keyof typeof notices;

export interface Watched {
  store: Store;
  id: string;
  game: Game;
  caller: Caller;
  budget: ReplayBudget;
}

/** Moves through one world's past for one viewer. It only reads. Call one method at a time. */
export class Replayer {
  /** A jump replaces it, and play changes it. */
  cursor!: Cursor;
  #past!: Past;
  /** By their first position, the stretches that were found not to play. */
  readonly #broken = new Map<number, Reason>();

  constructor(private readonly watched: Watched) {}

  /** What names this very moment. After a rollback two worlds share a position, so the later goes by its revision. */
  get moment(): Moment & { position: number } {
    const { position, stretch } = this.cursor;
    const { start } = stretch;
    const isSnapshot = position === start.position && (position === stretch.to || start.origin !== undefined);
    return { position, ...((isSnapshot || stretch.isFault) && { revision: start.revision }) };
  }

  /** What a rollback to this moment goes to: a save's revision, or else a snapshot that is yet to be stored. */
  async rollbackTarget(): Promise<number | Draft> {
    const { position, stretch, simulation } = this.cursor;
    const { start } = stretch;
    if (position === start.position && start.kind !== 'kept') return start.revision;
    const { game, state, outside } = simulation;
    const passed = this.#past.saves.findLast(
      (save) =>
        save.kind === 'checkpoint' && save.position > stretch.start.position && save.position <= position,
    );
    const from = passed ?? start;
    return draftOf(game, capture(game, state), {
      kind: 'kept',
      moment: true,
      // A fault's journal runs past the world's own, whose later positions are other frames.
      position: stretch.isFault ? start.position : position,
      origin: position === start.position ? start.origin : undefined,
      accounts: outside.accountsOf(state.characters),
      checkpoint: from.kind === 'checkpoint' ? from.revision : from.checkpoint,
    });
  }

  /** Where play cannot be shown, it goes to the save before. If it throws, the cursor is where it was. */
  async seek(moment: Moment): Promise<void> {
    const find = async () => {
      await this.#readPast();
      this.cursor = await this.#find(moment);
    };
    // A live world may save, and so prune what was about to be read.
    await find().catch((error) => (hasCode(error, 'moving') ? find() : Promise.reject(error)));
  }

  /** Runs up to so many frames, and returns the events that the viewer was sent in them. */
  async advance(frames: number): Promise<{ events: unknown[]; hasStopped?: true }> {
    const before = this.cursor;
    if (before.position === before.stretch.to && !(await this.#goOn()))
      return { events: [], hasStopped: true };
    const { cursor } = this;
    const end = Math.min(cursor.stretch.to, cursor.position + frames);
    const events: unknown[] = [];
    await this.watched.budget.repeat(
      () => cursor.position < end && !cursor.trouble,
      () => events.push(...cursor.step()),
    );
    if (!cursor.trouble) return { events };
    this.cursor = (await this.#recover(cursor)) ?? (await this.#snapshotBy(cursor.position));
    return { events: cursor.stretch.isFault ? events : [], hasStopped: true };
  }

  get #snapshots(): RevisionInfo[] {
    return this.#past.snapshots.filter(
      ({ recording, position }) => !recording || this.#broken.get(position) !== 'damaged',
    );
  }

  async #readPast(): Promise<void> {
    const { store, id, game, caller } = this.watched;
    this.#past = await Past.read(store, id, game, caller);
  }

  #whyNot({ start, isFault }: Stretch): Reason | undefined {
    if (isFault) return undefined;
    return hasSameRules(this.watched.game, start) ? this.#broken.get(start.position) : 'rules_changed';
  }

  /** The stretch that holds the frame after this position. */
  #stretchAfter(position: number): Stretch | undefined {
    return this.#past.stretches.find(({ start, to }) => start.position <= position && position < to);
  }

  async #find({ revision, position, tick }: Moment): Promise<Cursor> {
    if (revision === undefined)
      return tick === undefined ? this.#atPosition(position ?? this.#past.end) : this.#atTick(tick);
    const stretch = await this.#past.revision(revision);
    if (!stretch.isFault) return this.#atSnapshot(stretch.start);
    const end = tick === undefined ? Math.min(position ?? 0, stretch.to) : stretch.to;
    return (await this.#run(stretch, end, (cursor) => cursor.tick === tick)) as Cursor;
  }

  async #atPosition(wanted: number): Promise<Cursor> {
    const { stretches, viewer, end } = this.#past;
    const position = Math.max(viewer.since, Math.min(wanted, end));
    for (const stretch of stretches.filter(({ start, to }) => start.position <= position && position <= to)) {
      const cursor = await this.#run(stretch, position);
      if (cursor) return cursor;
    }
    return this.#snapshotBy(position);
  }

  async #atTick(tick: number): Promise<Cursor> {
    const { runs, viewer } = this.#past;
    const snapshots = this.#snapshots;
    const holding = runs.filter(
      ({ fromTick, toTick, to }) => fromTick <= tick && tick <= toTick && to >= viewer.since,
    );
    for (const run of holding.slice(0, RUNS_TRIED)) {
      const cursor = await this.#runToTick(run, tick);
      if (cursor) return cursor;
      if (this.#whyNot(run.stretch) && Number.isFinite(run.toTick)) break;
    }
    const wasPlayed = snapshots.some((info) => info.tick >= tick);
    const before = snapshots.filter((info) => info.tick <= tick).sort((a, b) => a.tick - b.tick);
    if (before.length === 0) throw gone();
    if (!wasPlayed) throw new TidekeepError('not_found', `The world has not reached tick ${tick}`);
    return this.#atSnapshot(before.at(-1) as RevisionInfo);
  }

  async #runToTick({ stretch, from, to }: Run, tick: number): Promise<Cursor | undefined> {
    const first = Math.max(from, this.#past.viewer.since);
    const cursor = await this.#run(stretch, to, (at) => at.position >= first && at.tick >= tick);
    // Rules may skip ticks, but a later tick at the first frame that the viewer may see is not the one asked for.
    const isReached = cursor && (cursor.position > first ? cursor.tick >= tick : cursor.tick === tick);
    return isReached ? cursor : undefined;
  }

  #snapshotBy(position: number): Promise<Cursor> {
    const snapshots = this.#snapshots;
    const info = snapshots.findLast((each) => each.position <= position) ?? snapshots[0];
    if (!info) throw gone();
    return this.#atSnapshot(info, position);
  }

  /** It stands in for the moment at `position`, and says so if play cannot be shown there. */
  async #atSnapshot(info: RevisionInfo, position = info.position): Promise<Cursor> {
    const cursor = await this.#open(stillOf(info));
    const stretch = this.#stretchAfter(position) ?? this.#past.stretches.find(({ to }) => to === position);
    const unrecorded = info.position < this.#past.end ? 'not_recorded' : undefined;
    const ofPlay = stretch ? this.#whyNot(stretch) : unrecorded;
    const code = hasSameRules(this.watched.game, info) ? ofPlay : 'rules_changed';
    cursor.notice = code && { code, message: notices[code] };
    return cursor;
  }

  async #open(stretch: Stretch): Promise<Cursor> {
    const { game, budget } = this.watched;
    const recorded = await this.#past.open(stretch);
    return budget.spend(() => Cursor.open(game, stretch, recorded, this.#past.viewer.account));
  }

  /** Nothing, if the stretch does not play. */
  async #run(
    stretch: Stretch,
    end: number,
    isThere = (_cursor: Cursor) => false,
  ): Promise<Cursor | undefined> {
    if (this.#whyNot(stretch)) return undefined;
    const cursor = await this.#open(stretch).catch((error) => this.#noteDamage(stretch, error));
    if (!cursor) return undefined;
    await this.watched.budget.repeat(
      () => cursor.position < end && !cursor.trouble && !isThere(cursor),
      () => cursor.step(),
    );
    return cursor.trouble ? this.#recover(cursor) : cursor;
  }

  #noteDamage(stretch: Stretch, error: unknown): undefined {
    if (stretch.isFault || !hasCode(error, 'save_empty', 'save_cut', 'save_damaged', 'save_foreign'))
      throw error;
    this.#broken.set(stretch.start.position, 'damaged');
  }

  /** A fault's journal is shown up to the frame that throws. Any other stretch is not shown again. */
  async #recover({ stretch, position, trouble }: Cursor): Promise<Cursor | undefined> {
    if (!stretch.isFault) return void this.#broken.set(stretch.start.position, 'diverged');
    const cursor = (await this.#run({ ...stretch, to: position - 1 }, position - 1)) as Cursor;
    cursor.notice = trouble as PlaybackNotice;
    return cursor;
  }

  /** From the end of a stretch to what follows it. False if nothing does. */
  async #goOn(): Promise<boolean> {
    const { cursor } = this;
    const { position } = cursor;
    if (cursor.stretch.isFault) return false;
    if (performance.now() - this.#past.readAt > FRESH_MS) await this.#readPast();
    const next = this.#stretchAfter(position);
    if (next && !this.#whyNot(next)) {
      const isRollback = next.start.position === position && next.start.origin !== undefined;
      // Several saves can share a position, so play from a save starts again from the stretch's own snapshot.
      const follows = !isRollback && position > cursor.stretch.start.position;
      const recorded = follows && (await this.#past.open(next).catch(() => undefined));
      if (recorded) cursor.enter(next, recorded);
      else this.cursor = (await this.#run(next, position)) ?? (await this.#snapshotBy(position));
      return true;
    }
    const later = this.#snapshots.find((info) => info.position > position);
    if (later) this.cursor = await this.#atSnapshot(later);
    return later !== undefined;
  }
}

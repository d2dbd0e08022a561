// What is stored of a world's past, as one viewer may see it. It is laid out by journal position, which only rises:
// through a rollback, a pause, or a tick that the rules set back.
import { hasCode, TidekeepError } from '../../../shared/protocol/errors.ts';
import type { Mark, Timeline } from '../../../shared/protocol/http.ts';
import { requireWorld } from '../../storage/history.ts';
import { type JournalSpan, readSpan } from '../../storage/journal.ts';
import { journalIn } from '../../storage/kept-journal.ts';
import { landmarksIn, openRecording, type Recorded } from '../../storage/recording.ts';
import type { RecordingInfo } from '../../storage/records.ts';
import { headOf, isSave, recordingsIn, unrecordedStart } from '../../storage/retention.ts';
import type { RevisionInfo, Store } from '../../storage/store.ts';
import type { Game } from '../define-game.ts';
import { hasSameRules } from '../replay.ts';
import { type Caller, type Viewer, viewerOf } from './viewer.ts';

const READ_ATTEMPTS = 5;

/** A snapshot and the frames after it. A save by itself is a stretch of no frames. */
export interface Stretch extends RecordingInfo {
  start: RevisionInfo;
  /** Its frames, unless they are in a recording. */
  entries?: JournalSpan['entries'];
  /** It is a fault's kept journal, which is no part of the world's own line of play. */
  isFault?: true;
}

/** Frames in which the tick does not fall. */
export interface Run {
  stretch: Stretch;
  from: number;
  to: number;
  fromTick: number;
  toTick: number;
}

export const gone = () => new TidekeepError('not_found', 'That moment is not kept, or is not yours to watch');

export const stillOf = (start: RevisionInfo): Stretch => ({
  start,
  to: start.position,
  toTick: start.tick,
  marks: [],
  restarts: [],
  entries: [],
});

/** Its last tick is not known until it has been run. */
const stretchOf = (start: RevisionInfo, { to, entries }: Omit<JournalSpan, 'from'>): Stretch => ({
  start,
  to,
  toTick: Number.POSITIVE_INFINITY,
  entries,
  ...landmarksIn(entries),
});

/** The newest first, and none past `end`. */
function runsOf(stretch: Stretch, end = stretch.to): Run[] {
  const runs: Run[] = [];
  let [from, fromTick] = [stretch.start.position, stretch.start.tick];
  for (const [position, before, after] of stretch.restarts) {
    runs.push({ stretch, from, fromTick, to: Math.min(position - 1, end), toTick: before });
    [from, fromTick] = [position, after];
  }
  runs.push({ stretch, from, fromTick, to: Math.min(stretch.to, end), toTick: stretch.toTick });
  return runs.filter((run) => run.from <= end).reverse();
}

/** The play that is in no recording yet. A damaged journal must not hide the rest of the past. */
async function readNewest(store: Store, id: string, start: RevisionInfo, to: number): Promise<Stretch[]> {
  if (to === start.position) return [];
  try {
    const { entries } = await readSpan(store, id, start.position);
    return [stretchOf(start, { to, entries: entries.filter(([position]) => position <= to) })];
  } catch (error) {
    if (hasCode(error, 'save_damaged')) return [];
    throw error;
  }
}

export class Past {
  readonly readAt = performance.now();
  /** Oldest first, as are the saves and the snapshots. */
  readonly stretches: Stretch[];
  readonly saves: RevisionInfo[];
  /** All that can be shown without running a rule: the saves, and the start of each recording. */
  readonly snapshots: RevisionInfo[];

  private constructor(
    private readonly store: Store,
    private readonly id: string,
    private readonly game: Game,
    readonly viewer: Viewer,
    revisions: RevisionInfo[],
    newest: Stretch[],
    readonly end: number,
  ) {
    const { since } = viewer;
    const recordings = recordingsIn(revisions);
    // A crash just after a recording was stored leaves its frames in the journal too.
    const recorded = recordings.filter(({ recording }) => recording.to <= (newest[0]?.start.position ?? end));
    this.stretches = [...recorded.map((start) => ({ ...start.recording, start })), ...newest].filter(
      ({ to }) => to >= since,
    );
    this.saves = revisions.filter((info) => isSave(info) && info.position >= since);
    this.snapshots = [
      ...recordings.filter(({ position }) => position >= since),
      ...this.saves.filter(({ kind }) => kind !== 'kept'),
    ].sort((a, b) => a.position - b.position);
  }

  /** Throws if the caller may not watch. A save that is made meanwhile has it read again. */
  static async read(store: Store, id: string, game: Game, caller: Caller): Promise<Past> {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const { record, head, position } = await requireWorld(store, id);
      const viewer = viewerOf(game, record, caller);
      const revisions = await store.listRevisions(id);
      if (headOf(revisions)?.revision !== head.revision) continue;
      try {
        const start = unrecordedStart(revisions, head);
        const newest = game.keepReplayMs > 0 ? await readNewest(store, id, start, position) : [];
        return new Past(store, id, game, viewer, revisions, newest, position);
      } catch (error) {
        if (!hasCode(error, 'moving')) throw error;
      }
    }
    throw new TidekeepError('moving', 'The world kept changing while it was being read. Try again');
  }

  /** The runs that led to the present, the newest first, and then all runs, with those that rollbacks took back. */
  get runs(): Run[] {
    const line: Run[] = [];
    // A rollback that nothing has followed yet starts no stretch.
    const rollback = this.saves.findLast(
      ({ position, origin }) => position === this.end && origin !== undefined,
    );
    let end = rollback?.origin ?? this.end;
    for (const stretch of this.stretches.toReversed()) {
      if (stretch.start.position >= end) continue;
      line.push(...runsOf(stretch, end));
      end = stretch.start.origin ?? stretch.start.position;
    }
    return [...line, ...this.stretches.toReversed().flatMap((stretch) => runsOf(stretch))];
  }

  /** The stretch of a revision by itself: a fault's journal, or else no frames. */
  async revision(revision: number): Promise<Stretch> {
    const info = [...this.saves, ...this.snapshots].find((each) => each.revision === revision);
    if (!info) throw gone();
    if (info.kind !== 'kept' || info.recording) return stillOf(info);
    if (!this.viewer.maySeeFaults)
      throw new TidekeepError('forbidden', "A fault's journal is only for those who may export the world");
    return { ...stretchOf(info, await journalIn(await this.#bytesOf(info))), isFault: true };
  }

  async open({ start, entries }: Stretch): Promise<Recorded> {
    const bytes = await this.#bytesOf(start);
    if (start.recording) return openRecording({ info: start, bytes });
    return { snapshot: bytes, accounts: start.accounts ?? {}, entries: entries ?? [] };
  }

  /** The world's own timeline, or that of one fault's journal. */
  timeline(fault?: Stretch): Timeline {
    const { since, maySeeNames } = this.viewer;
    const stretches = fault ? [fault] : this.stretches;
    const saves = (fault ? [] : this.saves).map(
      ({ position, tick, name = '', kind, revision }): Mark => ({
        position,
        tick,
        name: maySeeNames || kind === 'checkpoint' ? name : '',
        kind,
        revision,
      }),
    );
    const isSaved = (mark: Mark) =>
      saves.some(({ position, kind }) => position === mark.position && kind === mark.kind);
    const marks = stretches
      .flatMap((each) => each.marks)
      .filter((mark) => mark.position >= since && !isSaved(mark));
    return {
      tickRate: this.game.tickRate,
      stretches: stretches.map(({ start, to, isFault }) => ({
        from: Math.max(start.position, since),
        to,
        ...(!isFault && !hasSameRules(this.game, start) && { otherRules: true as const }),
      })),
      marks: [...saves, ...marks].sort((a, b) => a.position - b.position),
    };
  }

  async #bytesOf({ revision }: RevisionInfo): Promise<Uint8Array> {
    const bytes = await this.store.readRevision(this.id, revision);
    if (!bytes) throw new TidekeepError('moving', 'The world changed while it was being read. Try again');
    return bytes;
  }
}

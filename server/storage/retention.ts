import type { RevisionKind } from '../../shared/protocol/http.ts';
import { limits, MIB } from '../../shared/protocol/limits.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, secondsToTicks } from '../../shared/protocol/time.ts';
import { framesPerSecond } from './recording.ts';
import type { RecordingInfo } from './records.ts';
import type { Pruning, RevisionInfo } from './store.ts';

/** What one world's recordings may take. Past either limit the oldest go, however little play that leaves. */
export const RECORDINGS = { bytes: 16 * MIB, count: 1000 };

export type Recording = RevisionInfo & { recording: RecordingInfo };

/** Whether a revision is one that a history lists. The others are stored for replays. */
export const isSave = ({ recording, moment }: RevisionInfo): boolean => !recording && !moment;

/** Oldest first. After a crash or a damaged save a stretch may be recorded again, and the later recording counts. */
export function recordingsIn(revisions: readonly RevisionInfo[]): Recording[] {
  const recordings = revisions.filter((info): info is Recording => info.recording !== undefined);
  return recordings.filter(({ recording }, at) => recording.to <= (recordings[at + 1]?.position ?? Infinity));
}

/** A frame in which a paused world only took commands is not play. */
function playedMs({ position, tick, tickRate, recording }: Recording): number {
  const frames = recording.to - position;
  const ticked = tickRate === 0 || recording.restarts.length > 0 ? frames : recording.toTick - tick;
  return (1000 * Math.min(frames, ticked)) / framesPerSecond(tickRate);
}

function newestRecordings(revisions: readonly RevisionInfo[], keepMs = Infinity): Recording[] {
  const staying: Recording[] = [];
  let [ms, bytes] = [0, 0];
  for (const info of recordingsIn(revisions).reverse()) {
    bytes += info.bytes;
    if (ms >= keepMs || bytes > RECORDINGS.bytes || staying.length === RECORDINGS.count) break;
    ms += playedMs(info);
    staying.push(info);
  }
  return staying;
}

/** Of the automatic saves, the first in each of the last few periods of each length stays. */
const PERIODS_MS = [2 * MINUTE_MS, 15 * MINUTE_MS, 2 * HOUR_MS, DAY_MS];

/**
 * Of the saves made before rollbacks, the newest that ends at least each of these lengths of play stays. So a quick
 * look at an old save never takes the place of real play.
 */
const PLAY_LENGTHS = [3, 30, 300, 3000].map(secondsToTicks);

const newestKept: Record<Exclude<RevisionKind, 'automatic'>, number> = {
  named: Number.POSITIVE_INFINITY,
  manual: limits.manualSavesPerWorld,
  checkpoint: limits.checkpointsPerWorld,
  rollback: limits.rollbackSavesPerWorld,
  kept: limits.fruitlessLoads,
};

// Periods are fixed in time and counted only when they hold a save, so a save that stays today is not
// thinned tomorrow for having aged into another period, and a month away from a world costs it no history.
function thin(automatic: readonly RevisionInfo[]): RevisionInfo[] {
  return PERIODS_MS.flatMap((periodMs) => {
    const firsts = new Map<number, RevisionInfo>();
    for (const info of automatic) {
      const period = Math.floor(info.savedAt / periodMs);
      if (!firsts.has(period)) firsts.set(period, info);
    }
    return [...firsts.values()].slice(-limits.automaticSavesPerWorld / PERIODS_MS.length);
  });
}

export const headOf = (revisions: readonly RevisionInfo[]) =>
  revisions.findLast(({ kind }) => kind !== 'kept');

/** The save from which the play that leads to this one is still in the journal alone. */
export const unrecordedStart = (revisions: readonly RevisionInfo[], save: RevisionInfo): RevisionInfo =>
  revisions.find(({ revision }) => revision === save.unrecordedFrom) ?? save;

/** The head, and what a load falls back to if it is damaged. */
export function loadChain(revisions: readonly RevisionInfo[]): RevisionInfo[] {
  const find = (revision?: number) => revisions.find((info) => info.revision === revision);
  const head = headOf(revisions);
  const parent = find(head?.parent);
  return [head, parent, find((parent ?? head)?.source)].filter((info) => info !== undefined);
}

/** The revision that was the world just before this one, or the nearest to that which is still there. */
function predecessor(revisions: readonly RevisionInfo[], { source, parent, revision, tick }: RevisionInfo) {
  const wanted = source ?? parent;
  return (
    revisions.find((info) => info.revision === wanted) ??
    revisions.findLast(
      (info) => info.revision < (wanted ?? revision) && info.kind !== 'kept' && info.tick <= tick,
    )
  );
}

/** The last checkpoint of the line of play that led to a revision, unless it has been thinned away. */
export function lastCheckpoint(
  revisions: readonly RevisionInfo[],
  from: RevisionInfo | undefined,
): RevisionInfo | undefined {
  if (!from || from.kind === 'checkpoint') return from;
  if (from.checkpoint !== undefined) return revisions.find(({ revision }) => revision === from.checkpoint);
  return lastCheckpoint(revisions, predecessor(revisions, from));
}

/** The revision at the latest tick. Among equals it is the first that a rollback saved, since later ones revisit it. */
function furthest(revisions: readonly RevisionInfo[]): RevisionInfo | undefined {
  const originals = revisions.filter(({ kind, source }) => kind !== 'kept' && source === undefined);
  const latestTick = Math.max(...originals.map(({ tick }) => tick));
  const latest = originals.filter(({ tick }) => tick === latestTick);
  return latest.find(({ kind }) => kind === 'rollback') ?? latest.at(-1);
}

/** What stays however many saves follow it: what a load or the next recording needs, play that rollbacks left, and where a retry goes. */
function essentials(revisions: readonly RevisionInfo[]): (RevisionInfo | undefined)[] {
  const head = headOf(revisions);
  const ends = [head, furthest(revisions)];
  return [
    head && unrecordedStart(revisions, head),
    ...loadChain(revisions),
    ...ends,
    ...ends.map((end) => lastCheckpoint(revisions, end)),
    ...PLAY_LENGTHS.map((frames) => revisions.findLast(({ played = 0 }) => played >= frames)),
  ];
}

/** What can go from a history, given oldest first, so that a world's stored bytes stay bounded. */
export function planPruning(revisions: readonly RevisionInfo[]): Pruning {
  const ofKind = (kind: string) => revisions.filter((info) => info.kind === kind && isSave(info));
  const [head, parent] = loadChain(revisions);
  const staying = new Set([
    ...newestRecordings(revisions, head?.keepReplayMs),
    ...essentials(revisions),
    ...thin(ofKind('automatic')),
    ...Object.entries(newestKept).flatMap(([kind, count]) => ofKind(kind).slice(-count)),
  ]);
  const fallback = head?.parent === undefined ? head : parent;
  return {
    revisions: revisions.filter((info) => !staying.has(info)).map((info) => info.revision),
    journalTo: head && fallback && Math.min(fallback.position, unrecordedStart(revisions, head).position),
  };
}

/** What the newest revision can take the place of: the oldest automatic or manual one of its kind that can go. */
export function displacedBy(revisions: readonly RevisionInfo[]): RevisionInfo | undefined {
  const kind = revisions.at(-1)?.kind;
  if (kind !== 'automatic' && kind !== 'manual') return undefined;
  const staying = essentials(revisions);
  return revisions.find((info) => info.kind === kind && !staying.includes(info));
}

export const surplusReports = (revisions: readonly RevisionInfo[]): number[] =>
  revisions
    .filter((info) => info.kind === 'kept' && isSave(info))
    .slice(0, -newestKept.kept)
    .map(({ revision }) => revision);

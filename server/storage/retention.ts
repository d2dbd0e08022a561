import type { RevisionKind } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, secondsToTicks } from '../../shared/protocol/time.ts';
import type { Pruning, RevisionInfo } from './store.ts';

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

/** What stays however many saves follow it: what a load needs, play that rollbacks left, and where a retry goes. */
function essentials(revisions: readonly RevisionInfo[]): (RevisionInfo | undefined)[] {
  const ends = [headOf(revisions), furthest(revisions)];
  return [
    ...loadChain(revisions),
    ...ends,
    ...ends.map((end) => lastCheckpoint(revisions, end)),
    ...PLAY_LENGTHS.map((frames) => revisions.findLast(({ played = 0 }) => played >= frames)),
  ];
}

/** What can go from a history, given oldest first, so that a world's stored bytes stay bounded. */
export function planPruning(revisions: readonly RevisionInfo[]): Pruning {
  const ofKind = (kind: string) => revisions.filter((info) => info.kind === kind);
  const staying = new Set([
    ...essentials(revisions),
    ...thin(ofKind('automatic')),
    ...Object.entries(newestKept).flatMap(([kind, count]) => ofKind(kind).slice(-count)),
  ]);
  const [head, parent] = loadChain(revisions);
  return {
    revisions: revisions.filter((info) => !staying.has(info)).map((info) => info.revision),
    journalTo: (head?.parent === undefined ? head : parent)?.position,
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
    .filter(({ kind }) => kind === 'kept')
    .slice(0, -newestKept.kept)
    .map(({ revision }) => revision);

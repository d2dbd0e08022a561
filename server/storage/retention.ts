import type { RevisionKind } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/protocol/time.ts';
import type { Pruning, RevisionInfo } from './store.ts';

/** Of the automatic saves, the first in each of the last few periods of each length stays. */
const PERIODS_MS = [2 * MINUTE_MS, 15 * MINUTE_MS, 2 * HOUR_MS, DAY_MS];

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

/** What can go from a history, given oldest first, so that a world's stored bytes stay bounded. */
export function planPruning(revisions: readonly RevisionInfo[]): Pruning {
  const ofKind = (kind: string) => revisions.filter((info) => info.kind === kind);
  const chain = loadChain(revisions);
  const staying = new Set([
    ...chain,
    ...thin(ofKind('automatic')),
    ...Object.entries(newestKept).flatMap(([kind, count]) => ofKind(kind).slice(-count)),
  ]);
  const [head, parent] = chain;
  return {
    revisions: revisions.filter((info) => !staying.has(info)).map((info) => info.revision),
    journalTo: (head?.parent === undefined ? head : parent)?.position,
  };
}

/** What the newest revision can take the place of: the oldest automatic or manual one of its kind that can go. */
export function displacedBy(revisions: readonly RevisionInfo[]): RevisionInfo | undefined {
  const kind = revisions.at(-1)?.kind;
  if (kind !== 'automatic' && kind !== 'manual') return undefined;
  const chain = loadChain(revisions);
  return revisions.find((info) => info.kind === kind && !chain.includes(info));
}

export const surplusReports = (revisions: readonly RevisionInfo[]): number[] =>
  revisions
    .filter(({ kind }) => kind === 'kept')
    .slice(0, -newestKept.kept)
    .map(({ revision }) => revision);

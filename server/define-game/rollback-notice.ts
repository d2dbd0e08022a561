import type { Rollback } from '../../shared/protocol/room.ts';
import { TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import type { RevisionInfo } from '../storage/store.ts';

function playTime(tick: number): string {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A history's newest rollback, as those who were playing are told of it. */
export function lastRollback(revisions: readonly RevisionInfo[]): Rollback | undefined {
  const rollback = revisions.findLast(({ source }) => source !== undefined);
  if (!rollback) return undefined;
  const { revision, tick, by = "The server's operator" } = rollback;
  // The rollback is named after its save, which may have been pruned since.
  const name = /^Back to (.+)/.exec(rollback.name ?? '')?.[1];
  const save = name ? `"${name}"` : `the save after ${playTime(tick)} of play`;
  return { revision, message: `${by} rolled the world back to ${save}.` };
}

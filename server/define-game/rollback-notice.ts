import type { Rollback } from '../../shared/protocol/room.ts';
import type { RevisionInfo } from '../storage/store.ts';

/** A history's newest rollback, as those who were playing are told of it. Its name is "Back to" and its save. */
export function lastRollback(revisions: readonly RevisionInfo[]): Rollback | undefined {
  const rollback = revisions.findLast(({ source }) => source !== undefined);
  if (!rollback) return undefined;
  const { revision, name = '', by = "The server's operator" } = rollback;
  return { revision, message: `${by} rolled the world ${name.replace(/^Back/, 'back')}.` };
}

import { TidekeepError } from '../../../shared/protocol/errors.ts';
import type { Revision, RevisionInfo } from '../store.ts';

/** Refuses a store whose keys a later release has laid out, before anything in it is read or written. */
export function checkLayout(place: string, found: unknown, known: number): void {
  if (found === known) return;
  const cause =
    typeof found === 'number' && found > known
      ? `has layout version ${found}, and this release knows version ${known}. Upgrade Tidekeep`
      : 'does not say which layout it has, so it is damaged or belongs to another program';
  throw new TidekeepError('store_unavailable', `The store at ${place} ${cause}`);
}

export const canBeHead = (info: RevisionInfo): boolean => info.kind !== 'kept';

/** The revision at which a new world stands. */
export function requireHead(revisions: Revision[]): RevisionInfo {
  const [head] = revisions
    .map(({ info }) => info)
    .filter(canBeHead)
    .sort((a, b) => b.revision - a.revision);
  if (!head) throw new TidekeepError('bad_request', 'A world needs a revision to start from');
  return head;
}

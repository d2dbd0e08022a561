// Who may see a world's past, and how much of it.
import { memberOf } from '../../accounts/members.ts';
import { actionsOf, may, requirePermission } from '../../accounts/permissions.ts';
import type { WorldRecord } from '../../storage/store.ts';
import type { Game } from '../define-game.ts';
import { accountOf } from '../live-world.ts';

export interface Caller {
  playerId?: string;
  isAdmin: boolean;
}

export interface Viewer {
  /** They are shown the secrets of a character only for as long as it was this account's. */
  account?: string;
  /** The first journal position that they may see. */
  since: number;
  /** A fault's journal ends in frames that were never stored or shown, so it is as secret as an export. */
  maySeeFaults: boolean;
  /** The names that players gave their saves are for members, as the history is. */
  maySeeNames: boolean;
}

/** Throws if the caller may see none of it. */
export function viewerOf(game: Game, record: WorldRecord, { playerId, isAdmin }: Caller): Viewer {
  const member = memberOf(record, playerId);
  const account = member && accountOf(member);
  if (isAdmin) return { account, since: 0, maySeeFaults: true, maySeeNames: true };
  requirePermission(game, record, playerId, 'watch');
  // Neither a watch link nor an owner's opening of the world to visitors makes its past public.
  const isPublic = may(game, record, undefined, 'watch');
  return {
    account,
    since: isPublic || record.ownerId === playerId ? 0 : (member?.since ?? 0),
    maySeeFaults: actionsOf(game, record, playerId).includes('export'),
    maySeeNames: member !== undefined,
  };
}

// Who may do what in a world: what its game says, over defaults that depend on the kind of world.
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Action } from '../../shared/protocol/http.ts';
import { type AccessOptions, type Permissions, permissionsGiven } from '../define-game/access-options.ts';
import { hashSecret } from '../storage/ids.ts';
import type { WorldRecord } from '../storage/store.ts';
import { memberOf, opens } from './members.ts';

/** A game that this server does not have is `undefined`, and its worlds get the defaults. */
export type GameAccess = (AccessOptions & { mine?: unknown; allow?: { export?: boolean } }) | undefined;

const withOwner: Required<Permissions> = {
  pause: 'members',
  save: 'members',
  rollback: 'owner',
  invite: 'members',
  remove: 'owner',
  handover: 'owner',
  delete: 'owner',
  export: 'members',
  watch: 'members',
};

const withoutOwner: Required<Permissions> = {
  pause: 'nobody',
  save: 'nobody',
  rollback: 'nobody',
  invite: 'nobody',
  remove: 'nobody',
  handover: 'nobody',
  delete: 'nobody',
  export: 'nobody',
  watch: 'members',
};

const deeds: Record<Action, string> = {
  pause: 'pause this world',
  save: 'save this world',
  rollback: "change this world's history",
  invite: 'invite players to this world',
  remove: 'remove players from this world',
  handover: "hand over another player's character",
  delete: 'delete this world',
  export: 'export this world',
  watch: 'watch this world',
};

/** A visitor may do what a stranger may in a world with no owner. To everyone else an owner's world is never open. */
function whoMay(game: GameAccess, record: WorldRecord, playerId: string | undefined, action: Action) {
  const { ownerId } = record;
  const isVisitor = memberOf(record, playerId)?.visitor === true;
  const open = ownerId ? isVisitor : record.open !== undefined;
  const given = game && permissionsGiven(game, open)[action];
  if (given) return given;
  if (action === 'watch' && open) return 'anyone';
  // An owner could hand a rival's character to a second account of their own, and so read what only the rival sees.
  if (action === 'handover' && game?.mine) return 'nobody';
  return (ownerId && !isVisitor ? withOwner : withoutOwner)[action];
}

/** Set if a character whose player has gone must not pass to another, who would see what was theirs alone. */
export const reservesCharacters = (game: GameAccess, record: WorldRecord): true | undefined =>
  record.open || whoMay(game, record, undefined, 'handover') === 'nobody' ? true : undefined;

export function may(
  game: GameAccess,
  record: WorldRecord,
  playerId: string | undefined,
  action: Action,
): boolean {
  const who = whoMay(game, record, playerId, action);
  if (who === 'anyone') return true;
  if (!memberOf(record, playerId)) return false;
  return who === 'members' || (who === 'owner' && record.ownerId === playerId);
}

export const actionsOf = (game: GameAccess, record: WorldRecord, playerId: string | undefined): Action[] =>
  (Object.keys(deeds) as Action[]).filter(
    (action) => may(game, record, playerId, action) && (action !== 'export' || game?.allow?.export),
  );

export function requirePermission(
  game: GameAccess,
  record: WorldRecord,
  playerId: string | undefined,
  action: Action,
): void {
  if (may(game, record, playerId, action)) return;
  const who = whoMay(game, record, playerId, action);
  if (!memberOf(record, playerId)) throw new TidekeepError('forbidden', 'You are not a member of this world');
  if (who === 'owner' && record.ownerId)
    throw new TidekeepError('forbidden', "Only the world's owner may do that");
  const subject = memberOf(record, playerId)?.visitor ? 'visitor' : 'player';
  throw new TidekeepError('forbidden', `No ${subject} may ${deeds[action]}`);
}

/** A game that says who may watch has the last word, so its worlds have no watch links. */
export const hasWatchLinks = (game: GameAccess): boolean => !game || !permissionsGiven(game, false).watch;

/** Who asks to watch, and the key of the watch link that they came by. */
interface Watcher {
  playerId?: string;
  watchKey?: string;
}

export const mayWatch = (game: GameAccess, record: WorldRecord, { playerId, watchKey }: Watcher): boolean =>
  may(game, record, playerId, 'watch') ||
  (hasWatchLinks(game) && opens(watchKey, record.watchKey && hashSecret(record.watchKey)));

export function requireWatcher(game: GameAccess, record: WorldRecord, watcher: Watcher): void {
  if (mayWatch(game, record, watcher)) return;
  if (watcher.watchKey) throw new TidekeepError('forbidden', 'That watch link is wrong, or has been ended');
  requirePermission(game, record, watcher.playerId, 'watch');
}

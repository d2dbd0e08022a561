import type { Request } from 'express';
import type { Action } from '../../shared/protocol/http.ts';
import { requireMember, requireOwner } from '../accounts/members.ts';
import { requirePermission } from '../accounts/permissions.ts';
import { changeWorld, describeWorldTo } from '../accounts/worlds.ts';
import type { Host } from '../define-game/host.ts';
import { requireWorld } from '../storage/history.ts';
import type { WorldRecord } from '../storage/store.ts';
import { type Callers, spenderOf } from './callers.ts';
import { concernGame } from './errors.ts';

/** The caller and the world that a route names, if the caller has this role in it, or may take this action. */
export function worldAccess(host: Host, callers: Callers) {
  return async (request: Request<{ id: string }>, need: 'anyone' | 'member' | 'owner' | Action) => {
    const { id } = request.params;
    const [player, stored] = await callers.requirePlayerAnd(request, () => requireWorld(host.store, id));
    const game = host.findGame(stored.record);
    function check(record: WorldRecord): void {
      if (need === 'member') requireMember(record, player);
      else if (need === 'owner') requireOwner(record, player);
      else if (need !== 'anyone') requirePermission(game, record, player.id, need);
    }
    check(stored.record);
    concernGame(request, stored.record.game);
    /** A body can take minutes to arrive, so a change checks the caller again, on the record that it changes. */
    const change = (edit: (record: WorldRecord) => WorldRecord) =>
      changeWorld(
        host.store,
        id,
        (current) => {
          check(current);
          return edit(current);
        },
        stored,
      );
    const describe = (record = stored.record) => describeWorldTo(player.id, { ...stored, record }, game);
    const caller = { playerId: player.id, isAdmin: callers.isAdmin(request) };
    return { id, player, caller, stored, game, change, describe, spender: spenderOf(request, player) };
  };
}

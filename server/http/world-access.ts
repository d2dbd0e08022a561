import type { Request } from 'express';
import { requireMember, requireOwner } from '../accounts/members.ts';
import { changeWorld } from '../accounts/worlds.ts';
import type { Host } from '../define-game/host.ts';
import { requireWorld } from '../storage/history.ts';
import type { WorldRecord } from '../storage/store.ts';
import { type Callers, spenderOf } from './callers.ts';
import { concernGame } from './errors.ts';

const checks = { anyone: () => {}, member: requireMember, owner: requireOwner };

/** The caller and the world that a route names, if the caller is at least `role` in it. */
export function worldAccess(host: Host, callers: Callers) {
  return async (request: Request<{ id: string }>, role: keyof typeof checks) => {
    const player = await callers.requirePlayer(request);
    const { id } = request.params;
    const stored = await requireWorld(host.store, id);
    checks[role](stored.record, player);
    concernGame(request, stored.record.game);
    /** A body can take minutes to arrive, so a change checks the role again, on the record that it changes. */
    const change = (edit: (record: WorldRecord) => WorldRecord) =>
      changeWorld(host.store, id, (current) => {
        checks[role](current, player);
        return edit(current);
      });
    return { id, player, stored, change, spender: spenderOf(request, player) };
  };
}

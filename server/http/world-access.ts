import type { Request } from 'express';
import { requireMember, requireOwner } from '../accounts/members.ts';
import type { Host } from '../host/host.ts';
import { requireWorld } from '../persistence/history.ts';
import type { Callers } from './callers.ts';

const checks = { anyone: () => {}, member: requireMember, owner: requireOwner };

/** The caller and the world that a route names, if the caller is at least `role` in it. */
export function worldAccess(host: Host, callers: Callers) {
  return async (request: Request<{ id: string }>, role: keyof typeof checks) => {
    const player = await callers.requirePlayer(request);
    const { id } = request.params;
    const stored = await requireWorld(host.store, id);
    checks[role](stored.record, player);
    return { id, player, stored };
  };
}

import { Router } from 'express';
import { z } from 'zod';
import { admit, enterSession, offerPlace, removeMember, requireOwner } from '../accounts/members.ts';
import { describeWorld } from '../accounts/worlds.ts';
import type { Host } from '../define-game/host.ts';
import { characterIds } from '../define-game/snapshot.ts';
import { newSecret } from '../storage/ids.ts';
import type { WorldRecord } from '../storage/store.ts';
import { jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

const joining = z.object({
  invite: z.string().nullish(),
  session: z.string().min(1).max(64).optional(),
  rejoin: z.boolean().optional(),
});

export function memberRoutes(host: Host, callers: Callers): Router {
  const access = worldAccess(host, callers);

  return Router()
    .post('/:id/join', async (request, response) => {
      const { id, player, stored, change, spender } = await access(request, 'anyone');
      const { invite, ...session } = await jsonBody(request, joining);
      const characters = characterIds(host.gameOf(stored));
      const withPlayer = (record: WorldRecord) =>
        enterSession(admit(record, player, invite ?? undefined, characters), player, session);
      // Tried first on the copy in hand: a stranger learns nothing more, and a member's return writes nothing.
      const changed = withPlayer(stored.record) !== stored.record;
      if (!stored.owner) host.requirePlayable(stored);
      if (changed) {
        const { members } = await change(withPlayer);
        if (members.length <= stored.record.members.length) await host.membersChanged(id);
      }
      response.json(await host.seat(id, { ...spender, playerId: player.id }));
    })
    .post('/:id/invite', async (request, response) => {
      const { stored, change } = await access(request, 'owner');
      const record = await change((current) => ({ ...current, invite: newSecret() }));
      response.json(describeWorld({ ...stored, record }));
    })
    .delete('/:id/members/:playerId', async (request, response) => {
      const { id, player, change } = await access(request, 'member');
      const { playerId } = request.params;
      await change((current) => {
        if (playerId === player.id) return removeMember(current, playerId);
        requireOwner(current, player);
        // Every member knows the invite, so one who is put out would walk back in with it.
        return { ...removeMember(current, playerId), invite: newSecret() };
      });
      await host.membersChanged(id);
      response.status(204).end();
    })
    .post('/:id/members/:playerId/handover', async (request, response) => {
      const { change } = await access(request, 'owner');
      const invite = newSecret();
      await change((current) => offerPlace(current, request.params.playerId, invite));
      response.json({ invite });
    });
}

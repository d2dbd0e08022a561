import { Router } from 'express';
import { z } from 'zod';
import { admit, offerPlace, removeMember, requireOwner } from '../accounts/members.ts';
import { changeWorld, describeWorld } from '../accounts/worlds.ts';
import type { Host } from '../host/host.ts';
import { characterIds } from '../host/snapshot.ts';
import { newSecret } from '../persistence/ids.ts';
import type { WorldRecord } from '../persistence/store.ts';
import { jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

const joining = z.object({ invite: z.string().nullish() });

export function memberRoutes(host: Host, callers: Callers): Router {
  const { store } = host;
  const access = worldAccess(host, callers);

  return Router()
    .post('/:id/join', async (request, response) => {
      const { id, player, stored } = await access(request, 'anyone');
      const invite = (await jsonBody(request, joining)).invite ?? undefined;
      const characters = characterIds(host.gameOf(stored));
      const withPlayer = (record: WorldRecord) => admit(record, player, invite, characters);
      // Tried first on the copy in hand: a stranger learns nothing more, and a member's return writes nothing.
      const changed = withPlayer(stored.record) !== stored.record;
      if (!stored.owner) host.requirePlayable(stored);
      if (changed) {
        const { members } = await changeWorld(store, id, withPlayer);
        if (members.length <= stored.record.members.length) await host.membersChanged(id);
      }
      const { id: playerId, unlimited } = player;
      response.json(await host.seat(id, { playerId, unlimited, address: request.ip ?? '' }));
    })
    .post('/:id/invite', async (request, response) => {
      const { id, stored } = await access(request, 'owner');
      const record = await changeWorld(store, id, (current) => ({ ...current, invite: newSecret() }));
      response.json(describeWorld({ ...stored, record }));
    })
    .delete('/:id/members/:playerId', async (request, response) => {
      const { id, player, stored } = await access(request, 'member');
      const { playerId } = request.params;
      const leaving = playerId === player.id;
      if (!leaving) requireOwner(stored.record, player);
      // Every member knows the invite, so one who is put out would walk back in with it.
      await changeWorld(store, id, (current) => ({
        ...removeMember(current, playerId),
        invite: leaving ? current.invite : newSecret(),
      }));
      await host.membersChanged(id);
      response.status(204).end();
    })
    .post('/:id/members/:playerId/handover', async (request, response) => {
      const { id } = await access(request, 'owner');
      const invite = newSecret();
      await changeWorld(store, id, (current) => offerPlace(current, request.params.playerId, invite));
      response.json({ invite });
    });
}

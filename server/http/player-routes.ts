import { Router } from 'express';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { PlayerInfo } from '../../shared/protocol/http.ts';
import { createGuest } from '../accounts/players.ts';
import type { Host } from '../define-game/host.ts';
import { jsonBody } from './body.ts';
import { type Callers, playerName } from './callers.ts';
import { tokenCookieRoutes } from './token-cookie.ts';

const named = z.object({ name: playerName });
const profileChanges = z.object({ name: playerName.optional(), colour: z.int().min(0).max(255).optional() });
const noGuests = () => new TidekeepError('forbidden', 'This server has its own accounts, and no guests');

export function playerRoutes(host: Host, callers: Callers): Router {
  const { store } = host;
  return Router()
    .use('/cookie', tokenCookieRoutes(store, callers))
    .post('/', async (request, response) => {
      if (callers.identify) throw noGuests();
      const { name } = await jsonBody(request, named);
      await callers.spend('new players', request);
      if (!callers.isAdmin(request) && (await host.core.isStoreNearlyFull())) {
        throw new TidekeepError('store_full', 'The server has no space for new players');
      }
      response.status(201).json(await createGuest(store, name, callers.isAdmin(request)));
    })
    .get('/me', async (request, response) => {
      const { id, name, colour } = await callers.requirePlayer(request);
      response.json({ playerId: id, name, colour } satisfies PlayerInfo);
    })
    .patch('/me', async (request, response) => {
      const { id } = await callers.requirePlayer(request);
      const changes = await jsonBody(request, profileChanges);
      const guest =
        !callers.identify && (await store.updatePlayer(id, (known) => known && { ...known, ...changes }));
      if (!guest) throw noGuests();
      response.json({ playerId: id, name: guest.name, colour: guest.colour } satisfies PlayerInfo);
    });
}

import { type Request, Router } from 'express';
import { z } from 'zod';
import type { Host } from '../define-game/host.ts';
import { momentSchema } from '../define-game/watching/moment.ts';
import { Past } from '../define-game/watching/past.ts';
import type { Replays } from '../define-game/watching/replays.ts';
import { requireWorld } from '../storage/history.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';
import { type Callers, spenderOf } from './callers.ts';
import { concernGame } from './errors.ts';

const query = z.strictObject({ revision: z.coerce.number().int().optional() });

/** The routes that only look at a world's past. Those that go on from a moment are with rollback and import. */
export function replayRoutes(host: Host, callers: Callers, replays: Replays): Router {
  async function ask(request: Request<{ id: string }>) {
    const isAdmin = callers.isAdmin(request);
    const player = await callers.visitor(request);
    const stored = await requireWorld(host.store, request.params.id);
    concernGame(request, stored.record.game);
    const spender = { ...spenderOf(request, player), ...(isAdmin && { unlimited: true }) };
    return { stored, caller: { playerId: player?.id, isAdmin }, spender };
  }

  return Router()
    .get('/:id/timeline', async (request, response) => {
      const { revision } = validate(query, request.query, 'bad_request', 'query');
      const { stored, caller, spender } = await ask(request);
      await host.quotas.spendWork(spender);
      const past = await Past.read(host.store, stored.record.id, host.gameOf(stored), caller);
      const stretch = revision === undefined ? undefined : await past.revision(revision);
      response.json(past.timeline(stretch?.isFault && stretch));
    })
    .post('/:id/replay', async (request, response) => {
      const moment = await jsonBody(request, momentSchema);
      const { stored, caller, spender } = await ask(request);
      response.json(await replays.seat(stored, moment, caller, spender));
    });
}

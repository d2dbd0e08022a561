import { Router } from 'express';
import { z } from 'zod';
import { describeRevision } from '../accounts/worlds.ts';
import type { Host } from '../define-game/host.ts';
import { rollBack } from '../define-game/rollback.ts';
import { deleteRevision } from '../storage/history.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

const chosen = z.object({ revision: z.int() });

export function historyRoutes(host: Host, callers: Callers): Router {
  const { store } = host;
  const access = worldAccess(host, callers);

  return Router()
    .get('/:id/history', async (request, response) => {
      const { id } = await access(request, 'member');
      response.json((await store.listRevisions(id)).map(describeRevision).reverse());
    })
    .delete('/:id/history/:revision', async (request, response) => {
      const { id } = await access(request, 'owner');
      await deleteRevision(
        store,
        id,
        validate(z.int(), Number(request.params.revision), 'bad_request', 'revision'),
      );
      response.status(204).end();
    })
    .post('/:id/rollback', async (request, response) => {
      await access(request, 'owner');
      const { revision } = await jsonBody(request, chosen);
      // The world may have changed hands while the body came.
      const { id, stored, spender } = await access(request, 'owner');
      await host.quotas.spendWork(spender, stored.head);
      response.json(describeRevision(await rollBack(store, host.gameOf(stored), id, revision)));
    });
}

import { type Request, Router } from 'express';
import { z } from 'zod';
import type { HistoryEntry } from '../../shared/protocol/http.ts';
import { describeRevision } from '../accounts/worlds.ts';
import { rollBack } from '../core/rollback.ts';
import type { Host } from '../define-game/host.ts';
import { rollbackKindOf } from '../define-game/rollback-kind.ts';
import { allows } from '../define-game/secrets.ts';
import { deleteRevision, retryRevision } from '../storage/history.ts';
import { loadChain } from '../storage/retention.ts';
import type { RevisionInfo, StoredWorld } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

const chosen = z.object({ revision: z.int() });

export function historyRoutes(host: Host, callers: Callers): Router {
  const { store } = host;
  const access = worldAccess(host, callers);

  /** A save's size tells something of what is in it, so only those who may read the save are given it. */
  const describe = (info: RevisionInfo, { record }: StoredWorld): HistoryEntry => {
    const { bytes, ...entry } = describeRevision(info);
    const game = host.games.find(({ id }) => id === record.game);
    return allows(game, 'export') ? { ...entry, bytes } : entry;
  };

  async function goBack(request: Request<{ id: string }>, choose: (id: string) => Promise<number> | number) {
    const { id, player, stored, spender } = await access(request, 'owner');
    await host.quotas.spendWork(spender, stored.head);
    const kind = rollbackKindOf(host.gameOf(stored));
    return describe(await rollBack(store, kind, id, await choose(id), player.name), stored);
  }

  return Router()
    .get('/:id/history', async (request, response) => {
      const { id, stored } = await access(request, 'member');
      const revisions = await store.listRevisions(id);
      const needed = loadChain(revisions);
      const entries = revisions.map((info) => ({
        ...describe(info, stored),
        needed: needed.includes(info) || undefined,
      }));
      response.json(entries.reverse());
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
      // The world may have changed hands while the body came, so this checks the caller again.
      response.json(await goBack(request, () => revision));
    })
    .post('/:id/retry', async (request, response) => {
      response.json(await goBack(request, (id) => retryRevision(store, id)));
    });
}

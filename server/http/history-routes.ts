import { type Request, Router } from 'express';
import { z } from 'zod';
import type { HistoryEntry } from '../../shared/protocol/http.ts';
import { actionsOf } from '../accounts/permissions.ts';
import type { Player } from '../accounts/players.ts';
import { describeRevision } from '../accounts/worlds.ts';
import { rollBack } from '../core/rollback.ts';
import type { Host } from '../define-game/host.ts';
import { rollbackKindOf } from '../define-game/rollback-kind.ts';
import { deleteRevision, retryRevision } from '../storage/history.ts';
import { headOf, lastCheckpoint, loadChain } from '../storage/retention.ts';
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
  const describe = (info: RevisionInfo, { record }: StoredWorld, player: Player): HistoryEntry => {
    const { bytes, ...entry } = describeRevision(info);
    return actionsOf(host.findGame(record), record, player.id).includes('export')
      ? { ...entry, bytes }
      : entry;
  };

  async function goBack(request: Request<{ id: string }>, choose: (id: string) => Promise<number> | number) {
    const { id, player, stored, spender } = await access(request, 'rollback');
    await host.quotas.spendWork(spender, stored.head);
    const kind = rollbackKindOf(host.gameOf(stored));
    const made = await rollBack(store, kind, id, await choose(id), player.name);
    void host.recordChanged(stored);
    return describe(made, stored, player);
  }

  return Router()
    .get('/:id/history', async (request, response) => {
      const { id, player, stored } = await access(request, 'member');
      const revisions = await store.listRevisions(id);
      const needed = loadChain(revisions);
      const retried = lastCheckpoint(revisions, headOf(revisions));
      const entries = revisions.map((info) => ({
        ...describe(info, stored, player),
        needed: needed.includes(info) || undefined,
        retry: info === retried || undefined,
      }));
      response.json(entries.reverse());
    })
    .delete('/:id/history/:revision', async (request, response) => {
      const { id } = await access(request, 'rollback');
      await deleteRevision(
        store,
        id,
        validate(z.int(), Number(request.params.revision), 'bad_request', 'revision'),
      );
      response.status(204).end();
    })
    .post('/:id/rollback', async (request, response) => {
      await access(request, 'rollback');
      const { revision } = await jsonBody(request, chosen);
      // The world may have changed hands while the body came, so this checks the caller again.
      response.json(await goBack(request, () => revision));
    })
    .post('/:id/retry', async (request, response) => {
      response.json(await goBack(request, (id) => retryRevision(store, id)));
    });
}

import { type Request, Router } from 'express';
import { z } from 'zod';
import type { HistoryEntry, Moment } from '../../shared/protocol/http.ts';
import { actionsOf } from '../accounts/permissions.ts';
import type { Player } from '../accounts/players.ts';
import { describeRevision } from '../accounts/worlds.ts';
import { refuseOperatorParked } from '../core/parking.ts';
import { rollBack } from '../core/rollback.ts';
import type { Host } from '../define-game/host.ts';
import { rollbackKindOf } from '../define-game/rollback-kind.ts';
import { chosenMoment } from '../define-game/watching/moment.ts';
import type { Replays } from '../define-game/watching/replays.ts';
import { deleteRevision, retryRevision } from '../storage/history.ts';
import { headOf, isSave, lastCheckpoint, loadChain } from '../storage/retention.ts';
import type { RevisionInfo, StoredWorld } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

export function historyRoutes(host: Host, callers: Callers, replays: Replays): Router {
  const { store } = host;
  const access = worldAccess(host, callers);

  /** A save's size tells something of what is in it, so only those who may read the save are given it. */
  const describe = (info: RevisionInfo, { record }: StoredWorld, player: Player): HistoryEntry => {
    const { bytes, ...entry } = describeRevision(info);
    return actionsOf(host.findGame(record), record, player.id).includes('export')
      ? { ...entry, bytes }
      : entry;
  };

  async function goBack(request: Request<{ id: string }>, choose: (id: string) => Promise<Moment>) {
    const { id, player, caller, stored, spender } = await access(request, 'rollback');
    refuseOperatorParked(stored.record);
    await host.quotas.spendWork(spender, stored.head);
    const kind = rollbackKindOf(host.gameOf(stored));
    const moment = await choose(id);
    const isSaved = moment.position === undefined && moment.tick === undefined;
    const target = isSaved
      ? (moment.revision as number)
      : await (await replays.reach(stored, moment, caller, spender)).rollbackTarget();
    const made = await rollBack(store, kind, id, target, player.name);
    void host.recordChanged(stored);
    return describe(made, stored, player);
  }

  return Router()
    .get('/:id/history', async (request, response) => {
      const { id, player, stored } = await access(request, 'member');
      const revisions = await store.listRevisions(id);
      const needed = loadChain(revisions);
      const retried = lastCheckpoint(revisions, headOf(revisions));
      const entries = revisions.filter(isSave).map((info) => ({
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
      const moment = await jsonBody(request, chosenMoment);
      // The world may have changed hands while the body came, so this checks the caller again.
      response.json(await goBack(request, async () => moment));
    })
    .post('/:id/retry', async (request, response) => {
      response.json(await goBack(request, async (id) => ({ revision: await retryRevision(store, id) })));
    });
}

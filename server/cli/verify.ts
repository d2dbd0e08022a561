import type { Command } from 'commander';
import { hasCode, messageOf } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import { loadWorld } from '../define-game/load-world.ts';
import { openSnapshot } from '../define-game/snapshot.ts';
import { requireWorld } from '../storage/history.ts';
import type { Store } from '../storage/store.ts';
import { readTide } from '../storage/tide-file.ts';
import { storeOption, withStore } from './options.ts';
import { printRows } from './table.ts';

async function verifyWorld(store: Store, games: readonly Game[], id: string) {
  const problems: string[] = [];
  const attempt = (what: string, check: () => Promise<unknown>) =>
    check().catch((error) => {
      if (hasCode(error, 'store_unavailable')) throw error;
      problems.push(`${what}: ${messageOf(error)}`);
    });
  const { record } = await requireWorld(store, id);
  const game = games.find((each) => each.id === record.game);
  const revisions = await store.listRevisions(id);
  for (const { revision } of revisions) {
    await attempt(`revision ${revision}`, async () => {
      const bytes = await store.readRevision(id, revision);
      if (bytes) return game ? openSnapshot(game, bytes) : readTide(bytes);
      // A live room may have pruned it since the list was read.
      if ((await store.listRevisions(id)).some((info) => info.revision === revision))
        throw new Error('missing');
    });
  }
  if (game) {
    await attempt('loading', async () => {
      const { divergedAt } = await loadWorld(store, game, await requireWorld(store, id));
      if (divergedAt !== undefined) throw new Error(`the journal's hash differs at tick ${divergedAt}`);
    });
  }
  if (record.parked) problems.push(record.parked);
  return { id, ok: problems.length === 0, revisions: revisions.length, replayed: !!game, problems };
}

export function addVerify(program: Command, games: readonly Game[]): void {
  program
    .command('verify [ids...]')
    .description('open every revision and replay every journal of a store, changing nothing')
    .addOption(storeOption())
    .option('--json', 'print JSON')
    .action((ids: string[], { store: location, json }) =>
      withStore(location, async (store) => {
        const results = [];
        for (const id of ids.length > 0 ? ids : await store.listWorldIds()) {
          if (ids.length > 0 || (await store.getWorld(id))) results.push(await verifyWorld(store, games, id));
        }
        printRows(results, json, {
          ID: ({ id }) => id,
          REVISIONS: ({ revisions }) => revisions,
          RESULT: ({ problems, replayed }) =>
            problems.join('; ') || (replayed ? 'ok' : 'ok (checksums only)'),
        });
        const failed = results.filter(({ ok }) => !ok).length;
        if (failed > 0) throw new Error(`${failed} of ${results.length} worlds have problems`);
      }),
    );
}

import type { Command } from 'commander';
import pLimit from 'p-limit';
import { hasCode, messageOf } from '../../shared/protocol/errors.ts';
import type { Game } from '../define-game/define-game.ts';
import { loadWorld } from '../define-game/load-world.ts';
import { openSnapshot } from '../define-game/snapshot.ts';
import { isRoomSave, loadRoomSave, openRoomSave } from '../saved-room/room-save.ts';
import { skippingDamage } from '../storage/damage.ts';
import { missingWorld, requireWorld } from '../storage/history.ts';
import { readSpan } from '../storage/journal.ts';
import { openRecording } from '../storage/recording.ts';
import { isSave } from '../storage/retention.ts';
import type { Store } from '../storage/store.ts';
import { readStoredTide } from '../storage/tide-file.ts';
import { DamageReport } from './damage-report.ts';
import { storeOption, withStore } from './options.ts';
import { printRows } from './table.ts';

const READS_AT_ONCE = 100;

/** Nothing if the world does not exist. */
async function verifyWorld(store: Store, games: readonly Game[], id: string) {
  const problems: string[] = [];
  const attempt = <T>(what: string, check: () => Promise<T>) =>
    check().catch((error) => {
      if (hasCode(error, 'store_unavailable')) throw error;
      problems.push(`${what}: ${messageOf(error)}`);
      return undefined;
    });
  const record = (await attempt('record', () => store.getWorld(id)))?.record;
  if (!record && problems.length === 0) return undefined;
  const game = games.find((each) => each.id === record?.game);
  const isRoom = !!record && isRoomSave(record);
  const onDamage = ({ message }: Error) => problems.push(`history: ${message}`);
  const revisions = (await attempt('history', () => store.listRevisions(id, onDamage))) ?? [];
  for (const info of revisions) {
    const { revision } = info;
    await attempt(`revision ${revision}`, async () => {
      const bytes = await store.readRevision(id, revision);
      if (bytes && isRoom) return openRoomSave(record.game, bytes);
      const file = bytes && info.recording ? (await openRecording({ info, bytes })).snapshot : bytes;
      if (file) return game ? openSnapshot(game, file) : readStoredTide(file);
      // A live room may have pruned it since the list was read.
      if ((await store.listRevisions(id)).some((each) => each.revision === revision))
        throw new Error('missing');
    });
  }
  await attempt('journal', async () => {
    const journal = await store.readJournal(id, 0);
    if (!(game || isRoom) || !journal) return;
    // Loading reads only from the head on, but its fallback needs the rest. A live room may trim that meanwhile.
    await readSpan(store, id, journal.trimmedTo).catch((error) => {
      if (!hasCode(error, 'moving')) throw error;
    });
  });
  if (game) {
    await attempt('loading', async () => {
      const { divergedAt } = await loadWorld(store, game, await requireWorld(store, id));
      if (divergedAt !== undefined) throw new Error(`the journal's hash differs at tick ${divergedAt}`);
    });
  }
  if (isRoom) await attempt('loading', async () => loadRoomSave(store, await requireWorld(store, id)));
  if (record?.parked) problems.push(record.parked);
  return {
    id,
    ok: problems.length === 0,
    revisions: revisions.filter(isSave).length,
    replayed: !!game || isRoom,
    problems,
  };
}

async function verifyPlayers(store: Store): Promise<void> {
  const readable = skippingDamage(store, new DamageReport().add);
  await pLimit(READS_AT_ONCE).map(await store.listPlayerIds(), (id) => readable.getPlayer(id).then(() => {}));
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
          const result = await verifyWorld(store, games, id);
          if (result) results.push(result);
          else if (ids.length > 0) throw missingWorld();
        }
        if (ids.length === 0) await verifyPlayers(store);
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

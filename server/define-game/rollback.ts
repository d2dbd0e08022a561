import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { formatPlayClock } from '../../shared/protocol/play-clock.ts';
import { keepLeases } from '../core/lease.ts';
import { type Draft, HistoryWriter, requireRevision, requireWorld } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import { keepJournal } from '../storage/kept-journal.ts';
import { refuseTooNew } from '../storage/migrations.ts';
import type { RevisionInfo, Store, StoredWorld } from '../storage/store.ts';
import { readTideHeader } from '../storage/tide-file.ts';
import type { Game } from './define-game.ts';
import { loadWorld } from './load-world.ts';
import { capture, draftOf, openSnapshot } from './snapshot.ts';

const BACK_TO = 'Back to ';

/** What to call a save that is rolled back to. One with no name of its own is known by its time of play. */
function titleOf({ kind, name, source, tick }: RevisionInfo): string {
  if (source !== undefined && name?.startsWith(BACK_TO)) return name.slice(BACK_TO.length);
  return kind !== 'rollback' && name ? name : `${formatPlayClock(tick)} of play`;
}

/** The world as it is now, or nothing if it no longer loads: a rollback is also the way out of that. */
async function present(
  store: Store,
  game: Game | undefined,
  stored: StoredWorld,
  title: string,
): Promise<Draft | undefined> {
  const { head, position, record } = stored;
  const lastRollback = (await store.listRevisions(record.id)).findLast(({ source }) => source !== undefined);
  const played = position - (lastRollback?.position ?? 0);
  const facts = { kind: 'rollback', name: `Before the rollback to ${title}`, position, played } as const;
  try {
    if (game)
      return await draftOf(
        game,
        capture(game, (await loadWorld(store, game, stored)).simulation.state),
        facts,
      );
    const { bytes } = await requireRevision(store, record.id, head.revision);
    readTideHeader(bytes);
    return { ...facts, bytes, preview: head.preview };
  } catch (error) {
    if (hasCode(error, 'store_unavailable', 'store_full', 'moving', 'save_too_new')) throw error;
    return undefined;
  }
}

/** A journal that does not load under these rules may under mended ones, so it is not just dropped. */
async function setAside(store: Store, id: string, history: HistoryWriter): Promise<void> {
  await keepJournal(store, id, history, 'Journal that did not load').catch((error) => {
    if (hasCode(error, 'store_unavailable', 'store_full', 'moving')) throw error;
  });
}

/**
 * Makes an old revision the newest, after saving the present so that this can be undone. It takes the world
 * from a live room, whose clients then rejoin. Without its game, only a world with no pending journal will do.
 * `by` is the name of the player who asked.
 */
export async function rollBack(
  store: Store,
  game: Game | undefined,
  id: string,
  revision: number,
  by?: string,
) {
  const before = await requireWorld(store, id);
  const source = await requireRevision(store, id, revision);
  if (game) {
    refuseTooNew(game, before.head.gameVersion);
    await openSnapshot(game, source.bytes);
  } else if (before.position > before.head.position) {
    throw new TidekeepError(
      'bad_request',
      `Saving the present first needs the rules of ${before.record.game}`,
    );
  } else {
    readTideHeader(source.bytes);
  }

  const owner = { processId: newId(), fence: newId() };
  await store.heartbeat({ id: owner.processId });
  const endLeases = keepLeases(store, () => ({ id: owner.processId }));
  try {
    await store.acquire(id, owner, { force: true });
    const stored = await requireWorld(store, id);
    const history = new HistoryWriter(store, id, owner.fence, stored.head);
    const title = titleOf(source.info);
    const current = await present(store, game, stored, title);
    // Pruning waits, or it could drop the very revision that the next one copies.
    const undo = current && (await history.add(() => current, { prune: false }));
    if (!undo) await setAside(store, id, history);
    const { bytes, info } = source;
    const { position } = stored;
    const made: RevisionInfo = await history.add(() => ({
      kind: 'rollback',
      name: BACK_TO + title,
      by,
      undo: undo?.revision,
      source: revision,
      preview: info.preview,
      packedBytes: info.packedBytes,
      position,
      bytes,
    }));
    await store.updateWorld(id, ({ parked, loads, ...record }) => record);
    return made;
  } finally {
    await endLeases();
  }
}

import { hasCode } from '../../shared/protocol/errors.ts';
import { formatPlayClock } from '../../shared/protocol/play-clock.ts';
import { secondsToTicks } from '../../shared/protocol/time.ts';
import { type Draft, HistoryWriter, requireRevision, requireWorld, toRevision } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import { keepJournal } from '../storage/kept-journal.ts';
import { framesPerSecond } from '../storage/recording.ts';
import type { RevisionInfo, Store, StoredWorld } from '../storage/store.ts';
import { keepLeases } from './heartbeat.ts';
import { withoutFaultParking } from './parking.ts';
import { wakeTask } from './wake-up.ts';
import type { Snapshot } from './world-source.ts';

/** What a rollback needs to know of one kind of world. */
export interface RollbackKind {
  /** Whether this snapshot may have alarms, for which the world must then be loaded even if nobody comes. */
  hasAlarms?(target: Uint8Array): Promise<boolean>;
  /** Throws unless this world can be rolled back to this snapshot. */
  check(stored: StoredWorld, target: Uint8Array): Promise<void>;
  /** A snapshot of the world with all of its journal. */
  present(store: Store, stored: StoredWorld): Promise<Snapshot>;
}

const BACK_TO = 'Back to ';

/** What to call a save that is rolled back to. One with no name of its own is known by its time of play. */
function titleOf({ kind, name, source, tick, tickRate, revision, moment, position }: RevisionInfo): string {
  if (source !== undefined && name?.startsWith(BACK_TO)) return name.slice(BACK_TO.length);
  if (kind !== 'rollback' && name) return name;
  if (tickRate !== 0) return `${formatPlayClock(tick, tickRate)} of play`;
  return moment ? `move ${position}` : `save ${revision}`;
}

/** The world as it is now, or nothing if it no longer loads: a rollback is also the way out of that. */
async function present(
  store: Store,
  kind: RollbackKind,
  stored: StoredWorld,
  title: string,
): Promise<Draft | undefined> {
  const { position, record } = stored;
  const lastRollback = (await store.listRevisions(record.id)).findLast(({ source }) => source !== undefined);
  const played = secondsToTicks(
    (position - (lastRollback?.position ?? 0)) / framesPerSecond(stored.head.tickRate),
  );
  const facts = { kind: 'rollback', name: `Before the rollback to ${title}`, position, played } as const;
  try {
    return { ...(await kind.present(store, stored)), ...facts };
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
 * Makes an old revision, or a moment that a replay has reached, the newest. It first saves the present, so that this
 * can be undone. It takes the world from a live room, whose clients then rejoin. `by` is the name of the player who asked.
 */
export async function rollBack(
  store: Store,
  kind: RollbackKind,
  id: string,
  target: number | Draft,
  by?: string,
) {
  const before = await requireWorld(store, id);
  const source =
    typeof target === 'number' ? await requireRevision(store, id, target) : toRevision(target, 0);
  await kind.check(before, source.bytes);

  const owner = { processId: newId(), fence: newId() };
  await store.heartbeat({ id: owner.processId });
  const endLeases = keepLeases(store, () => ({ id: owner.processId }));
  try {
    await store.acquire(id, owner, { force: true });
    const stored = await requireWorld(store, id);
    if (await kind.hasAlarms?.(source.bytes)) await store.changeTasks([wakeTask(id, Date.now())]);
    const history = new HistoryWriter(store, id, owner.fence, stored.head);
    const title = titleOf(source.info);
    const current = await present(store, kind, stored, title);
    // Pruning waits, or it could drop the very revision that the next one copies.
    const undo = current && (await history.add(() => current, { prune: false }));
    if (!undo) await setAside(store, id, history);
    const { bytes } = source;
    // If the new head is ever damaged, a load falls back to its source, which must therefore be stored.
    const info = typeof target === 'number' ? source.info : await history.add(() => target, { prune: false });
    const { position } = stored;
    const made: RevisionInfo = await history.add(() => ({
      kind: 'rollback',
      name: BACK_TO + title,
      by,
      undo: undo?.revision,
      source: info.revision,
      origin: info.origin ?? info.position,
      accounts: info.accounts,
      keepReplayMs: history.base.keepReplayMs,
      preview: info.preview,
      packedBytes: info.packedBytes,
      position,
      bytes,
    }));
    await store.updateWorld(id, withoutFaultParking);
    return made;
  } finally {
    await endLeases();
  }
}

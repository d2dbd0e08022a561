import type { FileHandle } from 'node:fs/promises';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { describeCounts } from './backup.ts';
import { type Item, openBackup } from './backup-file.ts';
import { BATCH_BYTES, inBatches } from './batches.ts';
import { newId } from './ids.ts';
import type { JournalWrite, Revision, Store, Verdict, WorldContents } from './store.ts';
import { canBeHead } from './stores/layout.ts';

const sizeOf = ({ bytes }: { bytes: Uint8Array }) => bytes.length;

type Move = Omit<JournalWrite, 'worldId' | 'fence'>;

/** Adds to a world as a server would, in writes of a bounded size. */
export async function extendWorld(store: Store, worldId: string, revisions: Revision[], moves: Move[] = []) {
  if (revisions.length + moves.length === 0) return;
  const fence = newId();
  const take = () => store.acquire(worldId, { processId: fence, fence }, { force: true });
  async function write(attempt: () => Promise<Verdict[]>) {
    let verdicts = await attempt();
    // A server may take the world for a moment, only to find it parked.
    while (verdicts.every((verdict) => verdict === 'fenced') && (await take())) verdicts = await attempt();
    if (verdicts.some((verdict) => verdict !== 'stored'))
      throw new Error(`world ${worldId} did not take its history`);
  }
  await take();
  for (const batch of inBatches(moves, ({ bytes }) => bytes?.length ?? 0))
    await write(() => store.commit(batch.map((move) => ({ ...move, worldId, fence }))));
  for (const revision of revisions)
    await write(async () => [await store.putRevision(worldId, fence, revision)]);
  await store.release(worldId, fence);
}

/** A small world takes one write. A large one is created from its first revisions and chunks, and then extended. */
export async function writeWorld(
  store: Store,
  { record, revisions, journal, tasks }: WorldContents,
): Promise<void> {
  const [chunks = []] = inBatches(journal.chunks, sizeOf);
  const moves: Move[] = journal.chunks
    .map((chunk, i) => ({ ...chunk, from: journal.chunks[i - 1]?.to ?? 0 }))
    .slice(chunks.length);
  const end = moves.at(-1)?.to ?? journal.position;
  if (end < journal.position) moves.push({ from: end, to: journal.position });
  const firstCount = Math.max(
    inBatches(revisions, sizeOf)[0]?.length ?? 0,
    revisions.findIndex(({ info }) => canBeHead(info)) + 1,
  );
  const created = await store.createWorld({
    record,
    tasks,
    revisions: revisions.slice(0, firstCount),
    journal: { ...journal, position: moves[0]?.from ?? journal.position, chunks },
  });
  if (!created) throw new Error(`world ${record.id} is there already`);
  await extendWorld(store, record.id, revisions.slice(firstCount), moves);
}

async function restoreItem(store: Store, item: Item, isRetry: boolean): Promise<void> {
  if ('players' in item) await Promise.all(item.players.map((player) => store.putPlayer(player)));
  else if ('tasks' in item) await store.changeTasks(item.tasks);
  else if ('revisions' in item) await extendWorld(store, item.worldId, item.revisions);
  else {
    // The attempt that was stopped may have written only part of it.
    if (isRetry) await store.deleteWorld(item.world.record.id);
    await writeWorld(store, item.world);
  }
}

async function restoreItems(
  store: Store,
  items: AsyncIterable<{ item: Item; bytes: number }>,
  isRetry: boolean,
) {
  const batch: Item[] = [];
  let batchBytes = 0;
  const flush = async () => {
    batchBytes = 0;
    await Promise.all(batch.splice(0).map((item) => restoreItem(store, item, isRetry)));
  };
  for await (const { item, bytes } of items) {
    // Revisions must wait for the frames before them, which hold their world and its older revisions.
    if (batchBytes >= BATCH_BYTES || 'revisions' in item) await flush();
    batch.push(item);
    batchBytes += bytes;
  }
  await flush();
}

export const stoppedPartWay = (cause: unknown) =>
  new Error(`The restore stopped part way. Run it again to finish: ${messageOf(cause)}`);

async function requireEmpty(store: Store): Promise<void> {
  const [worlds, players] = await Promise.all([store.listWorldIds(), store.listPlayerIds()]);
  if (worlds.length + players.length === 0) return;
  const held = describeCounts({ worlds: worlds.length, players: players.length });
  throw new TidekeepError(
    'conflict',
    `The store is not empty: it has ${held}. Restore into a new one, or one world with --world`,
  );
}

/**
 * Fills an empty store from a backup that has passed `checkBackup`, or finishes a restore of that same backup.
 * The store is marked meanwhile, so that nothing takes a part of the backup for all of it.
 */
export async function restoreBackup(store: Store, file: FileHandle): Promise<void> {
  const { header, items } = await openBackup(file);
  const name = `the backup of ${new Date(header.createdAt ?? 0).toJSON()} (${(await file.stat()).size} bytes)`;
  const unfinished = await store.readMark('restoring');
  if (unfinished !== name) {
    await requireEmpty(store).catch((error) => {
      if (!unfinished || error.code !== 'conflict') throw error;
      throw new TidekeepError(
        'conflict',
        `The store holds part of ${unfinished}. Restore that file, or into a new store`,
      );
    });
    await store.writeMark('restoring', name);
  }
  try {
    await restoreItems(store, items, unfinished === name);
    await store.writeMark('id', header.storeId ?? newId());
    await store.writeMark('restoring');
  } catch (cause) {
    throw stoppedPartWay(cause);
  }
}

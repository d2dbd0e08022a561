import type { FileHandle } from 'node:fs/promises';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { BACKUP_VERSION, encodeFrames, type Item, openBackup } from './backup-file.ts';
import { inBatches } from './batches.ts';
import { damagedWorld, reportDamage, skippingDamage } from './damage.ts';
import { loadChain } from './retention.ts';
import type { OnDamage, Revision, RevisionInfo, Store } from './store.ts';
import { canBeHead } from './stores/layout.ts';

const PLAYERS_PER_FRAME = 500;
const COPY_ATTEMPTS = 50;

export interface Counts {
  worlds: number;
  players: number;
}

function count(counts: Counts, item: Item): void {
  if ('world' in item) counts.worlds++;
  if ('players' in item) counts.players += item.players.length;
}

/**
 * What a world loads from, as it was at one moment, or nothing if the world is gone. Play only lengthens the
 * journal, so the copy is whole if the list of revisions was the same before and after it.
 */
async function readPresent(store: Store, id: string, onDamage: OnDamage) {
  const bytesOf = new Map<number, Uint8Array | undefined>();
  let infos = await store.listRevisions(id);
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    const unread = loadChain(infos).filter(({ revision }) => !bytesOf.has(revision));
    await Promise.all(
      unread.map(async ({ revision }) => bytesOf.set(revision, await store.readRevision(id, revision))),
    );
    const wakeUps = await store.readTasks('wake', [id]);
    const [journal, world] = await Promise.all([store.readJournal(id, 0), store.getWorld(id)]);
    if (!journal || !world) return undefined;
    // The earlier of the two is in time for the alarms of the copy, though play may have moved them meanwhile.
    wakeUps.push(...(await store.readTasks('wake', [id])));
    const [wakeUp] = wakeUps.sort((a, b) => a.dueAt - b.dueAt);
    const before = infos.map(({ revision }) => revision).join();
    infos = await store.listRevisions(id, onDamage);
    if (infos.map(({ revision }) => revision).join() !== before) continue;
    // No store would take such a world back, and it must not stop the restore of the others.
    if (infos.some(({ position }) => position > journal.position)) throw damagedWorld(id, 'its journal');
    return { record: world.record, journal, infos, bytesOf, wakeUp };
  }
  throw new TidekeepError('conflict', `World ${id} is saved too often to be copied. Try again`);
}

/** Reads a world's older revisions only as they are written out, so a long history takes no more memory. */
async function* copyWorld(store: Store, id: string, onDamage: OnDamage): AsyncGenerator<Item> {
  const present = await readPresent(store, id, onDamage).catch(reportDamage(onDamage));
  if (!present) return;
  const { record, journal, infos, bytesOf, wakeUp } = present;
  const copyRevision = async (info: RevisionInfo): Promise<Revision[]> => {
    const bytes = bytesOf.get(info.revision) ?? (await store.readRevision(id, info.revision));
    if (bytes) return [{ info, bytes }];
    const wasPruned = (await store.listRevisions(id)).every(({ revision }) => revision !== info.revision);
    if (wasPruned && !bytesOf.has(info.revision)) return [];
    // Lost bytes stay lost, and loading falls back as it would have.
    onDamage(damagedWorld(id, `revision ${info.revision}`));
    return [{ info, bytes: Buffer.alloc(0) }];
  };
  let revisions: Revision[] = [];
  let hasBegun = false;
  for (const batch of inBatches(infos, ({ bytes }) => bytes)) {
    revisions.push(...(await Promise.all(batch.map(copyRevision))).flat());
    if (!hasBegun && !revisions.some(({ info }) => canBeHead(info))) continue;
    yield hasBegun
      ? { worldId: id, revisions }
      : { world: { record, revisions, journal, ...(wakeUp && { tasks: [wakeUp] }) } };
    hasBegun = true;
    revisions = [];
  }
}

/** Effects and players come last, so that they include all those of the copied worlds. */
async function* itemsOf(store: Store, onDamage: OnDamage): AsyncGenerator<Item> {
  for (const id of await store.listWorldIds()) yield* copyWorld(store, id, onDamage);
  for (const tasks of inBatches(await store.readTasks('effect'), ({ data }) => data.length)) yield { tasks };
  const ids = await store.listPlayerIds();
  const readable = skippingDamage(store, onDamage);
  for (let first = 0; first < ids.length; first += PLAYERS_PER_FRAME) {
    const players = await Promise.all(
      ids.slice(first, first + PLAYERS_PER_FRAME).map((id) => readable.getPlayer(id)),
    );
    yield { players: players.filter((player) => player !== undefined) };
  }
}

const failOnDamage: OnDamage = (error) => {
  throw error;
};

/** Copies a store, also one that is being played on. What is damaged is left out once `onDamage` has been told. */
export async function writeBackup(store: Store, file: FileHandle, onDamage = failOnDamage): Promise<Counts> {
  const counts = { worlds: 0, players: 0 };
  async function* values() {
    yield { version: BACKUP_VERSION, createdAt: Date.now(), storeId: await store.readMark('id') };
    for await (const item of itemsOf(store, onDamage)) {
      count(counts, item);
      yield item;
    }
  }
  for await (const frame of encodeFrames(values())) await file.writeFile(frame);
  return counts;
}

/** Reads a backup to its end, and throws unless all of it can be restored. */
export async function checkBackup(file: FileHandle): Promise<Counts> {
  const counts = { worlds: 0, players: 0 };
  for await (const { item } of (await openBackup(file)).items) count(counts, item);
  return counts;
}

/**
 * Whether a file is a backup of data that this store has lost, or never had: it is from a store of another id, and
 * none of its worlds and players is here. Deleting worlds keeps a store's id, and emptying the database does not.
 */
export async function holdsLostData(file: FileHandle, store: Store): Promise<boolean> {
  let holdsData = false;
  try {
    const { header, items } = await openBackup(file);
    if (header.storeId && header.storeId === (await store.readMark('id'))) return false;
    const [worlds, players] = [new Set(await store.listWorldIds()), new Set(await store.listPlayerIds())];
    for await (const { item } of items) {
      if ('world' in item && worlds.has(item.world.record.id)) return false;
      if ('players' in item && item.players.some(({ id }) => players.has(id))) return false;
      holdsData = true;
    }
  } catch (error) {
    if (!hasCode(error, 'save_empty', 'save_foreign', 'save_cut', 'save_damaged')) throw error;
  }
  return holdsData;
}

export const describeCounts = ({ worlds, players }: Counts): string =>
  `${worlds} world${worlds === 1 ? '' : 's'} and ${players} player${players === 1 ? '' : 's'}`;

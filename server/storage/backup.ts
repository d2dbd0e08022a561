import type { FileHandle } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { damagedBackup, decodeFrames, encodeFrames } from './backup-file.ts';
import { isId } from './ids.ts';
import type { PlayerRecord, Store, WorldContents } from './store.ts';

const BACKUP_VERSION = 1;
const PLAYERS_PER_FRAME = 500;
/** What is sent to the store at once: enough to share its syncs, and little enough to be answered in time. */
const BATCH_BYTES = 1024 * 1024;
const COPY_ATTEMPTS = 50;

type Item = { world: WorldContents } | { players: PlayerRecord[] };

export interface Counts {
  worlds: number;
  players: number;
}

function count(counts: Counts, item: Item): void {
  if ('world' in item) counts.worlds++;
  else counts.players += item.players.length;
}

/**
 * A world as it was at one moment, or nothing if it is gone. Play only lengthens the journal, so a copy is
 * whole if the list of revisions was the same before and after it.
 */
async function copyWorld(store: Store, id: string): Promise<WorldContents | undefined> {
  const bytesOf = new Map<number, Uint8Array | undefined>();
  let infos = await store.listRevisions(id);
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    const unread = infos.filter(({ revision }) => !bytesOf.has(revision));
    await Promise.all(
      unread.map(async ({ revision }) => bytesOf.set(revision, await store.readRevision(id, revision))),
    );
    const [journal, world] = await Promise.all([store.readJournal(id, 0), store.getWorld(id)]);
    if (!journal || !world) return undefined;
    const before = infos.map(({ revision }) => revision).join();
    infos = await store.listRevisions(id);
    if (infos.map(({ revision }) => revision).join() !== before) continue;
    // Lost bytes stay lost, and loading falls back as it would have.
    const revisions = infos.map((info) => ({ info, bytes: bytesOf.get(info.revision) ?? Buffer.alloc(0) }));
    return { record: world.record, revisions, journal };
  }
  throw new TidekeepError('conflict', `World ${id} is saved too often to be copied. Try again`);
}

/** Players come last, so that everyone who is a member of a copied world is among them. */
async function* itemsOf(store: Store): AsyncGenerator<Item> {
  for (const id of await store.listWorldIds()) {
    const world = await copyWorld(store, id);
    if (world) yield { world };
  }
  const ids = await store.listPlayerIds();
  for (let first = 0; first < ids.length; first += PLAYERS_PER_FRAME) {
    const players = await Promise.all(
      ids.slice(first, first + PLAYERS_PER_FRAME).map((id) => store.getPlayer(id)),
    );
    yield { players: players.filter((player) => player !== undefined) };
  }
}

/** Copies a store, also one that is being played on, one world at a time. */
export async function writeBackup(store: Store, file: FileHandle): Promise<Counts> {
  const counts = { worlds: 0, players: 0 };
  async function* values() {
    yield { version: BACKUP_VERSION, createdAt: Date.now() };
    for await (const item of itemsOf(store)) {
      count(counts, item);
      yield item;
    }
  }
  for await (const frame of encodeFrames(values())) await file.writeFile(frame);
  return counts;
}

const id = z.string().refine(isId);
const position = z.int().min(0);
const bytes = z.instanceof(Uint8Array);
const info = z.object({ revision: position, position, kind: z.string() });
/** What a store needs in order to file an item. It passes the rest through. */
const itemSchema = z.union([
  z.strictObject({ players: z.array(z.object({ id })) }),
  z.strictObject({
    world: z.object({
      record: z.object({ id, members: z.array(z.object({ playerId: id })) }),
      revisions: z
        .array(z.object({ info, bytes }))
        .refine((all) => all.some((each) => each.info.kind !== 'kept')),
      journal: z.object({
        trimmedTo: position,
        position,
        chunks: z
          .array(z.object({ to: position, bytes }))
          .refine((all) => all.every(({ to }, i) => to > (all[i - 1]?.to ?? 0))),
      }),
    }),
  }),
]);

async function* readItems(file: FileHandle): AsyncGenerator<{ item: Item; bytes: number }> {
  const frames = decodeFrames(file);
  const { data: header } = z
    .object({ version: z.int().min(1) })
    .safeParse((await frames.next()).value?.value);
  if (!header) throw damagedBackup('it has no version');
  if (header.version > BACKUP_VERSION) {
    const versions = `version ${header.version}, and this release reads up to version ${BACKUP_VERSION}`;
    throw new TidekeepError('save_too_new', `The backup has format ${versions}. Upgrade Tidekeep`);
  }
  for await (const { value, bytes } of frames) {
    if (!itemSchema.safeParse(value).success)
      throw damagedBackup('it holds something that is no world or player');
    yield { item: value as Item, bytes };
  }
}

/** Reads a backup to its end, and throws unless all of it can be restored. */
export async function checkBackup(file: FileHandle): Promise<Counts> {
  const counts = { worlds: 0, players: 0 };
  for await (const { item } of readItems(file)) count(counts, item);
  return counts;
}

async function restoreItem(store: Store, item: Item): Promise<void> {
  if ('players' in item) await Promise.all(item.players.map((player) => store.putPlayer(player)));
  else if (!(await store.createWorld(item.world)))
    throw new Error(`world ${item.world.record.id} is there already`);
}

/** Fills an empty store from a backup that has passed `checkBackup`. */
export async function restoreBackup(store: Store, file: FileHandle): Promise<void> {
  const [worlds, players] = await Promise.all([store.listWorldIds(), store.listPlayerIds()]);
  if (worlds.length + players.length > 0) {
    const held = describeCounts({ worlds: worlds.length, players: players.length });
    throw new TidekeepError('conflict', `The store is not empty: it has ${held}. Restore into a new one`);
  }
  const batch: Item[] = [];
  const flush = () =>
    Promise.all(batch.splice(0).map((item) => restoreItem(store, item))).catch((cause) => {
      throw new Error(
        `The restore stopped part way, so start again with an empty store: ${messageOf(cause)}`,
      );
    });
  let batchBytes = 0;
  for await (const { item, bytes } of readItems(file)) {
    batch.push(item);
    batchBytes += bytes;
    if (batchBytes < BATCH_BYTES) continue;
    await flush();
    batchBytes = 0;
  }
  await flush();
}

export const describeCounts = ({ worlds, players }: Counts): string =>
  `${worlds} world${worlds === 1 ? '' : 's'} and ${players} player${players === 1 ? '' : 's'}`;

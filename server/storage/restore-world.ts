// Brings one world back from a backup, into a store that holds others and may be served meanwhile.
import type { FileHandle } from 'node:fs/promises';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { openBackup } from './backup-file.ts';
import { extendWorld, stoppedPartWay, writeWorld } from './restore.ts';
import type { PlayerRecord, Store, Task, WorldContents } from './store.ts';

/** A large world takes several writes. It is parked until the last, so that nobody plays on from a part of it. */
const PARKING = {
  parked: 'The world is being restored from a backup. If that was stopped, its operator must run it again',
  parkedByOperator: true,
} as const;

export interface FoundWorld {
  contents: WorldContents;
  players: PlayerRecord[];
  /** Those that it had asked for, and that had yet to succeed. */
  effects: Task[];
}

/** Reads a backup to its end, and throws unless it is sound and has the world. Players and effects follow their worlds. */
export async function findWorld(file: FileHandle, id: string): Promise<FoundWorld> {
  let found: FoundWorld | undefined;
  for await (const { item } of (await openBackup(file)).items) {
    if ('world' in item && item.world.record.id === id)
      found = { contents: item.world, players: [], effects: [] };
    if (!found) continue;
    const members = found.contents.record.members.map(({ playerId }) => playerId);
    if ('players' in item)
      found.players.push(...item.players.filter((player) => members.includes(player.id)));
    if ('tasks' in item)
      found.effects.push(...item.tasks.filter((task) => JSON.parse(task.data).worldId === id));
  }
  if (!found) throw new TidekeepError('not_found', `The backup has no world ${id}`);
  return found;
}

/** Whether it holds something that a restore would destroy. */
async function isInTheWay(store: Store, id: string): Promise<boolean> {
  try {
    const present = await store.getWorld(id);
    return present !== undefined && present.record.parked !== PARKING.parked;
  } catch (error) {
    if (hasCode(error, 'save_damaged')) return true;
    throw error;
  }
}

/** Resolves to how many players it had to add. One who is there stays as they are, with their present token. */
async function addPlayers(store: Store, players: PlayerRecord[]): Promise<number> {
  const stored = await Promise.all(
    players.map((player) => store.updatePlayer(player.id, (known) => known ?? player)),
  );
  return stored.filter((player, i) => player === players[i]).length;
}

/** Resolves to how many of the world's players the store lacked. */
export async function restoreWorld(
  store: Store,
  file: FileHandle,
  found: FoundWorld,
  replace = false,
): Promise<number> {
  const { record } = found.contents;
  const { id } = record;
  if (!replace && (await isInTheWay(store, id))) {
    const remedy = 'Add --force to replace it, which drops all play since the backup';
    throw new TidekeepError('conflict', `The store has world ${id} already. ${remedy}`);
  }
  const { header, items } = await openBackup(file);
  const added = await addPlayers(store, found.players);
  try {
    await store.deleteWorld(id);
    await writeWorld(store, { ...found.contents, record: { ...record, ...PARKING } });
    for await (const { item } of items)
      if ('revisions' in item && item.worldId === id) await extendWorld(store, id, item.revisions);
    // In the store that the backup came from, its effects have run since or are still waiting.
    if (header.storeId !== (await store.readMark('id'))) await store.changeTasks(found.effects);
    await store.updateWorld(id, () => record);
    return added;
  } catch (cause) {
    throw stoppedPartWay(cause);
  }
}

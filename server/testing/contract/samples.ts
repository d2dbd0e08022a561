// What the contract's cases store, and how they compare it. A store does not look inside a snapshot or a chunk.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { asBuffer } from '../../storage/bytes.ts';
import type {
  JournalWrite,
  Member,
  Owner,
  PlayerRecord,
  Revision,
  RevisionInfo,
  Store,
  WorldContents,
} from '../../storage/store.ts';

/** Each call opens another connection to one database, which is empty at first. */
export type Open = () => Promise<Store>;
export type Cases = Record<string, (open: Open) => Promise<void>>;

/** An engine may give any kind of byte array, and may leave a field undefined or out. */
function normalise(value: unknown): unknown {
  if (value instanceof Uint8Array) return asBuffer(value);
  if (Array.isArray(value)) return value.map(normalise);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [name, normalise(field)]));
}

export const same = (actual: unknown, expected: unknown): void =>
  assert.deepEqual(normalise(actual), normalise(expected));

export async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = performance.now() + 30_000; !(await holds()); await sleep(25))
    assert.ok(performance.now() < deadline, `It never came true that ${holds}`);
}

export const playerRecord = (id: string): PlayerRecord => ({
  id,
  name: `Zoë ${id}`,
  tokenHash: 'h',
  unlimited: false,
  createdAt: 1,
});

export const member = (playerId: string): Member => ({
  playerId,
  name: playerId,
  character: `c-${playerId}`,
});

/** Bytes that no text encoding would let through. */
export const chunkBytes = (to: number): Uint8Array =>
  Buffer.from([0, 255, 10, 0xc3, to % 256, (to >> 8) % 256]);

export const chunks = (...positions: number[]) => positions.map((to) => ({ to, bytes: chunkBytes(to) }));

export function revision(
  number: number,
  position: number,
  { bytes = chunkBytes(number), ...more }: Partial<Omit<RevisionInfo, 'bytes'>> & { bytes?: Uint8Array } = {},
): Revision {
  const entry = { revision: number, tick: position, savedAt: 1, bytes: bytes.length, summary: { list: [] } };
  return { info: { ...entry, kind: 'automatic', gameVersion: 1, rulesVersion: 1, position, ...more }, bytes };
}

export function worldContents(id: string, playerIds = ['ann']): WorldContents {
  const names = { id, game: 'sample', name: 'Île "one"\n🦀', ownerId: playerIds[0] ?? '', invite: 'invite' };
  return {
    record: { ...names, members: playerIds.map(member), createdAt: 1 },
    revisions: [revision(1, 0)],
    journal: { trimmedTo: 0, position: 0, chunks: [] },
  };
}

export const ownerOf = (processId: string, fence = `fence-${processId}`): Owner => ({
  processId,
  fence,
  roomId: 'room',
});

/** Makes a world that the process `one` owns, with the fence `fence-one`. */
export async function ownedWorld(store: Store, id: string): Promise<void> {
  await store.createWorld(worldContents(id));
  await store.acquire(id, ownerOf('one'));
}

/** A store with the world `w`, owned by the live process `one`. */
export async function openOwned(open: Open): Promise<Store> {
  const store = await open();
  await store.enlist({ id: 'one' });
  await ownedWorld(store, 'w');
  return store;
}

export const tickWrite = (
  worldId: string,
  from: number,
  to = from + 1,
  fence = 'fence-one',
): JournalWrite => ({
  worldId,
  fence,
  from,
  to,
  bytes: chunkBytes(to),
});

export const numbers = async (store: Store, id: string): Promise<number[]> =>
  (await store.listRevisions(id)).map((info) => info.revision);

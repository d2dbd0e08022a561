import { onTestFinished } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';

/** A store that is closed when the test ends. */
export async function openForTest(location, options = {}) {
  const store = await openStore(location, options);
  onTestFinished(() => store.close());
  return store;
}

export const playerRecord = (id) => ({
  id,
  name: `Zoë ${id}`,
  tokenHash: 'h',
  unlimited: false,
  createdAt: 1,
});
export const member = (playerId) => ({ playerId, name: playerId, character: `c-${playerId}` });

/** Bytes that no text encoding would let through. */
export const chunkBytes = (to) => Buffer.from([0, 255, 10, 0xc3, to % 256, (to >> 8) % 256]);

/** A revision that holds no game: a store does not look inside. */
export function revision(number, position, { kind = 'automatic', bytes = chunkBytes(number), ...more } = {}) {
  const versions = { gameVersion: 1, rulesVersion: 1 };
  const entry = {
    revision: number,
    kind,
    tick: position,
    savedAt: 1,
    bytes: bytes.length,
    summary: { list: [] },
  };
  return { info: { ...entry, ...versions, position, ...more }, bytes };
}

export function worldContents(id, playerIds = ['ann']) {
  const names = { id, game: 'island', name: 'Île "one"\n🦀', ownerId: playerIds[0], invite: 'invite' };
  return {
    record: { ...names, members: playerIds.map(member), createdAt: 1 },
    revisions: [revision(1, 0)],
    journal: { trimmedTo: 0, position: 0, chunks: [] },
  };
}

export const ownerOf = (processId, fence = `fence-${processId}`) => ({ processId, fence, roomId: 'room' });

/** Makes a world that the process `one` owns, with the fence `fence-one`. */
export async function ownedWorld(store, id) {
  await store.createWorld(worldContents(id));
  await store.acquire(id, ownerOf('one'));
}

export const tickWrite = (worldId, from, to = from + 1, fence = 'fence-one') => ({
  worldId,
  fence,
  from,
  to,
  bytes: chunkBytes(to),
});

// Worlds for the benchmarks that need them stored or played beforehand.
import { createGuest } from '../../dist/server/accounts/players.js';
import { createWorld, draftWorld } from '../../dist/server/accounts/worlds.js';
import { island } from '../../dist/server/games/island/index.js';
import { inLanes } from '../../dist/server/loadtest/lanes.js';
import { canonicalHash } from '../../dist/server/storage/canonical.js';
import { encodeChunk } from '../../dist/server/storage/journal.js';
import { runGame } from '../../dist/server/testing/index.js';
import { secondsToTicks } from '../../dist/shared/protocol/time.js';

/** The longest that a world goes without a snapshot. */
export const FULL_JOURNAL_TICKS = secondsToTicks(30);
const HASH_TICKS = secondsToTicks(5);

/** A world that bots have played for a while. */
export function played({ scenario, players, seed }, game = island) {
  const run = runGame(game, { scenario, seed });
  for (let place = 1; place <= players; place++) run.addBot(`p${place}`);
  run.run(FULL_JOURNAL_TICKS);
  return run;
}

export async function newOwner(store) {
  const { playerId, token } = await createGuest(store, 'Owner', true);
  return { id: playerId, name: 'Owner', unlimited: true, token };
}

export async function storeCopies(store, state, owner, count) {
  const draft = await draftWorld(island, state, 'Island');
  const ids = [];
  await inLanes(Array.from({ length: count }), async () => {
    ids.push((await createWorld(store, draft, owner)).record.id);
  });
  return ids;
}

/** Worlds as a crash at the worst moment leaves them: a snapshot, and then a full journal with its hashes. */
export async function storeCrashed(store, run, owner, count) {
  const ids = await storeCopies(store, run.state, owner, count);
  const holder = { processId: 'bench', fence: 'bench' };
  await Promise.all(ids.map((id) => store.acquire(id, holder)));
  for (let to = 1; to <= FULL_JOURNAL_TICKS; to++) {
    const { commands } = run.step();
    const entry = to % HASH_TICKS === 0 ? [to, commands, canonicalHash(run.world)] : [to, commands];
    const bytes = commands.length > 0 || entry.length > 2 ? encodeChunk([entry]) : undefined;
    const verdicts = await store.commit(
      ids.map((worldId) => ({ worldId, fence: holder.fence, from: to - 1, to, bytes })),
    );
    if (verdicts.some((verdict) => verdict !== 'stored'))
      throw new Error(`The journal was refused: ${verdicts}`);
  }
  await Promise.all(ids.map((id) => store.release(id, holder.fence)));
  return ids;
}

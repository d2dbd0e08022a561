import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize } from 'node:v8';
import { expect } from 'vitest';
import { Refused } from '../../server/define-game/define-game.ts';
import { Simulation } from '../../server/define-game/simulation.ts';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { canonicalHash } from '../../server/storage/canonical.ts';
import { asJournalled, readSpan } from '../../server/storage/journal.ts';

export const WITNESSED_SERVER = fileURLToPath(new URL('./witnessed-server.mjs', import.meta.url));

/** A store's journals with nothing pruned: what is there now, and what the server copied into `folder` earlier. */
const unpruned = (store, folder) => ({
  async readJournal(id, after) {
    // The store is read first, so that whatever it has lost by then is already in the folder.
    const journal = await store.readJournal(id, after);
    const copies = readdirSync(folder)
      .filter((name) => name.startsWith(id) && name.endsWith('.chunks'))
      .flatMap((name) => deserialize(readFileSync(join(folder, name))));
    const pruned = new Map(copies.map((chunk) => [chunk.to, chunk]));
    const chunks = [...pruned.values()].filter(({ to }) => to > after && to <= journal.trimmedTo);
    return { ...journal, trimmedTo: 0, chunks: [...chunks, ...journal.chunks] };
  },
});

/**
 * Follows a world's journal from its first revision in one simulation that is never saved or loaded, and so
 * knows what the world must be, and which commands it took, however often its server died.
 */
export async function witness(store, game, worldId, folder) {
  const { state } = await openSnapshot(game, await store.readRevision(worldId, 1));
  const simulation = new Simulation(game, state);
  let position = 0;
  let taken = [];
  let hashesChecked = 0;

  return {
    world: state.world,
    hashesChecked: () => hashesChecked,
    async catchUp() {
      const span = await readSpan(unpruned(store, folder), worldId, position);
      const entries = new Map(span.entries.map((entry) => [entry[0], entry]));
      while (position < span.to) {
        const [, commands = [], hash] = entries.get(++position) ?? [];
        const answers = simulation.runFrame(asJournalled(commands));
        for (const [index, [character, type, input]] of commands.entries()) {
          const outcome = answers[index] instanceof Refused ? answers[index].code : 'done';
          if (!type.startsWith('@')) taken.push({ character, type, input, outcome });
        }
        if (!hash) continue;
        expect(canonicalHash(state.world), `the server's hash at tick ${state.world.tick}`).toBe(hash);
        hashesChecked++;
      }
      simulation.takeEvents();
    },
    /** The players' commands that the journal has gained since the last call. */
    takeCommands() {
      const commands = taken;
      taken = [];
      return commands;
    },
  };
}

import { expect } from 'vitest';
import { Refused } from '../../server/define-game/define-game.ts';
import { Simulation } from '../../server/define-game/simulation.ts';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { canonicalHash } from '../../server/storage/canonical.ts';
import { asJournalled, readSpan } from '../../server/storage/journal.ts';

/**
 * Follows a world's journal from its first revision in one simulation that is never saved or loaded, and so
 * knows what the world must be, and which commands it took, however often its server died.
 */
export async function witness(store, game, worldId) {
  const { state } = await openSnapshot(game, await store.readRevision(worldId, 1));
  const simulation = new Simulation(game, state);
  let position = 0;
  let taken = [];
  let hashesChecked = 0;

  return {
    world: state.world,
    hashesChecked: () => hashesChecked,
    async catchUp() {
      const span = await readSpan(store, worldId, position);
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
      simulation.events.length = 0;
    },
    /** The players' commands that the journal has gained since the last call. */
    takeCommands() {
      const commands = taken;
      taken = [];
      return commands;
    },
  };
}

// Plays a world far faster than life, and stores it as a room would: a chunk for each frame, and a save every 30 s.

import { loadWorld } from '../../dist/server/define-game/load-world.js';
import { hostCommand } from '../../dist/server/define-game/simulation.js';
import { capture, draftOf } from '../../dist/server/define-game/snapshot.js';
import { canonicalHash } from '../../dist/server/storage/canonical.js';
import { HistoryWriter } from '../../dist/server/storage/history.js';
import { newId } from '../../dist/server/storage/ids.js';
import { asJournalled, encodeChunk } from '../../dist/server/storage/journal.js';

export async function takeWorld(store, game, id, { isNearlyFull = async () => false } = {}) {
  const owner = { processId: newId(), fence: newId() };
  await store.heartbeat({ id: owner.processId });
  await store.acquire(id, owner, { force: true });
  const stored = await store.getWorld(id);
  const { simulation } = await loadWorld(store, game, stored);
  const { state, outside } = simulation;
  outside.accounts = new Map(stored.record.members.map(({ character, playerId }) => [character, playerId]));
  const history = new HistoryWriter(store, id, owner.fence, stored.head, isNearlyFull);
  const perSecond = Math.max(1, game.tickRate);
  let { position } = stored;
  const writes = [];

  const flush = () => store.commit(writes.splice(0));
  async function save(facts = { kind: 'automatic' }) {
    await flush();
    const accounts = outside.accountsOf(state.characters);
    return history.add(() => draftOf(game, capture(game, state), { ...facts, position, accounts }));
  }
  /** `commandsAt` is asked before each frame. */
  async function play(frames, commandsAt = () => []) {
    for (let frame = 0; frame < frames; frame++) {
      const given = asJournalled(commandsAt(frame));
      simulation.runFrame(given);
      simulation.takeEvents();
      const commands = [...outside.facts, ...given];
      const hash = ++position % (5 * perSecond) === 0 ? [canonicalHash(state.world)] : [];
      const bytes =
        commands.length + hash.length > 0 ? encodeChunk([[position, commands, ...hash]]) : undefined;
      const last = writes.at(-1);
      if (last && !last.bytes) Object.assign(last, { to: position, bytes });
      else writes.push({ worldId: id, fence: owner.fence, from: position - 1, to: position, bytes });
      if (simulation.checkpoint !== undefined)
        await save({ kind: 'checkpoint', name: simulation.checkpoint });
      else if (position - history.base.position >= 30 * perSecond) await save();
    }
  }
  return {
    simulation,
    play,
    save,
    get position() {
      return position;
    },
    join: (character, name = character) => play(1, () => [hostCommand.join(character, name)]),
    async release() {
      await flush();
      await store.release(id, owner.fence);
    },
  };
}

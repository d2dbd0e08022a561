// Records each game's world schema and some saves, which test/unit/old-saves.test.ts then keeps opening.
// With --restart it first forgets all that was recorded, which is only right while no player has such a save.
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { Game } from '../server/define-game/game-api.ts';
import { games } from '../server/games/index.ts';
import { recordSaves, runGame } from '../server/testing/index.ts';
import { messageOf } from '../shared/protocol/errors.ts';

const FOLDER = 'test/fixtures/saves';
const LONGEST_RUN_TICKS = 20_000;

/** Moments at which a world holds the most, in the order in which bots reach them. */
const moments = {
  island: {
    night: ({ structures, enemies, shots, wave }) =>
      structures.length > 0 && enemies.length > 2 && shots.length > 0 && wave.left > 0,
  },
  arcade: {
    level: ({ powerUps, enemies }) => powerUps.length > 0 && enemies.length > 0,
    shop: ({ phase }) => phase === 'shop',
  },
};

async function play(game: Game): Promise<Record<string, Uint8Array>> {
  const run = runGame(game);
  const saves = { new: await run.save() };
  run.addBot('p1');
  run.addBot('p2');
  for (const [name, hasCome] of Object.entries(moments[game.id])) {
    do run.step();
    while (!hasCome(run.world) && run.world.tick < LONGEST_RUN_TICKS);
    if (!hasCome(run.world)) throw new Error(`The bots of ${game.id} never reach the moment "${name}"`);
    saves[name] = await run.save();
  }
  return saves;
}

const { restart } = parseArgs({ options: { restart: { type: 'boolean' } } }).values;
try {
  for (const game of games) {
    const saves = await play(game);
    if (restart) rmSync(`${FOLDER}/${game.id}`, { recursive: true, force: true });
    for (const path of recordSaves(game, `${FOLDER}/${game.id}`, saves)) console.log(path);
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}

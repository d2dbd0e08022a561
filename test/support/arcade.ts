import { readFileSync } from 'node:fs';
import { arcade } from '../../server/games/arcade/index.ts';
import { newObject } from '../../server/games/arcade/world.ts';
import { runGame } from '../../server/testing/index.ts';
import { runUntil } from './run-until.ts';

export const datFixture = (name) => readFileSync(new URL(`../fixtures/dat/${name}`, import.meta.url));

/** Level 1 with this many ships, emptied of objects, and with no enemy due for the 11 s that are left. */
export function emptyLevel(ships = 1, options = {}) {
  const run = runGame(arcade, { options });
  for (let seat = 1; seat <= ships; seat++) run.join(`p${seat}`);
  runUntil(run, ({ phase }) => phase === 'playing');
  Object.assign(run.world, { enemies: [], obstacles: [], ticksLeft: 220 });
  const put = (list, kind, fields) => {
    const object = { ...newObject(run.world, kind, fields), ...fields };
    run.world[list].push(object);
    return object;
  };
  return { run, put, world: run.world, ship: run.world.players[0] };
}

/** A shop after level 1 that outlasts any test, for a pilot with this many coins. */
export function openShop(coins, ships = 1) {
  const level = emptyLevel(ships);
  level.run.run(220);
  level.world.ticksLeft = 6000;
  level.ship.coins = coins;
  return level;
}

import { readFileSync } from 'node:fs';
import { arcade } from '../../server/games/arcade/index.ts';
import { newObject } from '../../server/games/arcade/world.ts';
import { runGame } from '../../server/testing/index.ts';

export const datFixture = (name) => readFileSync(new URL(`../fixtures/dat/${name}`, import.meta.url));

export function runUntil(run, isDone) {
  const events = [];
  for (let ticks = 0; !isDone(run.world); ticks++) {
    if (ticks > 20_000) throw new Error(`Still waiting at tick ${run.world.tick}, in ${run.world.phase}`);
    events.push(...run.step().events);
  }
  return events;
}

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

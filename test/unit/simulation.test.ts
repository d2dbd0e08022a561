import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineGame, mirror } from '../../server/define-game/game-api.ts';
import { hostCommand, pausingCharacters, Simulation } from '../../server/define-game/simulation.ts';
import { capture, createState, reopen } from '../../server/define-game/snapshot.ts';

const World = z.strictObject({ tick: z.int(), box: z.strictObject({ n: z.int() }) });
const game = defineGame({
  id: 'box',
  world: World,
  ...mirror(World),
  create: () => ({ tick: 0, box: { n: 0 } }),
  join() {},
});

const start = (changes = {}) => new Simulation(game, { ...createState(game, { seed: 1 }), ...changes });
const reloaded = ({ state }) => new Simulation(game, reopen(game, capture(game, state)));

test("a version 1 journal's pause belongs to nobody, and leaves a version 1 state", () => {
  const simulation = start();
  simulation.runFrame([['p1', '@pause', true]]);
  expect(simulation.state).toStrictEqual(start({ paused: true }).state);
  simulation.runFrame([['p2', '@pause', false]]);
  expect(simulation.state).toStrictEqual(start().state);
});

test("nobody's pause outlasts a character's own, through a save", () => {
  const first = start({ paused: true });
  first.runFrame([hostCommand.ownPause('p1', true)]);
  const second = reloaded(first);
  expect(pausingCharacters(second.state)).toEqual(['p1']);
  second.runFrame([hostCommand.ownPause('p1', false)]);
  expect(second.state).toStrictEqual(start({ paused: true }).state);
});

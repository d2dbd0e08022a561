import { schema, t } from '@colyseus/schema';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { compactWorld } from '../../dist/server/define-game/compact-world.js';
import { estimateSize } from '../../dist/server/define-game/world-size.js';
import { defineGame, mirror } from '../../dist/server/index.js';
import { useServer } from '../support/in-process.ts';
import { guest } from '../support/serve.ts';

const Boat = z.object({ id: z.string(), x: z.number() });
const World = z.object({ tick: z.int(), boats: z.array(Boat), flagship: Boat.optional() });
const create = () => ({ tick: 0, boats: ['a', 'b'].map((id) => ({ id, x: 0 })) });
const stepped = new Set();
const rules = {
  id: 'boats',
  world: World,
  create,
  join() {},
  commands: {},
  handlers: {},
  step(world) {
    stepped.add(world);
    for (const boat of world.boats) boat.x++;
  },
};
const game = defineGame({ ...rules, ...mirror(World) });
const here = useServer({ games: [game], gameModules: undefined });

function compacted(world, ofGame = game) {
  const state = { world };
  compactWorld(ofGame, state, estimateSize(world));
  return state.world;
}

test("a world in play is replaced by its copy, and its players' objects go on as before", async () => {
  const ada = await guest(here.url, 'Ada');
  const session = await ada.join((await ada.createWorld({ game: 'boats' })).id);
  onTestFinished(() => session.leave());
  const boat = session.view.boats.get('a');
  stepped.clear();
  await expect.poll(() => session.view.tick).toBeGreaterThan(105);
  expect(stepped.size).toBeGreaterThan(1);
  expect(session.view.boats.get('a')).toBe(boat);
  expect(boat.x).toBe(session.view.tick);
});

test('the copy is equal, and shares no object with the world', () => {
  const world = create();
  const copy = compacted(world);
  expect(copy).toEqual(world);
  expect(copy.boats[0]).not.toBe(world.boats[0]);
});

test.each([
  ['one object in two places', (world) => Object.assign(world, { flagship: world.boats[0] })],
  ['a field that its schema would drop', (world) => Object.assign(world.boats[0], { speed: 1 })],
  ['a value that its schema refuses', (world) => Object.assign(world.boats[0], { x: 'far' })],
  ['an object of a class', (world) => world.boats.push(Object.assign(new (class {})(), { id: 'c', x: 0 }))],
])('a world with %s is left as it is', (_, change) => {
  const world = create();
  change(world);
  expect(compacted(world)).toBe(world);
});

test.each([
  ['a cache', { ...mirror(World), cache: (world) => [...world.boats] }],
  ['a view of its own', { view: schema({ tick: t.uint32() }, 'Boats'), project() {} }],
])('a game with %s keeps its objects', (_, more) => {
  const world = create();
  expect(compacted(world, defineGame({ ...rules, ...more }))).toBe(world);
});

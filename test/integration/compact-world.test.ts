import { schema, t } from '@colyseus/schema';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { WorldCompactor } from '../../dist/server/define-game/compact-world.js';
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
    stepped.add(world.boats);
    for (const boat of world.boats) boat.x++;
  },
};
const game = defineGame({ ...rules, ...mirror(World) });
const here = useServer({ games: [game], gameModules: undefined });

/** Returns a function that compacts the world, and says whether that replaced its boats. */
function compactorOf(world, ofGame = game) {
  const compactor = new WorldCompactor(ofGame, world);
  return () => {
    const { boats } = world;
    compactor.compact(estimateSize(world));
    return world.boats !== boats;
  };
}

test("a list in play is replaced by its copy, and its players' objects go on as before", async () => {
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

test('a list is replaced by an equal one, and again only once more than a tenth of it is new', () => {
  const world = { tick: 0, boats: Array.from({ length: 30 }, (_, x) => ({ id: `b${x}`, x })) };
  const before = structuredClone(world);
  const replacesBoats = compactorOf(world);
  expect(replacesBoats()).toBe(true);
  expect(world).toEqual(before);
  const replaced = [0, 1, 2, 3, 4].map((x) => {
    world.boats.shift();
    world.boats.push({ id: `new${x}`, x });
    return replacesBoats();
  });
  expect(replaced).toEqual([false, false, false, true, false]);
});

test.each([
  ['one object in two places', (world) => Object.assign(world, { flagship: world.boats[0] })],
  ['a field that its schema would drop', (world) => Object.assign(world.boats[0], { speed: 1 })],
  ['a value that its schema refuses', (world) => Object.assign(world.boats[0], { x: 'far' })],
  ['an object of a class', (world) => world.boats.push(Object.assign(new (class {})(), { id: 'c', x: 0 }))],
])('a world with %s is left as it is', (_, change) => {
  const world = create();
  change(world);
  expect(compactorOf(world)()).toBe(false);
});

test.each([
  ['a cache', { ...mirror(World), cache: (world) => [...world.boats] }],
  ['a view of its own', { view: schema({ tick: t.uint32() }, 'Boats'), project() {} }],
])('a game with %s keeps its objects', (_, more) => {
  expect(compactorOf(create(), defineGame({ ...rules, ...more }))()).toBe(false);
});

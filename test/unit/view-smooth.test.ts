import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { mirror } from '../../server/define-game/game-api.ts';
import { random, randomInt } from '../../shared/math/random.ts';
import { Motion } from '../../shared/net/motion.ts';
import { viewRoom } from '../support/view-room.ts';

const place = { id: z.int(), x: z.number(), y: z.number() };
const Thing = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('boat'), ...place }),
  z.object({ kind: z.literal('gull'), ...place, height: z.int() }),
]);
const Sea = z.object({ tick: z.int(), things: z.array(Thing) });
const smooth = { x: 0.05, y: 0.05, 'things.y': 0.01 };
const boat = (id, x = 0, y = 0) => ({ kind: 'boat', id, x, y });

/** A client as a session is: it moves its view on after each patch. */
function follow(room, clock = { nowMs: 0 }, character = undefined) {
  const client = room.join(character);
  client.motion = new Motion(client.view);
  client.onPatch = () => client.motion.update(clock.nowMs);
  client.onPatch();
  return client;
}

const fast = mirror(Sea, { smooth });

test.each([
  ['in the view', fast, (view) => view.things],
  [
    'in mine',
    { ...mirror(Sea.pick({ tick: true })), mine: { schema: Sea, smooth, of: (world) => world } },
    (view) => view.mine.things,
  ],
  [
    "through a game's own project",
    { view: fast.view, project: (world, view) => fast.project(world, view) },
    (view) => view.things,
  ],
])(
  'however things move, smooth fields %s stay within their error at every patch',
  (_where, game, thingsOf) => {
    const property = fc.property(fc.noShrink(fc.integer()), (rng) => {
      const dice = { rng };
      const world = { tick: 5, things: [boat(0), boat(1, 1e9, -1e9)] };
      const speeds = new Map();
      const room = viewRoom(game, world);
      const clients = [follow(room, undefined, 'ann')];
      for (let patch = 0; patch < 60; patch++) {
        // A paused world gets patches with no tick, and a slow store several ticks in one.
        world.tick += [0, 1, 1, 1, 1, 3][randomInt(dice, 0, 5)];
        if (random(dice) < 0.1) world.things.splice(randomInt(dice, 0, 2), 1, boat(2 + patch, random(dice)));
        for (const thing of world.things) {
          if (random(dice) < 0.2) speeds.set(thing, [0, 1, -1, 0.001, random(dice)][randomInt(dice, 0, 4)]);
          thing.x += random(dice) < 0.03 ? 500 : (speeds.get(thing) ?? 0);
          if (thing.id % 2) thing.y += Math.sin(patch / 5) / 10;
        }
        room.show();
        if (patch === 30) clients.push(follow(room, undefined, 'bob'));
        for (const { view } of clients) {
          for (const { id, x, y } of world.things) {
            const seen = thingsOf(view).get(String(id));
            expect(Math.abs(seen.x - x)).toBeLessThanOrEqual(0.05);
            expect(Math.abs(seen.y - y)).toBeLessThanOrEqual(0.01);
          }
        }
      }
    });
    fc.assert(property, { seed: 14, numRuns: 40 });
  },
);

test("a steady walk costs no bytes, and a stock client follows it by the manual's formula", () => {
  const world = { tick: 0, things: Array.from({ length: 200 }, (_, id) => boat(id, id)) };
  const room = viewRoom(fast, world);
  const { view, messages } = room.join();
  while (world.tick++ < 100) {
    for (const thing of world.things) thing.x += 0.04;
    room.show();
  }
  expect(Math.max(...messages.slice(3).map(({ length }) => length))).toBeLessThan(6);
  const { x, x_perTick, smooth_tick } = view.things.get('7');
  expect(x + x_perTick * (view.tick - smooth_tick)).toBeCloseTo(11, 4);
});

test('a page that draws 60 times a second, from patches that come unevenly, sees an even walk and a clean stop', () => {
  const dice = { rng: 1 };
  const clock = { nowMs: 0 };
  const world = { tick: 1000, things: [boat(0)] };
  const room = viewRoom(fast, world);
  const { view, motion } = follow(room, clock);
  const drawn = [];
  let dueMs = 50;
  for (; clock.nowMs < 6000; clock.nowMs += 1000 / 60) {
    if (clock.nowMs >= dueMs) {
      if (++world.tick <= 1100) world.things[0].x += 0.3;
      room.show();
      dueMs = (world.tick - 999) * 50 + 20 * random(dice);
    }
    drawn.push(motion.at(view.things.get('0'), clock.nowMs).x);
  }
  const steps = drawn.slice(1).map((x, frame) => x - drawn[frame]);
  for (const step of steps.slice(60, 290)) expect(step).toBeCloseTo(0.1, 1.7);
  expect(Math.min(...steps)).toBeGreaterThan(-1e-4);
  expect(drawn.at(-1)).toBeCloseTo(30, 4);
  expect(motion.at(view.things.get('0'), clock.nowMs)).toMatchObject({ kind: 'boat', id: 0 });
});

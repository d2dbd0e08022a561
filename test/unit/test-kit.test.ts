import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defineGame, mirror, random } from '../../server/index.ts';
import { checkResume, runGame } from '../../server/testing/index.ts';

const Spot = z.strictObject({ x: z.number() });
const World = z.strictObject({ tick: z.int(), rng: z.int(), total: z.number(), walls: z.array(Spot) });

function start(rules) {
  const run = runGame(
    defineGame({
      id: 'planted',
      world: World,
      ...mirror(World),
      create: ({ seed }) => ({ tick: 0, rng: seed, total: 0, walls: [{ x: 0 }] }),
      join() {},
      ...rules,
    }),
  );
  run.join('p1');
  return run;
}

const check = (rules) => checkResume(start(rules), { ticks: 30 });

/** A step that does this on tick 7 alone. */
const once = (bug) => ({ step: (world, context) => void (world.tick === 7 && bug(world, context)) });

test('a sound game passes, though it logs and has a cache', () => {
  const log = pino({}, { write() {} });
  const step = (world, { cache }) => {
    if (world.tick === 3) log.info(new Date(0));
    cache.walls = world.walls.push({ x: random(world) });
    world.total += cache.walls;
  };
  expect(check({ cache: ({ walls }) => ({ walls: walls.length }), step })).toBe(30);
});

test('rules that count the tick themselves are told not to', () => {
  expect(() => check(once((world) => world.tick++))).toThrow('At tick 7 the rules add to world.tick');
});

test('a rule that returns a new world is told to change the one it has', () => {
  const raise = (world) => ({ ...world, total: world.total + 1 });
  expect(() => check({ step: raise })).toThrow('At tick 1, step returns a new world');
  expect(() => check({ join: raise })).toThrow('At tick 0, join returns a new world');
  const run = start({ leave: raise });
  run.leave('p1');
  expect(() => run.step()).toThrow('leave returns a new world');
});

test.each([
  ['a number', (world) => world.total++],
  ['null', (world) => ++world.total && null],
  ['a part of the world', (world) => ++world.total && world.walls],
  ['something else with a tick', (world) => ({ tick: world.tick, total: ++world.total })],
  ['the world', (world) => Object.assign(world, { total: world.total + 1 })],
  ['a copy of the world as it left it', (world) => ++world.total && structuredClone(world)],
])('a step may return %s', (_, step) => {
  const run = start({ step });
  run.run(3);
  expect(run.world.total).toBe(3);
});

test('a handler that fails for a character who never joined is traced to that', () => {
  const wave = (_world, _input, { character }) => ({ p1: 'Ann' })[character].toUpperCase();
  const run = start({ commands: { wave: z.undefined() }, handlers: { wave } });
  expect(run.request('p1', 'wave')).toBe('ANN');
  expect(() => run.request('p2', 'wave')).toThrow("Call join('p2') first");
});

describe('the kit names the tick and the cause of', () => {
  test.each([
    ['Math.random()', () => Math.random(), 'random(world)'],
    ['Date.now()', () => Date.now(), 'world.tick'],
    ['new Date()', () => new Date().getFullYear(), 'world.tick'],
    ['performance.now()', () => performance.now(), 'world.tick'],
  ])('%s, even where two runs would agree', (call, read, remedy) => {
    const before = [Math.random, Date, Date.now, performance.now];
    const planted = () => check(once((world) => (world.total = Math.min(read(), 0))));
    for (const part of [`At tick 7 the rules call ${call}`, remedy, 'test-kit.test.ts'])
      expect(planted).toThrow(part);
    expect([Math.random, Date, Date.now, performance.now]).toEqual(before);
  });

  test('Math.random() in create', () => {
    const create = () => ({ tick: 0, rng: Math.floor(Math.random() * 9), total: 0, walls: [] });
    expect(() => check({ create })).toThrow('At tick 0 the rules call Math.random()');
  });

  test('module state', () => {
    let nextId = 0;
    const counted = () => check({ cache: () => ({}), ...once((world) => world.walls.push({ x: nextId++ })) });
    expect(counted).toThrow(/At tick 7, world\.walls\[1\]\.x is 0 .* but 1 .* variable outside the world/);
    let paid = false;
    const flagged = once((world) => {
      if (!paid) world.total = 100;
      paid = true;
    });
    expect(() => check(flagged)).toThrow(/At tick 7, world\.total is 100 .* variable outside the world/);
  });

  test('a stale cache', () => {
    const step = (world, { cache }) => {
      world.total += cache.walls;
      if (world.tick === 7) world.walls.push({ x: 1 });
      if (world.tick % 10 === 0) cache.walls = world.walls.length;
    };
    expect(() => check({ cache: ({ walls }) => ({ walls: walls.length }), step })).toThrow(
      /At tick 8, world\.total .* loaded at tick 7\. The cache is probably stale/,
    );
  });

  test('an undeclared field, in a strict schema or not', () => {
    const bug = once((world) => Object.assign(world.walls[0], { cracked: true }));
    expect(() => check(bug)).toThrow(
      /At tick 7 .*world\.walls\[0\].*"cracked"\. Declare it in the world schema/,
    );
    const lax = World.extend({ walls: z.array(z.object({ x: z.number() })) });
    expect(() => check({ ...bug, world: lax })).toThrow(
      /At tick 7 .*world\.walls\[0\]\.cracked .*Declare it/,
    );
  });

  test.each([
    [(world) => (world.total = 0 / 0), 'world.total is NaN'],
    [(world) => (world.seen = new Set()), 'world.seen is a Set'],
    [(world) => (world.walls[0].onHit = () => {}), 'world.walls[0].onHit is a function'],
    [
      (world) =>
        world.walls.push(
          new (class Wall {
            x = 1;
          })(),
        ),
      'world.walls[1] is a Wall',
    ],
    [(world) => world.walls.push(world.walls[0]), 'world.walls[1] is the same object as world.walls[0]'],
  ])('a value that cannot be saved (%#)', (bug, message) => {
    expect(() => check(once(bug))).toThrow(message);
  });

  test('an event that is not as declared', () => {
    const rules = {
      events: z.strictObject({ won: z.string() }),
      ...once((_world, { emit }) => emit({ won: 1 })),
    };
    expect(() => check(rules)).toThrow('event.won');
  });
});

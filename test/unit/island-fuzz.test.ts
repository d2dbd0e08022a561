import { describe, expect, test } from 'vitest';
import { isPaused } from '../../server/define-game/seating.ts';
import { capture, openState, reopen } from '../../server/define-game/snapshot.ts';
import { createWorld } from '../../server/games/island/create.ts';
import { newEnemy, newObstacle, newPlayer, newStructure } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { firstDifference } from '../../server/storage/canonical.ts';
import { runGame } from '../../server/testing/index.ts';
import {
  enemyKinds,
  itemKinds,
  structureKinds,
  wareKinds,
  weaponKinds,
} from '../../shared/island/content.ts';
import { islandLimits } from '../../shared/island/limits.ts';
import { TOP_SPEED } from '../../shared/island/movement.ts';
import { isLand, tileAt } from '../../shared/island/terrain.ts';
import { pick, random, randomInt } from '../../shared/math/random.ts';
import { at, broadcast, freshView, stage } from '../support/island.ts';

function inputs(dice, world) {
  const between = (min, max) => randomInt(dice, min, max);
  const tile = () => (random(dice) < 0.1 ? between(0, 14_399) : at(between(-9, 9), between(-9, 9)));
  const built = () => ({
    tile: world.structures.length > 0 && random(dice) < 0.8 ? pick(dice, world.structures).tile : tile(),
  });
  const timing = () =>
    pick(dice, [{}, { seq: between(1, 255), after: pick(dice, [between(0, 60), 2 ** 31 - 1]) }]);
  return {
    move: () => ({ dx: between(-1, 1), dy: between(-1, 1), ...timing() }),
    face: () => ({ facing: between(0, 31) }),
    act: () => ({ held: random(dice) < 0.7, facing: between(0, 31) }),
    build: () => ({ kind: pick(dice, structureKinds), tile: tile(), rotation: between(0, 3) }),
    upgrade: built,
    repair: built,
    sell: () => (random(dice) < 0.3 ? built() : { tile: tile() }),
    rotate: built,
    upgradeCrystal: () => undefined,
    buy: () => ({ ware: pick(dice, wareKinds) }),
    equip: () => ({ weapon: pick(dice, weaponKinds) }),
    use: () => ({ item: pick(dice, itemKinds) }),
    colour: () => ({ colour: between(0, 7) }),
    ping: () => ({ tile: tile() }),
    chat: () => ({ text: '__proto__ 🦀' }),
    callNight: () => null,
    takeBackCall: () => null,
    voteOut: () => ({ character: pick(dice, [...characters, 'p9', '']), vote: random(dice) < 0.3 }),
    goEndless: () => ({}),
  };
}

const characters = ['p1', 'p2', 'p3'];

/** Most seeds are among friends. One is an island with no owner, and one an owner's with visitors. */
const roleOf = (seed, character) =>
  ({ 5: 'stranger', 6: character === 'p1' ? 'friend' : 'visitor' })[seed] ?? 'friend';

function expectNoChange(world, [character, type, input], paused, refusal) {
  const tried = structuredClone(world);
  const context = { cache: island.cache(tried), paused, character, emit: expect.fail };
  expect(island.handlers[type](tried, input, context)).toEqual(refusal);
  expect(firstDifference(world, tried)).toBeUndefined();
}

function expectLawfulWalks(before, world, sentHome) {
  before.forEach((was) => {
    // One who has been voted out is gone.
    const { x, y, health } = world.players.find(({ id }) => id === was.id) ?? was;
    const moved = sentHome || (was.health === 0 && health > 0) ? 0 : Math.hypot(x - was.x, y - was.y);
    expect([moved <= TOP_SPEED * 1.01, isLand(world.size, tileAt(x, y))]).toEqual([true, true]);
  });
}

/** Returns the commands that were carried out at least once. */
function fuzz(seed) {
  const dice = { rng: seed };
  const world = createWorld({
    seed,
    options: { days: 1, dawnMs: 2000, dayMs: 9000, duskMs: 4000, nightMs: 15_000 },
  });
  world.players = characters.map((id) => ({
    ...newPlayer(id, id),
    gold: seed * seed * 500,
    wood: seed * 2000,
    stone: seed * 2000,
  }));
  if (seed === 1) world.outcome = 'won';
  // Or whether anything is ever repaired would hang on where the enemies happen to go.
  world.structures.push(...[-1, 0, 1].map((dx) => ({ ...newStructure('wall', at(dx, -2)), health: 60 })));
  const run = runGame(island, { state: { world, characters: [], paused: false } });
  const make = inputs(dice, world);
  const room = broadcast(run);
  const client = room.join();
  const done = new Set();
  for (let frame = 0; frame < 1200; frame++) {
    const character = pick(dice, characters);
    if (random(dice) < 0.01) run.leave(character);
    if (random(dice) < 0.05) run.join(character, character, character, roleOf(seed, character));
    if (random(dice) < 0.1) run.pause(random(dice) < 0.2);
    const type = pick(dice, [...Object.keys(island.commands), 'move', 'move', 'build']);
    const before = frame % 3 === 0 && structuredClone(world);
    const places = world.players.map(({ id, x, y, health }) => ({ id, x, y, health }));
    run.send(character, type, make[type]());
    const { commands, answers, events } = run.step();
    const refusal = answers.at(-1);
    try {
      if (!refusal) done.add(type);
      // The host itself refuses a player whose seat has been freed.
      else if (before && commands.length === 1 && refusal.code !== 'removed')
        expectNoChange(before, commands[0], isPaused(run.state), refusal);
      expectLawfulWalks(places, world, commands.length > 1 || events.some(({ change }) => change === 'sank'));
      if (frame % 3 !== 0) room.patch();
      if (frame % 12 === 1) expect(firstDifference(freshView(world), client.toJSON())).toBeUndefined();
      if (frame % 50 === 0) reopen(island, capture(island, run.state));
    } catch (cause) {
      throw new Error(`Seed ${seed}, frame ${frame}, after ${JSON.stringify(commands)}`, { cause });
    }
  }
  return [...done];
}

test('random commands keep the world valid, the view true and the speed limit, and refused ones change nothing', () => {
  expect(new Set([1, 2, 3, 4, 5, 6].flatMap(fuzz))).toEqual(new Set(Object.keys(island.commands)));
});

test.each([
  ['move', { dx: 2, dy: 0 }],
  ['move', { dx: 0.5, dy: 0 }],
  ['move', { dx: 1, dy: 0, x: 5 }],
  ['move', { dx: 1, dy: 0, seq: 1, after: -1 }],
  ['build', { kind: 'constructor', tile: 1 }],
  ['build', { kind: 'wall', tile: 14_400 }],
  ['build', { kind: 'wall', tile: Number.NaN }],
  ['build', { kind: 'wall', tile: 1, level: 3 }],
  ['buy', { ware: '__proto__' }],
  ['colour', { colour: 8 }],
  ['chat', { text: 'two\nlines' }],
])('%s does not take %j', (type, input) => {
  expect(island.commands[type].safeParse(input).success).toBe(false);
});

test.each([
  { days: 0 },
  { nightMs: 0 },
  { offsetMs: -1 },
  { dayMs: 1e12 },
  { difficulty: 'insane' },
  { cheat: true },
])('a new world does not take %j', (options) =>
  expect(() => runGame(island, { options })).toThrow('options'),
);

describe('a world from outside', () => {
  test.each([
    ['two things stand on one tile', (world) => world.obstacles.push(newObstacle('tree', at(0, 0)))],
    ['above its top level', (world) => world.structures.push(newStructure('trap1', 5, { level: 2 }))],
    ['the crystal has more health', (world) => Object.assign(world.crystal, { health: 1001 })],
    ['none of the 8 directions', (world) => world.enemies.push({ ...newEnemy(world, 'eel', 0), to: 122 })],
    ['world.players[0].id', (world) => Object.assign(world.players[0], { id: 'p9' })],
    ['do not own', (world) => Object.assign(world.players[0], { weapon: 'bow' })],
    ['world.clock.nightMs', (world) => Object.assign(world.clock, { nightMs: 0 })],
    ['world.wave.left', (world) => Object.assign(world.wave, { left: 1e9 })],
    [
      'world.enemies',
      (world) =>
        Object.assign(world, { enemies: Array(islandLimits.enemies + 1).fill(newEnemy(world, 'eel', 0)) }),
    ],
  ])('is refused with "%s"', (message, spoil) => {
    const { run, world } = stage();
    spoil(world);
    expect(() => openState(island, 1, run.state)).toThrow(message);
  });

  test.each([
    [
      'the last id',
      (world) => {
        world.enemies.push(newEnemy(world, 'crab', 0));
        world.nextId = islandLimits.amount;
        Object.assign(world.wave, { size: 5, left: 5 });
      },
    ],
    [
      'the longest walk, off the edge of the map',
      (_, player) => {
        Object.assign(player, { x: -0.5, y: -0.5 });
        Object.assign(player.walk, { dx: -1, dy: -1, steps: islandLimits.amount });
      },
    ],
    [
      'the earliest clock, held still',
      (world) => {
        world.outcome = 'won';
        world.clock.offsetMs = -islandLimits.amount * 50;
      },
    ],
  ])('still saves after playing on from %s', (_, arrange) => {
    const { run } = stage(arrange);
    run.run(30);
    expect(reopen(island, capture(island, run.state)).world.tick).toBe(31);
  });

  test('plays on and saves with every list and purse full', () => {
    const { run, world } = stage((world, player) => {
      Object.assign(world, {
        size: 3,
        crystal: { level: 3, health: 1500 },
        days: 0,
        kills: islandLimits.amount,
      });
      world.clock.offsetMs = 5000 * 120_000 - 1000;
      Object.assign(player, {
        gold: islandLimits.amount,
        stone: islandLimits.amount,
        attack: islandLimits.amount,
        acting: 'held',
      });
      for (let index = 0; index < islandLimits.structures; index++) {
        world.structures.push(
          newStructure(structureKinds[index % 8], at((index % 50) - 25, 1 + Math.floor(index / 50))),
        );
      }
      for (let tile = 0; tile < islandLimits.obstacles; tile++)
        world.obstacles.push(newObstacle('rock', tile));
      while (world.enemies.length < islandLimits.enemies) {
        world.enemies.push(newEnemy(world, pick(world, enemyKinds), randomInt(world, 0, 14_399)));
      }
    });
    run.run(60);
    expect(reopen(island, capture(island, run.state)).world.tick).toBe(world.tick);
  });
});

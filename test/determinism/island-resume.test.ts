import { afterEach, describe, expect, test, vi } from 'vitest';
import { createWorld } from '../../server/games/island/create.ts';
import { newObstacle, newPlayer, newStructure } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { offsetsWithin } from '../../server/games/island/nearby.ts';
import { canonicalHash } from '../../server/storage/canonical.ts';
import { checkResume, runGame } from '../../server/testing/index.ts';
import { phaseAt } from '../../shared/island/clock.ts';
import {
  enemyKinds,
  itemKinds,
  obstacleKinds,
  structureKinds,
  wareKinds,
} from '../../shared/island/content.ts';
import { buildRefusal } from '../../shared/island/read-view.ts';
import { pick, randomInt } from '../../shared/math/random.ts';
import { at } from '../support/island.ts';

const DAY_TICKS = 2400;

function withBots(setup, count = 2) {
  const run = runGame(island, setup);
  for (let number = 1; number <= count; number++) run.addBot(`p${number}`);
  return run;
}

const isNearPhaseChange = ({ clock, tick }) => phaseAt(clock, tick - 2) !== phaseAt(clock, tick + 2);

afterEach(() => vi.useRealTimers());

describe('a copy loaded from a snapshot equals the unbroken run', () => {
  test.each([
    ['none', 0],
    ['one that is not a whole tick', 7013],
    ['one that crosses a day', 120_000 + 47_525],
  ])('to the end of a day and night, with a clock offset of %s', (_, offsetMs) => {
    const run = withBots({ seed: 3, options: { offsetMs, difficulty: 'easy' } });
    const copies = checkResume(run, {
      ticks: DAY_TICKS + 20,
      followTicks: Infinity,
      saveWhen: (world) => world.tick % 100 === 0 || isNearPhaseChange(world),
    });
    expect(copies).toBeGreaterThanOrEqual(24 + 4 * 3);
    expect(run.world).toMatchObject({ outcome: 'playing', kills: expect.toSatisfy((kills) => kills > 0) });
  });

  test('in a siege, with walls going up and coming down all the time', () => {
    const run = withBots({ scenario: 'siege' }, 4);
    const dice = { rng: 1 };
    checkResume(run, {
      ticks: 900,
      followTicks: 200,
      saveWhen: ({ tick }) => tick % 75 === 0,
      beforeTick: ({ tick }) => {
        const tile = at(randomInt(dice, -4, 4), randomInt(dice, -4, 4));
        const [type, input] = pick(dice, [
          ['build', { kind: 'wall', tile }],
          ['sell', { tile }],
          ['upgrade', { tile }],
        ]);
        if (tick > 0) run.send(pick(dice, ['p1', 'p2', 'p3', 'p4']), type, input);
      },
    });
    expect(run.world.players.reduce((sum, { built }) => sum + built, 0)).toBeGreaterThan(60);
  });

  test('over a whole campaign, in which every kind of thing is saved at some time', () => {
    const world = createWorld({ seed: 2, options: { difficulty: 'easy' } });
    world.players.push({ ...newPlayer('p3', 'Collector'), health: 5, gold: 6000, wood: 2000, stone: 2000 });
    world.obstacles.push(newObstacle('chalice', at(0, 2)), newObstacle('geyser', at(0, 3)));
    // Traps all round the coast, so that some are sprung.
    const taken = new Set(world.obstacles.map(({ tile }) => tile));
    const ring = offsetsWithin(10).slice(offsetsWithin(8.5).length);
    for (const tile of ring.map((offset) => at(0, 0) + offset)) {
      if (!taken.has(tile) && tile % 3 === 0) world.structures.push(newStructure('trap1', tile));
    }
    const run = withBots({ state: { world, characters: [], paused: false } });
    run.addBot('p3', collector());
    const seen = new Set();
    checkResume(run, {
      ticks: 6 * DAY_TICKS,
      followTicks: 100,
      until: ({ outcome }) => outcome !== 'playing',
      saveWhen: (world) => {
        const fresh = kindsIn(world).filter((kind) => !seen.has(kind));
        for (const kind of fresh) seen.add(kind);
        return fresh.length > 0 || world.tick % 100 === 0;
      },
    });
    expect(world.outcome).toBe('won');
    const everyKind = [
      ...structureKinds,
      ...obstacleKinds,
      ...enemyKinds,
      ...wareKinds,
      ...Object.keys(effects),
    ];
    expect(everyKind.filter((kind) => !seen.has(kind))).toEqual([]);
    checkResume(run, { ticks: 40, beforeTick: ({ tick }) => tick % 20 === 0 && run.send('p1', 'goEndless') });
    expect(world.outcome).toBe('playing');
  });
});

test('the wall clock changes nothing: a day ahead, a day behind, or stepped during play', () => {
  const hashes = [0, 1, -1, 'stepped'].map((days) => {
    const now = vi.getRealSystemTime();
    vi.useFakeTimers();
    const run = withBots({ options: { offsetMs: 80_000 } });
    checkResume(run, {
      ticks: 900,
      saveWhen: ({ tick }) => tick % 300 === 0,
      beforeTick: ({ tick }) =>
        vi.setSystemTime(now + 86_400_000 * (days === 'stepped' ? (tick % 3) - 1 : days)),
    });
    return canonicalHash(run.state);
  });
  expect(new Set(hashes).size).toBe(1);
});

const anyPlayer = (holds) => (world) => world.players.some((player) => holds(player, world.tick));
const effects = {
  invincible: anyPlayer((player, tick) => player.invincibleUntil > tick),
  resting: anyPlayer((player, tick) => player.restingUntil > tick),
  haste: anyPlayer((player) => player.hasteSteps > 0),
  respawning: anyPlayer((player) => player.health === 0),
  turnQueued: anyPlayer((player) => player.walk.turns.length > 0),
  enraged: ({ enemies }) => enemies.some(({ enraged }) => enraged),
  towerShot: ({ shots }) => shots.some(({ by }) => by === ''),
  arrow: ({ shots }) => shots.some(({ by }) => by !== ''),
  blow: ({ blows }) => blows.length > 0,
  sprungTrap: ({ structures }) =>
    structures.some(({ kind, firedTick }) => kind.startsWith('trap') && firedTick > 0),
  halfLandedWave: ({ wave }) => wave.left > 0 && wave.left < wave.size,
  grownIsland: ({ size }) => size > 1,
};

const kindsIn = (world) => [
  ...[...world.structures, ...world.obstacles, ...world.enemies].map(({ kind }) => kind),
  ...world.players.flatMap(({ weapons, armour, items }) => [
    ...weapons,
    ...armour,
    ...itemKinds.filter((item) => items[item] > 0),
  ]),
  ...Object.keys(effects).filter((effect) => effects[effect](world)),
];

/** Crosses the chalice, dies on the geyser, and then builds, buys and uses one of everything. */
function collector() {
  const orders = (view, me) => {
    const plots = Array.from({ length: 25 }, (_, cell) =>
      at((cell % 5) * 2 - 5, Math.floor(cell / 5) * 2 - 5),
    );
    const built = new Set([...view.structures.values()].map(({ kind }) => kind));
    const kind = structureKinds.find((kind) => !built.has(kind));
    const ware = wareKinds.find((ware) => !me.owned.has(ware));
    const tile = kind && plots.find((plot) => !buildRefusal(view, me, kind, plot));
    if (tile) return [['build', { kind, tile }]];
    if (view.size === 1) return [['upgradeCrystal']];
    return ware
      ? [['buy', { ware }]]
      : [
          ['equip', { weapon: 'bow' }],
          ['act', { held: view.enemies.size > 0 }],
        ];
  };
  return (view) => {
    const me = view.players.get('p3');
    if (view.tick === 5)
      return [
        ['move', { dx: 0, dy: 1, seq: 1, after: 0 }],
        ['move', { dx: 0, dy: 0, seq: 2, after: 17 }],
      ];
    const item = { 2: 'bed', 200: 'clock' }[view.tick];
    if (item)
      return [
        ['buy', { ware: item }],
        ['use', { item }],
      ];
    return me.deaths > 0 && view.tick % 10 === 0 ? orders(view, me) : [];
  };
}

import { expect, test } from 'vitest';
import { Balancer } from '../../server/core/balancer.ts';
import { moveAway } from '../../server/core/hand-over.ts';
import { Placement } from '../../server/core/placement.ts';
import { Workload } from '../../server/core/workload.ts';
import { random, randomInt } from '../../shared/math/random.ts';

const sum = (worlds) => worlds.reduce((total, { weight }) => total + weight, 0);

/** Balancers over lists of worlds. Each sees the others as they were at the start of its round, as with heartbeats. */
function simulate(weights) {
  const moved = [];
  let count = 0;
  const newWorld = (weight) => ({ id: `world-${count++}`, weight });
  const processes = weights.map((each, at) => ({ id: `process-${at}`, worlds: each.map(newWorld) }));
  const balancers = processes.map((own) => {
    let seen = [];
    return new Balancer({
      async refresh() {
        seen = processes
          .filter((other) => other !== own)
          .map(({ id, worlds }) => ({ id, weight: sum(worlds) }));
        return seen.map(({ id }) => ({ id, placement: { release: 'same' } }));
      },
      get equals() {
        return seen;
      },
      get movable() {
        return own.worlds;
      },
      get workload() {
        return { weight: sum(own.worlds), sample() {} };
      },
      async moveFromHere(id, { to, most }) {
        const [world, taker] = [
          own.worlds.find((each) => each.id === id),
          processes.find((each) => each.id === to),
        ];
        if (sum(taker.worlds) + world.weight > most + 1e-9) throw new Error('Declined');
        own.worlds = own.worlds.filter((each) => each !== world);
        taker.worlds.push(world);
        moved.push(id);
      },
    });
  });
  return {
    processes,
    moved,
    newWorld,
    weights: () => processes.map(({ worlds }) => sum(worlds)),
    async run(rounds) {
      for (let round = 0; round < rounds; round++) await Promise.all(balancers.map((each) => each.round()));
    },
  };
}

const alike = (count) => Array(count).fill(1);

test('100 worlds and none even out, a few at a time, after a short wait', async () => {
  const { run, moved, weights } = simulate([alike(100), []]);
  await run(4);
  expect(moved).toEqual([]);
  await run(1);
  expect(moved).toHaveLength(8);
  await run(200);
  expect(weights()).toEqual([52, 48]);
});

test('a heavy world stays, and its light neighbours leave', async () => {
  const { run, processes } = simulate([[40, ...alike(10)], alike(10)]);
  await run(30);
  expect(processes.map(({ worlds }) => worlds.length)).toEqual([1, 20]);
});

test('long after the last change of processes, only a heavy process gives worlds away', async () => {
  const { run, processes, moved, newWorld, weights } = simulate([[], []]);
  await run(130);
  processes[0].worlds.push(...alike(10).map(newWorld));
  await run(50);
  expect(moved).toEqual([]);
  processes[0].worlds.push(...alike(50).map(newWorld));
  await run(50);
  expect(weights()).toEqual([31, 29]);
});

test('any mix of processes ends within a fifth and stays so, though costs waver', async () => {
  const dice = { rng: 1 };
  for (let trial = 0; trial < 30; trial++) {
    const worldsOf = (count) => Array.from({ length: count }, () => 1 + 2 * random(dice));
    const counts = Array.from(
      { length: randomInt(dice, 1, 5) },
      () => randomInt(dice, 0, 1) * randomInt(dice, 0, 80),
    );
    const { run, processes, moved, weights } = simulate([250, ...counts].map(worldsOf));
    await run(100);
    expect(Math.max(...weights())).toBeLessThanOrEqual(1.2 * Math.min(...weights()));
    const settled = moved.length;
    for (let round = 0; round < 20; round++) {
      for (const world of processes.flatMap(({ worlds }) => worlds))
        world.weight *= 0.98 + 0.04 * random(dice);
      await run(1);
    }
    expect(moved).toHaveLength(settled);
  }
});

test('a world weighs what it keeps costing, and at least one, from when it is expected until it is gone', () => {
  const leases = new Map();
  const workload = new Workload(leases);
  const weightAfter = (samples) => {
    for (let count = 0; count < samples; count++) workload.sample();
    return workload.weight;
  };
  workload.expect({ id: 'a', weight: 1 });
  expect(workload.weight).toBe(1);
  const cost = { msPerSecond: 0.1 };
  leases.set('a', { id: 'a', cost });
  expect(weightAfter(8)).toBe(1);
  cost.msPerSecond = 50;
  expect([weightAfter(4), weightAfter(4)]).toEqual([1, 10]);
  leases.delete('a');
  expect(workload.weight).toBe(0);
});

test('a process with no room offers a world to one that has had room since it said that it was full', async () => {
  const open = { weight: 0, takesWorlds: true, isDrained: false, versions: { game: 1 } };
  const listed = ['reopened', 'silent'].map((id) => ({ id, placement: open }));
  const placement = new Placement({ processId: 'own', leases: new Map(), processes: async () => listed });
  placement.peers.heard('reopened', { ...open, takesWorlds: false });
  placement.peers.passOver('silent');
  expect((await placement.betterHomes('world', 'game')).map(({ peer }) => peer.id)).toEqual(['reopened']);
});

test('a stopping process moves a few worlds at a time, and no more once a move has failed', async () => {
  const moves = [];
  const stopping = moveAway({
    peers: { all: [{ takesWorlds: true }] },
    movable: Array.from({ length: 20 }, (_, id) => ({ id })),
    moveFromHere: () => new Promise((resolve, reject) => moves.push({ resolve, reject })),
  });
  expect(moves).toHaveLength(4);
  moves[2].resolve();
  await expect.poll(() => moves).toHaveLength(5);
  moves[0].reject(new Error('No other process can take the world'));
  await stopping;
  for (const { resolve } of moves) resolve();
  await new Promise(setImmediate);
  expect(moves).toHaveLength(5);
});

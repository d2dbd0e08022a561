import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { replay } from '../../server/define-game/replay.ts';
import { Simulation } from '../../server/define-game/simulation.ts';
import { createState } from '../../server/define-game/snapshot.ts';
import { enter, lookInto, ticksPass } from '../support/ledger.ts';
import { startRedis } from '../support/redis.ts';
import { Camp, noticesOf, roomServer } from '../support/room-server.ts';
import { guest, serve } from '../support/serve.ts';
import { holdThread, slow } from '../support/slow-game.mjs';

const env = { TIDEKEEP_GAMES: fileURLToPath(new URL('../support/slow-game.mjs', import.meta.url)) };

async function play(url, options) {
  const owner = await guest(url);
  const world = await owner.createWorld({ game: 'slow', options });
  return { world, session: await enter(owner, world) };
}

/** The ids of the worlds of which these servers have logged such a line. */
const named = (text, ...servers) =>
  servers
    .flatMap(({ stderr }) => stderr.split('\n'))
    .filter((line) => line.includes(text))
    .map((line) => JSON.parse(line).world);

test('a flood of slow commands slows its own world, and each runs once, in order and before a later save', async () => {
  const server = await serve({ env });
  const [calm, busy] = await Promise.all([play(server.url), play(server.url)]);
  const statuses = [];
  busy.session.on('status', ({ slowed }) => statuses.push(slowed));
  const answers = Promise.all(Array.from({ length: 14 }, () => busy.session.request('work', 70)));
  const saved = await busy.session.save();
  const answered = await answers;
  expect(answered.map(({ done }) => done)).toEqual(answered.map((_, index) => index + 1));
  expect(new Set(answered.map(({ tick }) => tick)).size).toBe(14);
  expect(saved.tick).toBeGreaterThanOrEqual(answered.at(-1).tick);
  await expect.poll(() => statuses).toEqual([true, undefined]);
  expect(named('is slowed', server)).toEqual([busy.world.id]);
  expect(calm.session.status.slowed).toBeUndefined();
});

test('a world that hangs is parked by the process that it stopped, and its neighbour is not blamed', async () => {
  const server = await serve({ env });
  const store = await lookInto(server.store);
  const [calm, hung] = await Promise.all([play(server.url), play(server.url)]);
  hung.session.send('work', 1e9);
  await expect
    .poll(async () => (await store.getWorld(hung.world.id)).record.parked)
    .toContain('at a stretch');
  await expect.poll(async () => (await store.getWorld(calm.world.id)).record.loads).toBeUndefined();
  expect(named('hang', server)).toEqual([hung.world.id]);
  await server.stop('SIGKILL');
  await serve({ env, store: server.store, port: server.port });
  await expect.poll(() => hung.session.closedBy?.code).toBe('parked');
  await ticksPass(calm.session);
});

test('a world of 3 s a tick is parked before it reaches a third server', async () => {
  const { url: store } = await startRedis();
  const servers = await Promise.all([1, 2, 3].map(() => serve({ env, store })));
  const urls = servers.map(({ url }) => url);
  const calm = await play(urls);
  const stalling = await play(urls, { stepMs: 3000, slowFrom: 20 });
  await expect.poll(() => stalling.session.closedBy?.code, { timeout: 30_000 }).toBe('parked');
  await ticksPass(calm.session);
  expect(new Set(named('stall', ...servers))).toEqual(new Set([stalling.world.id]));
  expect(servers.filter((server) => named('stall', server).length > 0).length).toBeLessThanOrEqual(2);
});

test('a long replay lets a later one through', async () => {
  const finished = [];
  const run = async (name, stepMs) => {
    const state = createState(slow, { seed: 1, options: { stepMs } });
    const entries = [[1, [['p1', '@join', 'Ada']]]];
    await replay(new Simulation(slow, state), { from: 0, to: 20, entries }, true);
    finished.push([name, state.world.tick]);
  };
  await Promise.all([run('long', 30), run('short', 0)]);
  expect(finished).toEqual([
    ['short', 20],
    ['long', 20],
  ]);
});

test('a replay lets connections that are waiting in, though Node takes only one in each pass of its loop', async () => {
  const state = createState(slow, { seed: 1, options: { stepMs: 30 } });
  const ticksAtAccept = [];
  const server = createServer((socket) => {
    ticksAtAccept.push(state.world.tick);
    holdThread(0.2);
    socket.destroy();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  for (let count = 0; count < 60; count++) connect(server.address().port, '127.0.0.1').on('error', () => {});
  await replay(
    new Simulation(slow, state),
    { from: 0, to: 30, entries: [[1, [['p1', '@join', 'Ada']]]] },
    true,
  );
  expect(ticksAtAccept).toHaveLength(60);
});

describe('a SavedRoom', () => {
  const define = roomServer();

  test('whose handlers are slow is slowed and named, tells its clients, and gets each message once, in order', async () => {
    const camp = await define(
      class extends Camp {
        onCreate() {
          this.onMessage('work', (_client, number) => {
            holdThread(70);
            return this.deck.push(number);
          });
        }
      },
    );
    const [ann, bob] = await Promise.all([camp.sit('ann'), camp.sit('bob', { saveId: 'two' })]);
    const notices = [ann, bob].map(noticesOf);
    const numbers = Array.from({ length: 14 }, (_, index) => index);
    await Promise.all(numbers.map((number) => ann.request('work', number)));
    expect(ann.server.deck).toEqual(numbers);
    expect(camp.said('warn').match(/\S+(?= \(world \S+\) takes more than its share)/g)).toEqual([ann.roomId]);
    await expect.poll(() => notices).toEqual([['slowed', 'full_speed'], []]);
  });

  test('whose steps are slow rests between them', async () => {
    const camp = await define(
      class extends Camp {
        steps = 0;
        onCreate() {
          this.setTimestep(() => this.clients[0]?.auth.id === 'ann' && [holdThread(100), this.steps++], 20);
        }
      },
    );
    const [ann] = await Promise.all([camp.sit('ann'), camp.sit('bob', { saveId: 'two' })]);
    await expect.poll(() => camp.said('warn')).toContain(`${ann.roomId} (world`);
    const [steps, from] = [ann.server.steps, performance.now()];
    await expect.poll(() => ann.server.steps).toBeGreaterThanOrEqual(steps + 3);
    // A busy machine only makes this longer. Three steps without a rest would take 300 ms.
    expect(performance.now() - from).toBeGreaterThan(1000);
    const told = [];
    await camp.enter('cat', async (client) => {
      const room = await client.joinById(ann.roomId, { saveId: 'one' });
      told.push(noticesOf(room));
      return room;
    });
    await expect.poll(() => told).toEqual([['slowed']]);
  });
});

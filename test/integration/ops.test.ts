import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { consoleOf } from '../support/console.ts';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { metricsOf } from '../support/metrics.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, guest, serve } from '../support/serve.ts';

const opsOf = ({ url }) => new TidekeepClient({ url, adminToken: ADMIN_TOKEN }).ops();
const newWorld = (client, options = {}) => client.createWorld({ game: 'ledger', options });

describe('watching a server', () => {
  test('only the admin token opens metrics, and nothing does on a server without one', async () => {
    const [server, closed] = await Promise.all([serveLedger(), serveLedger({ args: ['--admin-token', ''] })]);
    const player = await guest(server.url, 'Made by an admin', { adminToken: ADMIN_TOKEN });
    const statuses = ({ url }, headers) =>
      Promise.all(
        ['/metrics', '/api/ops'].map(async (path) => (await fetch(url + path, { headers })).status),
      );
    const right = [{ 'X-Admin-Token': ADMIN_TOKEN }, { Authorization: `Bearer ${ADMIN_TOKEN}` }];
    const wrong = [
      {},
      { 'X-Admin-Token': '' },
      { Authorization: 'Bearer ' },
      { Authorization: `Bearer ${player.token}` },
    ];
    for (const headers of right) expect(await statuses(server, headers)).toEqual([200, 200]);
    for (const headers of wrong) expect(await statuses(server, headers)).toEqual([403, 403]);
    for (const headers of [...right, ...wrong]) expect(await statuses(closed, headers)).toEqual([403, 403]);
    const mistaken = await fetch(`${server.url}/metrics`, { headers: { Authorization: 'Bearer mistyped' } });
    expect(await mistaken.text()).toContain('Wrong token');
  });

  test('metrics follow play, carry no labels, and outlast the store', async () => {
    const redis = await startRedis();
    const server = await serveLedger({ store: redis.url });
    const { world, session } = await startPlaying(server.url);
    await enter(await guest(server.url), world);
    await session.save();
    const metrics = await metricsOf(server);
    expect(metrics).toMatchObject({
      tidekeep_rooms: 1,
      tidekeep_players: 2,
      tidekeep_full: 0,
      tidekeep_world_load_seconds_count: 1,
    });
    for (const name of [
      'ticks_total',
      'commit_seconds_sum',
      'tick_seconds_sum',
      'world_save_seconds_sum',
      'store_used_bytes',
    ]) {
      expect(metrics[`tidekeep_${name}`], name).toBeGreaterThan(0);
    }
    expect(Object.keys(metrics).filter((name) => !/^\w+(\{le="([\d.]+|\+Inf)"\})?$/.test(name))).toEqual([]);

    await redis.process.stop('SIGKILL');
    await expect.poll(async () => (await metricsOf(server)).tidekeep_waiting_for_store).toBe(1);
    expect(await opsOf(server)).toEqual({
      processes: [expect.objectContaining({ state: 'waiting for the store' })],
    });
  });
});

test('any worker answers the metrics of all, and a world that is slowed is counted and named', async () => {
  const games = fileURLToPath(new URL('../support/slow-game.mjs', import.meta.url));
  const server = await serve({ args: ['--games', games, '--processes', '2'] });
  const owner = await guest(server.url);
  await enter(owner, await owner.createWorld({ game: 'slow' }));
  const slow = await owner.createWorld({ game: 'slow', options: { stepMs: 70 } });
  await enter(owner, slow);
  const ofBoth = async (name) => {
    const metrics = await metricsOf(server);
    return metrics[`tidekeep_${name}{worker="1"}`] + metrics[`tidekeep_${name}{worker="2"}`];
  };
  await expect.poll(() => ofBoth('rooms')).toBe(2);
  await expect.poll(() => ofBoth('slowed_worlds'), { interval: 250 }).toBe(1);
  expect((await consoleOf(server).liveWorlds()).worlds[0]).toMatchObject({ id: slow.id, isSlowed: true });
});

test('a store that goes on without its replica says so in a metric and to the page', async () => {
  const primary = await startRedis('--repl-diskless-sync-delay', '0');
  const replica = await startRedis('--replicaof', '127.0.0.1', new URL(primary.url).port);
  await replica.process.printed(/sync: Finished with success/);
  const server = await serveLedger({ store: primary.url });
  await ticksPass((await startPlaying(server.url)).session);
  const isAlone = async () => (await metricsOf(server)).tidekeep_store_without_replica;
  expect(await isAlone()).toBe(0);
  await replica.process.stop('SIGKILL');
  await expect.poll(isAlone, { interval: 250 }).toBe(1);
  expect((await opsOf(server)).processes[0].storeAlerts).toEqual([expect.stringContaining('replica')]);
});

describe('a full server', () => {
  test('passes rooms on, then refuses them, and still seats players in those it has', async () => {
    const options = { store: (await startRedis()).url, args: ['--max-rooms', '1'] };
    const [first, second] = await Promise.all([serveLedger(options), serveLedger(options)]);
    const states = async () => (await opsOf(first)).processes.map(({ state, rooms }) => `${state} ${rooms}`);
    await expect.poll(states).toEqual(['open 0', 'open 0']);
    const here = await startPlaying(first.url);
    const there = await startPlaying(first.url);
    await ticksPass(there.session);
    expect((await metricsOf(second)).tidekeep_players).toBe(1);

    const waiting = await newWorld(here.owner);
    await expect(here.owner.join(waiting.id)).rejects.toMatchObject({ code: 'server_full' });
    expect(await metricsOf(first)).toMatchObject({ tidekeep_full: 1, tidekeep_refused_rooms_total: 1 });
    await enter(await guest(second.url), here.world);

    there.session.leave();
    await expect.poll(async () => (await states()).sort()).toEqual(['full 1', 'open 0']);
    await ticksPass(await enter(here.owner, waiting));
  });

  test('takes no more than its rooms when joins race', async () => {
    const server = await serveLedger({ args: ['--max-rooms', '2'] });
    const owner = await guest(server.url);
    const worlds = await Promise.all(Array.from({ length: 6 }, () => newWorld(owner)));
    const seats = await Promise.allSettled(worlds.map(({ id }) => owner.reserveSeat(id)));
    expect(seats.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(4).fill('server_full'));
  });

  test('knows it by its own load, and opens again when that falls', async () => {
    const server = await serveLedger({ args: ['--max-load', '1'] });
    const owner = await guest(server.url);
    const start = async () => enter(owner, await newWorld(owner, { notes: 200 }));
    const sessions = [];
    while (sessions.length < 25) sessions.push(await start());
    const isFull = async () => (await metricsOf(server)).tidekeep_full;
    await expect.poll(isFull, { interval: 250, timeout: 60_000 }).toBe(1);
    await expect(start()).rejects.toMatchObject({ code: 'server_full' });
    await ticksPass(sessions[0]);
    for (const session of sessions) session.leave();
    await expect.poll(isFull, { interval: 250 }).toBe(0);
    await ticksPass(await start());
  });
});

describe('new worlds', () => {
  async function fillStore(server, owner, world) {
    const { bytes } = await owner.exportWorld(world.id);
    const admin = await guest(server.url, 'Filler', { adminToken: ADMIN_TOKEN });
    const made = [];
    let refusal;
    while (!refusal) {
      const batch = await Promise.allSettled(
        Array.from({ length: 20 }, () => newWorld(admin, { notes: 1000 })),
      );
      made.push(...batch.flatMap(({ value }) => value?.id ?? []));
      refusal = batch.find(({ reason }) => reason)?.reason;
    }
    expect(refusal).toMatchObject({
      code: 'store_full',
      message: expect.stringContaining('no space for new worlds'),
    });
    await expect(owner.importWorld(bytes)).rejects.toMatchObject({ code: 'store_full' });
    return () => Promise.all(made.map((id) => admin.deleteWorld(id)));
  }

  test.each([
    ['its own limit', async () => ({ args: ['--max-store-mb', '1'] })],
    ["most of Redis's memory", async () => ({ store: (await startRedis('--maxmemory', '4mb')).url })],
  ])('are refused once the store is at %s, while running ones still save', async (_limit, options) => {
    const server = await serveLedger(await options());
    const { owner, world, session } = await startPlaying(server.url);
    const deleteThem = await fillStore(server, owner, world);
    await session.save('Still saving');
    await ticksPass(session);
    await deleteThem();
    await newWorld(owner);
  });

  test('can need a key, which joining never does', async () => {
    const key = 'clé 100% 🦀';
    const server = await serveLedger({ args: ['--create-key', key] });
    const owner = await guest(server.url, 'Owner', { createKey: ` ${key.normalize('NFD')} ` });
    const world = await newWorld(owner);
    const { bytes } = await owner.exportWorld(world.id);
    await owner.importWorld(bytes);
    await newWorld(await guest(server.url, 'Admin', { adminToken: ADMIN_TOKEN }));
    for (const createKey of [undefined, 'clé', '%']) {
      const friend = await guest(server.url, 'Friend', { createKey });
      await expect(newWorld(friend)).rejects.toMatchObject({ code: 'key_needed' });
      await expect(friend.importWorld(bytes)).rejects.toMatchObject({ code: 'key_needed' });
      await enter(friend, world);
    }
    expect(server.stderr).not.toContain(key);
  });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { enter, lookInto, next, serveLedger, startPlaying, ticksPass, unloaded } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { startRedis } from '../support/redis.ts';
import { KILLS, SERIES_TIMEOUT_MS } from '../support/series.ts';
import { ADMIN_TOKEN, guest, tidekeep } from '../support/serve.ts';
import { contentsOf } from '../support/tamper.ts';

async function twoServers() {
  const redis = await startRedis();
  const [first, second] = await Promise.all([0, 1].map(() => serveLedger({ store: redis.url })));
  const raw = new Redis(redis.url).on('error', () => {});
  onTestFinished(() => raw.disconnect());
  return { redis, raw, first, second, urls: [first.url, second.url], store: await lookInto(redis.url) };
}

const through = (url, { token }) => new TidekeepClient({ url, token });

/** A seat, asking again while ownership moves, as any client must. */
async function seatOf(client, world) {
  let seat;
  await expect
    .poll(async () => {
      seat = await client.reserveSeat(world.id, world.invite).catch((error) => error);
      return seat.code;
    })
    .not.toBe('moving');
  return seat;
}

test('20 clients who resume one world through two processes, one of them stalled, reach one room', async () => {
  const { first, second, urls, store } = await twoServers();
  const { owner, world, session } = await startPlaying(first.url);
  session.leave();
  await unloaded(store, world);
  second.signal('SIGSTOP');
  const seats = Promise.all(
    Array.from({ length: 20 }, (_, index) => seatOf(through(urls[index % 2], owner), world)),
  );
  await sleep(700);
  second.signal('SIGCONT');
  const rooms = new Set((await seats).map(({ roomId }) => roomId));
  expect([...rooms]).toEqual([(await store.getWorld(world.id)).owner.roomId]);
});

test('joins reach the same room during a stall of a second, and after it', async () => {
  const { first, second, urls } = await twoServers();
  const { world, session } = await startPlaying(urls);
  const { room } = session;
  const [during, after] = [await guest(second.url), await guest(second.url)];
  first.signal('SIGSTOP');
  const joining = enter(during, world);
  await sleep(1000);
  first.signal('SIGCONT');
  expect((await joining).room.roomId).toBe(room.roomId);
  expect((await enter(after, world)).room.roomId).toBe(room.roomId);
  await ticksPass(session);
  expect(session.room).toBe(room);
});

test(`over ${KILLS} rounds of SIGKILL and restart, dead leases do not pile up`, {
  timeout: SERIES_TIMEOUT_MS,
}, async () => {
  const { redis, store, first, second } = await twoServers();
  const owner = await guest(second.url, 'Owner', { adminToken: ADMIN_TOKEN });
  let server = first;
  const worlds = [];
  for (let round = 0; round < KILLS; round++) {
    const client = through(server.url, owner);
    worlds.push(await client.createWorld({ game: 'ledger' }));
    // One request, with no retry: the dead hold nothing up.
    await client.reserveSeat(worlds.at(-1).id);
    await server.stop('SIGKILL');
    server = await serveLedger({ store: redis.url });
  }
  await Promise.all(worlds.map((world) => enter(owner, world)));
  expect(await store.listProcesses()).toHaveLength(2);
});

test('of 20 new players who race for the last seat, one gets it and the rest hear that it is full', async () => {
  const { urls } = await twoServers();
  const { owner, world } = await startPlaying(urls[0]);
  for (const url of urls) await seatOf(await guest(url), world);
  const racers = await Promise.all(Array.from({ length: 20 }, (_, index) => guest(urls[index % 2])));
  const outcomes = (await Promise.all(racers.map((racer) => seatOf(racer, world)))).map(
    ({ code }) => code ?? 'seated',
  );
  expect(outcomes.sort()).toEqual(['seated', ...Array(19).fill('world_full')]);
  expect((await owner.getWorld(world.id)).members).toHaveLength(4);
});

test('joins and a rename through two processes survive a restart, and all return to their own seats', async () => {
  const { redis, first, second, urls } = await twoServers();
  const { owner, world, session } = await startPlaying(first.url);
  const friends = await Promise.all(['B', 'C', 'D'].map((name, index) => guest(urls[index % 2], name)));
  const [, ...joined] = await Promise.all([
    through(second.url, owner).changeWorld(world.id, { name: 'Renamed' }),
    ...friends.map((friend) => enter(friend, world)),
  ]);
  const characters = [session, ...joined].map(({ character }) => character);
  for (const each of [session, ...joined]) each.leave();
  await Promise.all([first.stop('SIGKILL'), second.stop('SIGKILL')]);

  const { url } = await serveLedger({ store: redis.url });
  expect((await through(url, owner).getWorld(world.id)).name).toBe('Renamed');
  const back = await Promise.all(
    [owner, ...friends].map((player) => enter(through(url, player), world, undefined)),
  );
  expect(back.map(({ character }) => character)).toEqual(characters);
  expect(back.map(({ view, character }) => view.players.get(character).name)).toEqual([
    'Owner',
    'B',
    'C',
    'D',
  ]);
});

test('an owner that freezes past its lease can write nothing when it wakes, and sends its clients on', async () => {
  const { first, urls, store } = await twoServers();
  const { world, session } = await startPlaying(urls);
  // A bare client, which stays with the frozen process however long it is silent.
  const stayer = await new Client(first.url).consumeSeatReservation(
    await seatOf(await guest(first.url), world),
  );
  stayer.onMessage('*', () => {});
  const sentOn = new Promise((resolve) => stayer.onLeave(resolve));
  await session.request('buy', 'before');
  first.signal('SIGSTOP');
  await next(session, 'rejoined');
  const lastSeen = stayer.state.tick;
  const stale = [stayer.request('buy', 'stale'), stayer.request('save', { name: 'Stale' })].map((call) =>
    call.catch(() => 'refused'),
  );
  await session.request('buy', 'after');
  first.signal('SIGCONT');
  expect(await sentOn).toBe(4100);
  expect([await Promise.all(stale), stayer.state.tick - lastSeen <= 5]).toEqual([
    ['refused', 'refused'],
    true,
  ]);
  expect(await session.request('receipts')).toEqual(['before', 'after']);
  expect((await store.listRevisions(world.id)).map(({ name }) => name)).not.toContain('Stale');
  expect((await seatOf(await guest(first.url), world)).roomId).toBe(session.room.roomId);
});

test.each(['SIGKILL', 'SIGTERM'])(
  'after %s, players are in their own characters on the other process',
  async (signal) => {
    const { first, urls } = await twoServers();
    const { world, session } = await startPlaying(urls);
    const friend = await enter(await guest(urls, 'Friend'), world);
    await friend.request('buy', 'hat');
    const links = [];
    friend.on('link', (link) => links.push(link));
    const { tick } = friend.view;
    const fetches = vi.spyOn(globalThis, 'fetch');
    onTestFinished(() => fetches.mockRestore());
    const [view] = await Promise.all([
      next(friend, 'rejoined'),
      next(session, 'rejoined'),
      first.stop(signal),
    ]);
    expect(view.tick).toBeGreaterThan(tick);
    expect(fetches.mock.calls.slice(0, 2).map(([url]) => new URL(url).origin)).toEqual([urls[1], urls[1]]);
    expect([links, friend.character, friend.status.paused]).toEqual([
      ['rejoining', 'connected'],
      'p2',
      false,
    ]);
    expect(await session.request('receipts')).toEqual(['hat']);
    expect(friend.room.roomId).toBe(session.room.roomId);
  },
);

test('players whose process alone has lost Redis move to another', async () => {
  const redis = await startRedis();
  const link = await startLink(redis.port);
  const [cutOff, other] = await Promise.all(
    [`redis://127.0.0.1:${link.port}`, redis.url].map((store) => serveLedger({ store })),
  );
  const { session } = await startPlaying([cutOff.url, other.url]);
  await session.request('buy', 'hat');
  link.cut();
  await next(session, 'rejoined');
  expect(await session.request('receipts')).toEqual(['hat']);
});

test('with Redis away for 30 s play pauses, then goes on, and joins work again', async () => {
  const { redis, urls, second } = await twoServers();
  const { world, session } = await startPlaying(urls[0]);
  const [leaver, late] = [await enter(await guest(second.url), world), await guest(second.url)];
  await session.request('buy', 'before');
  await redis.process.stop('SIGKILL');
  await expect.poll(() => session.status.waitingForStore).toBe(true);
  const { tick } = session.view;
  leaver.leave();
  await expect(late.reserveSeat(world.id, world.invite)).rejects.toMatchObject({ code: 'store_unavailable' });
  expect((await fetch(`${second.url}/readyz`)).status).toBe(503);
  await sleep(30_000);
  expect([session.view.tick, session.link]).toEqual([tick, 'connected']);
  await redis.start();
  await ticksPass(session);
  expect(await (await enter(late, world)).request('receipts')).toEqual(['before']);
  await ticksPass((await startPlaying(second.url)).session);
});

test('in a rolling upgrade, sessions hear of it, and the old process leaves the newer world untouched', async () => {
  const redis = await startRedis();
  const start = (env) => serveLedger({ store: redis.url, env });
  const [first, upgraded] = await Promise.all([start(), start({ LEDGER_VERSION: '2' })]);
  const store = await lookInto(redis.url);
  const { owner, world, session } = await startPlaying([first.url, upgraded.url]);
  await session.request('buy', 'hat');
  await Promise.all([next(session, 'upgraded'), first.stop()]);
  expect([session.character, await session.request('receipts'), session.notices]).toEqual([
    'p1',
    ['hat'],
    [],
  ]);

  // While a newer process runs the world, an older one still passes joins on to it.
  const second = await start();
  const friend = await enter(await guest(second.url), world);
  expect(friend.room.roomId).toBe(session.room.roomId);
  for (const each of [session, friend]) each.leave();
  await unloaded(store, world);
  const before = await contentsOf(store, world.id);
  await expect(through(second.url, owner).reserveSeat(world.id)).rejects.toMatchObject({
    code: 'save_too_new',
  });
  expect(await contentsOf(store, world.id)).toEqual(before);
});

test('a second server on one folder is refused, and a restart after SIGKILL seats at the first request', async () => {
  const server = await serveLedger();
  const { owner, world, session } = await startPlaying(server.url);
  const second = await tidekeep('serve', '--store', server.store, '--port', '0');
  expect(second).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^tidekeep: Another server .*\n$/),
  });
  await ticksPass(session);
  await server.stop('SIGKILL');
  session.leave();
  await serveLedger({ store: server.store, port: server.port });
  expect((await owner.getWorld(world.id)).live).toBe(false);
  expect(await owner.reserveSeat(world.id)).toHaveProperty('sessionId');
});

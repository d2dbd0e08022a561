import { cpSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { useServer } from '../support/in-process.ts';
import { enter, lookInto, next, serveLedger, startPlaying, ticksPass, unloaded } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { guest } from '../support/serve.ts';
import { slow, slowAt30 } from '../support/slow-game.mjs';
import { joinAsOperator } from '../support/workers.ts';

const effects = { reported: vi.fn() };
const here = useServer({ games: [slow, slowAt30], gameModules: undefined, effects });

test.each(['slow', 'slow-at-30'])(
  'with commits in flight, nothing of %s leaves before it is stored',
  async (game) => {
    const owner = await guest(here.url);
    const world = await owner.createWorld({ game });
    const commit = here.store.commit.bind(here.store);
    const link = { storedTo: 0, inFlight: 0, mostInFlight: 0 };
    const spy = vi.spyOn(here.store, 'commit').mockImplementation(async (writes) => {
      link.mostInFlight = Math.max(link.mostInFlight, ++link.inFlight);
      await sleep(200);
      const verdicts = await commit(writes);
      link.storedTo = writes.find(({ worldId }) => worldId === world.id)?.to ?? link.storedTo;
      link.inFlight--;
      return verdicts;
    });
    onTestFinished(() => spy.mockRestore());
    // Each frame is a tick, so a tick is also a position in the journal.
    const seen = {};
    const note = (what, tick) => {
      seen[what] ||= tick > link.storedTo ? `tick ${tick} with ${link.storedTo} stored` : undefined;
    };
    effects.reported.mockClear().mockImplementation((tick) => note('effect', tick));
    const player = await enter(owner, world);
    const events = [];
    player.on('view', ({ tick }) => [note('patch', tick), note('mine', player.mine.tick)]);
    player.on('events', (ticks) => [events.push(...ticks), note('events', ticks.at(-1))]);
    for (let count = 0; count < 3; count++) {
      note('answer', (await player.request('work', 0)).tick);
      const spectator = await owner.watch(world.id);
      note('full state', spectator.view.tick);
      await ticksPass(spectator);
      spectator.leave();
    }
    await player.request('report');
    note('save', (await player.save()).tick);
    await expect.poll(() => effects.reported.mock.calls.length).toBe(1);
    expect(Object.keys(seen)).toHaveLength(7);
    expect(Object.entries(seen).filter(([, early]) => early)).toEqual([]);
    expect(events).toEqual(events.map((_, index) => events[0] + index));
    expect(player.view.done).toBe(3);
    expect(link.mostInFlight).toBeGreaterThan(1);
  },
);

test.each(['here', 'elsewhere'])(
  'a cold join to a world that loads %s takes at most 8 round trips, also for a newcomer',
  async (where) => {
    const ROUND_TRIP_MS = 100;
    const redis = await startRedis();
    const link = await startLink(Number(new URL(redis.url).port));
    const store = `redis://127.0.0.1:${link.port}`;
    const server = await serveLedger({ store });
    const { owner, world, session } = await startPlaying(server.url);
    const friend = await guest(server.url);
    const inside = await lookInto(redis.url);
    const ownerOf = async () => (await inside.getWorld(world.id)).owner.processId;
    const asked = await ownerOf();
    session.leave();
    await unloaded(inside, world);
    if (where === 'elsewhere') {
      await serveLedger({ store });
      await (await joinAsOperator(redis.url)).drain(asked, true);
    }
    for (const player of [owner, friend]) {
      await unloaded(inside, world);
      let [trips, answeredAt, hasJoined] = [0, 0, false];
      // A request that was sent before the last one could be answered is part of the same round trip.
      link.onRequest = (bytes) => {
        const isOfJoin =
          bytes.includes(world.id) || bytes.includes(player.playerId) || bytes.includes('"seat"');
        if (isOfJoin && !hasJoined && performance.now() >= answeredAt) {
          trips++;
          answeredAt = performance.now() + 0.9 * ROUND_TRIP_MS;
        }
        hasJoined ||= bytes.includes('@join');
      };
      link.delay(ROUND_TRIP_MS / 2);
      const joined = await enter(player, world);
      link.delay(0);
      expect(hasJoined).toBe(true);
      expect((await ownerOf()) === asked).toBe(where === 'here');
      expect(trips).toBeGreaterThan(3);
      expect(trips).toBeLessThanOrEqual(8);
      joined.leave();
    }
  },
);

const lossesLogged = (lines) => lines.map((line) => JSON.parse(line)).filter(({ frames }) => frames);

test('players and the log are told when the store goes back under a live world', async () => {
  const owner = await guest(here.url);
  const world = await owner.createWorld({ game: 'slow' });
  const session = await enter(owner, world);
  await ticksPass(session, 5);
  await session.pause();
  const getWorld = here.store.getWorld.bind(here.store);
  const { position } = await getWorld(world.id);
  const notice = next(session, 'notice');
  const read = vi.spyOn(here.store, 'getWorld');
  read.mockImplementation(async (id) => ({ ...(await getWorld(id)), position: position - 4 }));
  const commit = vi.spyOn(here.store, 'commit').mockImplementation(async (writes) => writes.map(() => 'gap'));
  onTestFinished(() => [read, commit].map((spy) => spy.mockRestore()));
  expect(await notice).toEqual({ code: 'went_back', message: expect.stringContaining('0.2 seconds') });
  expect(lossesLogged(here.logged).at(-1)).toMatchObject({ level: 50, world: world.id, frames: 4 });
});

test('they are told when a world loads from before where this process left it', async () => {
  const owner = await guest(here.url);
  const world = await owner.createWorld({ game: 'slow' });
  const { record, revisions, headBytes, journal } = await here.store.readWhole(world.id);
  const first = await enter(owner, world);
  await ticksPass(first);
  first.leave();
  await unloaded(here.store, world);
  const { position } = await here.store.getWorld(world.id);
  await here.store.deleteWorld(world.id);
  await here.store.createWorld({ record, revisions: [{ info: revisions[0], bytes: headBytes }], journal });
  const second = await enter(owner, world);
  await expect.poll(() => second.notices.map(({ code }) => code)).toEqual(['went_back']);
  expect(lossesLogged(here.logged).at(-1)).toMatchObject({ world: world.id, frames: position });
});

test('a client that saw more than a new process loads is told, and a crash alone tells nobody', async () => {
  let server = await serveLedger();
  const { world, session } = await startPlaying(server.url);
  const restart = async (meanwhile) => {
    await ticksPass(session, 30);
    await server.stop('SIGKILL');
    meanwhile();
    const rejoined = next(session, 'rejoined');
    server = await serveLedger({ store: server.store, port: server.port });
    await rejoined;
    await session.request('receipts');
  };
  const copy = scratchFolder();
  await restart(() => cpSync(server.store, copy, { recursive: true }));
  expect(session.notices).toEqual([]);
  await restart(() => {
    rmSync(server.store, { recursive: true });
    cpSync(copy, server.store, { recursive: true });
  });
  expect(session.notices.map(({ code }) => code)).toEqual(['went_back']);
  await expect.poll(() => server.stderr).toMatch(new RegExp(`"world":"${world.id}","frames":\\d\\d`));
});

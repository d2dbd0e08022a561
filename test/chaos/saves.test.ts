import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { limits } from '../../shared/protocol/limits.ts';
import {
  enter,
  LEDGER,
  lookInto,
  next,
  serveLedger,
  startPlaying,
  ticksPass,
  unloaded,
} from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, emptyStore, guest, STORE_KINDS, tidekeep } from '../support/serve.ts';
import { contentsOf, cutShort, flipBit, tamper } from '../support/tamper.ts';

const restart = (server, env) => serveLedger({ store: server.store, port: server.port, env });
const codesOf = (session) => session.notices.map(({ code }) => code);

/** A killed server's world, with receipts before, between and after its two newest revisions. */
async function crashedWorld(kind) {
  const server = await serveLedger({ store: await emptyStore(kind) });
  const { owner, world, session } = await startPlaying(server.url);
  for (const receipt of ['first', 'second']) {
    await session.request('buy', receipt);
    await session.save();
  }
  await session.request('hold', 1);
  await session.request('buy', 'third');
  await server.stop('SIGKILL');
  const { tick } = session.view;
  session.leave();
  return { server, owner, world, tick, store: await lookInto(server.store) };
}

describe.each(STORE_KINDS)('on %s', (kind) => {
  test('a damaged newest revision falls back to the one before and the journal, and the player is told', async () => {
    const { server, owner, world, tick, store } = await crashedWorld(kind);
    const contents = await contentsOf(store, world.id);
    const twin = { ...world, id: 'twin' };
    await store.createWorld({ ...contents, record: { ...contents.record, id: twin.id } });
    await tamper(store, world.id, ({ revisions }) => flipBit(revisions.at(-1)));
    await tamper(store, twin.id, ({ revisions }) => cutShort(revisions.at(-1)));
    const verified = await tidekeep('--games', LEDGER, 'verify', '--store', server.store);
    expect(verified).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/revision 3: The save is cut short/),
    });
    await restart(server);
    for (const each of [world, twin]) {
      const session = await enter(owner, each);
      expect(await session.request('receipts')).toEqual(['first', 'second', 'third']);
      expect(session.view.tick).toBeGreaterThan(tick);
      expect(codesOf(session)).toEqual(['fell_back']);
    }
  });

  test('a world that cannot be read is left as it is, however often it is tried, and another loads', async () => {
    const { server, owner, world, store } = await crashedWorld(kind);
    await tamper(store, world.id, (contents) => {
      contents.revisions.forEach(flipBit);
      delete contents.record.loads;
    });
    const before = await contentsOf(store, world.id);
    await restart(server);
    for (let attempt = 0; attempt < 5; attempt++) {
      await expect(owner.join(world.id)).rejects.toMatchObject({ code: 'save_damaged' });
    }
    await ticksPass((await startPlaying(server.url)).session);
    // Each join notes its session, before the world is read.
    before.record.members[0].session = expect.any(String);
    expect(await contentsOf(store, world.id)).toEqual(before);
    expect(await owner.listWorlds()).toMatchObject([{ id: world.id, live: false }]);
  });

  test('a key held through a crash is let go, and its absent character stands still', async () => {
    const { server, world } = await crashedWorld(kind);
    await restart(server);
    const friend = await enter(await guest(server.url), world);
    const { x } = friend.view.players.get('p1');
    await ticksPass(friend);
    expect(friend.view.players.get('p1')).toMatchObject({ x, held: 0 });
    expect(friend.status.characters.map(({ present }) => present)).toEqual([false, true]);
  });

  test('a save from a newer version is refused, naming both, and left unchanged', async () => {
    const newer = await serveLedger({ store: await emptyStore(kind), env: { LEDGER_VERSION: '3' } });
    const { owner, world, session } = await startPlaying(newer.url);
    session.leave();
    await newer.stop();
    const store = await lookInto(newer.store);
    const before = await contentsOf(store, world.id);
    const older = await restart(newer);
    const tooNew = { code: 'save_too_new', message: expect.stringMatching(/version 3 .* version 1/) };
    await expect((await guest(older.url)).join(world.id, world.invite)).rejects.toMatchObject(tooNew);
    await expect(owner.rollback(world.id, 1)).rejects.toMatchObject(tooNew);
    await expect(owner.exportWorld(world.id)).rejects.toMatchObject(tooNew);
    expect(await contentsOf(store, world.id)).toEqual(before);
  });

  test('a rule that throws stores nothing of its tick, tells the players and stops no other room', async () => {
    const server = await serveLedger({ store: await emptyStore(kind) });
    const [{ session }, other] = [await startPlaying(server.url), await startPlaying(server.url)];
    const otherRoom = other.session.room;
    await session.request('buy', 'whole');
    const rejoined = next(session, 'rejoined');
    await expect(session.request('explode')).rejects.toThrow();
    await rejoined;
    expect(codesOf(session)).toEqual(['rule_failed']);
    expect(await session.request('receipts')).toEqual(['whole']);
    await ticksPass(other.session);
    expect(other.session.room).toBe(otherRoom);
  });

  test('a rule that keeps throwing parks its world with a report that replays, until it is mended', async () => {
    const mended = join(scratchFolder(), 'mended');
    const server = await serveLedger({ store: await emptyStore(kind), env: { LEDGER_MENDED: mended } });
    const { owner, world, session } = await startPlaying(server.url);
    const { tick } = await session.request('buy', 'whole');
    session.send('curse', 'throw');
    await expect.poll(() => session.closedBy?.code).toBe('parked');
    const report = (await owner.history(world.id)).find((entry) => entry.kind === 'kept');
    const file = join(scratchFolder(), 'report.tide');
    await tidekeep(
      'worlds',
      'export',
      world.id,
      file,
      '--revision',
      report.revision,
      '--store',
      server.store,
    );
    const replayed = await tidekeep('--games', LEDGER, 'replay', file);
    expect(replayed).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/at tick \d+: The world is cursed/),
    });

    writeFileSync(mended, '');
    await owner.changeWorld(world.id, { parked: false });
    const back = await enter(owner, world);
    expect(await back.request('receipts')).toEqual(['whole']);
    expect(back.view.tick).toBeGreaterThan(tick);
  });

  test("the CLI's rollback and delete of a live world stand, whatever its old room does", async () => {
    const server = await serveLedger({ store: await emptyStore(kind) });
    const { owner, world, session } = await startPlaying(server.url);
    const cli = (...args) => tidekeep('--games', LEDGER, 'worlds', ...args, '--store', server.store);
    await session.request('buy', 'kept');
    const { revision } = await session.save('Early');
    await session.request('buy', 'undone');
    const saving = setInterval(() => session.save().catch(() => {}), 100);
    onTestFinished(() => clearInterval(saving));
    const rejoined = next(session, 'rejoined');
    expect(await cli('rollback', world.id, revision)).toMatchObject({ status: 0 });
    await rejoined;
    expect(await session.request('receipts')).toEqual(['kept']);
    expect(session.notices).toContainEqual({
      code: 'rolled_back',
      message: `The server's operator rolled the world back to Early.`,
    });

    expect(await cli('delete', world.id)).toMatchObject({ status: 0 });
    await expect.poll(() => session.closedBy?.code).toBe('not_found');
    expect(await owner.listWorlds()).toEqual([]);
    await server.stop();
    expect(await (await lookInto(server.store)).listWorldIds()).toEqual([]);
  });
});

test('a world that cannot be saved never replaces a good save, and a rollback frees it', async () => {
  const server = await serveLedger();
  const { owner, world, session } = await startPlaying(server.url);
  await session.request('buy', 'good');
  const good = await session.save();
  await session.request('spoil');
  await expect(session.save()).rejects.toMatchObject({
    message: expect.stringMatching(/players\[0\]\.x|closed/),
  });
  await expect.poll(() => session.closedBy?.code).toBe('parked');
  expect((await owner.getWorld(world.id)).revision).toBe(good.revision);
  await owner.rollback(world.id, good.revision);
  expect(await (await enter(owner, world)).request('receipts')).toEqual(['good']);
});

test('a world that keeps hanging its process is parked', async () => {
  let server = await serveLedger();
  const { session } = await startPlaying(server.url);
  session.send('curse', 'hang');
  let hangs = 0;
  for (;;) {
    await expect.poll(() => server.stdout.includes('hanging') || session.link === 'closed').toBe(true);
    if (session.link === 'closed') break;
    expect(++hangs).toBeLessThan(8);
    await server.stop('SIGKILL');
    server = await restart(server);
  }
  expect(session.closedBy.code).toBe('parked');
  await ticksPass((await startPlaying(server.url)).session);
});

test('a world that only ever loads beside one that hangs is not parked with it', async () => {
  const server = await serveLedger();
  const store = await lookInto(server.store);
  const owner = await guest(server.url);
  const [cursed, innocent] = await Promise.all([1, 2].map(() => owner.createWorld({ game: 'ledger' })));
  // Both were loaded twice, and each time the process hung before either had ticked.
  for (const { id } of [cursed, innocent])
    await store.updateWorld(id, (record) => ({ ...record, loads: { position: 0, count: 2 } }));
  await owner.reserveSeat(cursed.id);
  await owner.reserveSeat(innocent.id, undefined, 1000).catch(() => {});
  await server.stop('SIGKILL');
  await restart(server);
  await expect(owner.join(cursed.id)).rejects.toMatchObject({ code: 'parked' });
  await ticksPass(await enter(owner, innocent));
});

test.each([
  ['its version says so', { LEDGER_RULES: '2', LEDGER_STRIDE: '2' }, 0],
  ['only a hash shows it', { LEDGER_STRIDE: '2' }, 101],
])('a journal from other rules is kept and reported once when %s', async (_how, env, ticks) => {
  let server = await serveLedger();
  const { owner, world, session } = await startPlaying(server.url);
  await session.request('hold', 1);
  await ticksPass(session, ticks);
  await server.stop('SIGKILL');
  server = await restart(server, env);
  await expect.poll(() => codesOf(session)).toEqual(['rules_changed']);
  const kept = (await owner.history(world.id)).find((entry) => entry.kind === 'kept');
  const underOldRules = await tidekeep(
    '--games',
    LEDGER,
    'replay',
    world.id,
    '--revision',
    kept.revision,
    '--store',
    server.store,
    '--json',
  );
  expect(JSON.parse(underOldRules.stdout)).toMatchObject({
    fromTick: 0,
    commands: 2,
    hashesChecked: ticks ? 1 : 0,
  });
  expect(underOldRules.status).toBe(0);
  await server.stop('SIGKILL');
  await Promise.all([next(session, 'rejoined'), restart(server, env)]);
  await ticksPass(session);
  expect(codesOf(session)).toEqual(['rules_changed']);
});

test('a checkpoint that a crash kept from being saved is saved on loading', async () => {
  const server = await serveLedger();
  const { owner, world, session } = await startPlaying(server.url);
  await session.request('mark', 'Dawn');
  await expect.poll(async () => (await owner.history(world.id))[0].name).toBe('Dawn');
  const [dawn] = await owner.history(world.id);
  await ticksPass(session);
  await server.stop('SIGKILL');
  session.leave();
  await tamper(await lookInto(server.store), world.id, ({ revisions }) => revisions.pop());
  await restart(server);
  await enter(owner, world);
  expect((await owner.history(world.id))[0]).toMatchObject({
    kind: 'checkpoint',
    name: 'Dawn',
    tick: dawn.tick,
  });
});

describe('when the store fails', () => {
  async function behindLink() {
    const redis = await startRedis();
    const link = await startLink(redis.port);
    return { redis, link, server: await serveLedger({ store: `redis://127.0.0.1:${link.port}` }) };
  }

  /** A save made during `fail` settles and is not called saved; after `mend`, play and saving go on. */
  async function survives(server, fail, mend) {
    const { owner, world, session } = await startPlaying(server.url, { notes: 50 });
    await session.request('buy', 'before');
    await fail();
    const refusal = await session.save('Lost').catch((error) => error);
    expect(refusal.code).toMatch(/^store_(unavailable|full)$/);
    await expect.poll(() => session.status.waitingForStore).toBe(true);
    const { room } = session;
    await mend();
    await ticksPass(session);
    const saved = await session.save('Found');
    expect((await owner.history(world.id))[0]).toMatchObject({ ...saved, summary: { receipts: 1 } });
    expect([session.room, session.status.waitingForStore]).toEqual([room, false]);
    await ticksPass((await startPlaying(server.url)).session);
  }

  test('the link to Redis is cut', async () => {
    const { link, server } = await behindLink();
    await survives(server, link.cut, link.restore);
  });

  test('the link to Redis is cut between the last tick and the write of a save', async () => {
    const { redis, link, server } = await behindLink();
    const { owner, world, session } = await startPlaying(server.url);
    const watcher = new Redis(redis.url);
    const monitor = await watcher.monitor();
    onTestFinished(() => [watcher, monitor].map((connection) => connection.disconnect()));
    // Redis now has the script, so the next save that it sees is one that it runs.
    await session.save();
    link.delay(150);
    monitor.on('monitor', (_time, args) => args.join().includes('Cut off') && link.cut());
    await expect(session.save('Cut off')).rejects.toMatchObject({ code: 'store_unavailable' });
    link.restore();
    await ticksPass(session);
    const saved = await session.save('Next');
    expect((await owner.history(world.id)).slice(0, 2)).toMatchObject([saved, { name: 'Cut off' }]);
  });

  test('Redis is full', async () => {
    const redis = await startRedis();
    const server = await serveLedger({ store: redis.url });
    const admin = new Redis(redis.url);
    onTestFinished(() => admin.disconnect());
    await survives(
      server,
      () => admin.config('SET', 'maxmemory', 1),
      () => admin.config('SET', 'maxmemory', 0),
    );
  });

  test('the disk takes no more', async () => {
    const server = await serveLedger();
    const limitFileSize = (bytes) => execFileSync('prlimit', [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
    await survives(
      server,
      () => limitFileSize(1),
      () => limitFileSize('unlimited'),
    );
  });

  test('Redis is killed and started again', async () => {
    const redis = await startRedis();
    await survives(await serveLedger({ store: redis.url }), () => redis.process.stop('SIGKILL'), redis.start);
  });

  test('Redis hangs with its connections open', async () => {
    const redis = await startRedis();
    const server = await serveLedger({ store: redis.url });
    const { owner, world, session } = await startPlaying(server.url);
    await session.request('buy', 'before');
    const { room } = session;
    const saves = [];
    session.on('saved', (saved) => saves.push(saved));
    redis.process.signal('SIGSTOP');
    const saving = session.save('Lost').catch((error) => error);
    await expect.poll(() => session.status.waitingForStore).toBe(true);
    const { tick } = session.view;
    session.send('buy', 'during');
    expect(await saving).toMatchObject({ code: 'store_unavailable' });
    const statusOf = async (path) => (await fetch(`${server.url}/${path}`)).status;
    expect([await statusOf('healthz'), await statusOf('readyz')]).toEqual([200, 503]);
    await expect(owner.getWorld(world.id)).rejects.toMatchObject({ code: 'store_unavailable' });
    expect([session.view.tick, session.link, saves]).toEqual([tick, 'connected', []]);
    redis.process.signal('SIGCONT');
    await ticksPass(session);
    expect([session.room, session.status.waitingForStore]).toEqual([room, false]);
    await server.stop('SIGKILL');
    await Promise.all([next(session, 'rejoined'), restart(server)]);
    expect(await session.request('receipts')).toEqual(['before', 'during']);
  });

  test('a link that drops in load after load does not park a sound world', async () => {
    const { redis, link, server } = await behindLink();
    const owner = await guest(server.url);
    const world = await owner.createWorld({ game: 'ledger' });
    const store = await lookInto(redis.url);
    const loads = async () => (await store.getWorld(world.id)).record.loads;
    for (let drop = 0; drop <= limits.fruitlessLoads; drop++) {
      link.delay(100);
      const seat = owner.reserveSeat(world.id).catch((error) => error);
      await expect.poll(loads, { interval: 5 }).toMatchObject({ count: 1 });
      link.cut();
      expect(await seat).toMatchObject({ code: 'store_unavailable' });
      link.restore();
      await expect.poll(loads).toBeUndefined();
    }
    await ticksPass(await enter(owner, world));
  });

  test('a commit whose reply is lost is there once, and so is what came after', async () => {
    const { redis, link, server } = await behindLink();
    const { world, session } = await startPlaying(server.url);
    const store = await lookInto(redis.url);
    // Paused, so that the first commit to lose its reply is the one with the purchase.
    await session.pause();
    const { position } = await store.getWorld(world.id);
    const answers = [];
    await expect
      .poll(async () => {
        link.restore();
        await session.request('receipts');
        const before = (await store.getWorld(world.id)).position;
        link.swallowReplies();
        answers.push(session.request('buy', `lost ${answers.length}`));
        await expect.poll(() => link.swallowedBytes).toBeGreaterThan(0);
        await next(session, 'status');
        return (await store.getWorld(world.id)).position > before;
      })
      .toBe(true);
    const expected = [...answers.map((_, index) => `lost ${index}`), 'after'];
    answers.push(session.request('buy', 'after'));
    link.restore();
    await Promise.all(answers);
    expect((await store.getWorld(world.id)).position).toBeGreaterThan(position);
    await server.stop('SIGKILL');
    await Promise.all([next(session, 'rejoined'), restart(server)]);
    expect(await session.request('receipts')).toEqual(expected);
  });

  test('SIGTERM with 100 rooms and uneven store delays stores every last tick first', async () => {
    const { redis, link, server } = await behindLink();
    const owner = await guest(server.url, 'Owner', { adminToken: ADMIN_TOKEN });
    const worlds = await Promise.all(
      Array.from({ length: 100 }, () => owner.createWorld({ game: 'ledger' })),
    );
    const sessions = await Promise.all(worlds.map((world) => enter(owner, world)));
    let turn = 0;
    const jitter = setInterval(() => link.delay([0, 80, 10, 150, 30][turn++ % 5]), 40);
    onTestFinished(() => clearInterval(jitter));
    expect(await server.stop()).toBe(0);
    const store = await lookInto(redis.url);
    for (const [index, { id }] of worlds.entries()) {
      const { head, position, owner: holder } = await store.getWorld(id);
      expect([head.position, holder]).toEqual([position, undefined]);
      expect(head.tick).toBeGreaterThanOrEqual(sessions[index].view.tick);
    }
  });

  test('a join while the last save of a closing room is in flight gets the final state', async () => {
    const { redis, link, server } = await behindLink();
    const { owner, world, session } = await startPlaying(server.url);
    const store = await lookInto(redis.url);
    const other = await serveLedger({ store: redis.url });
    link.delay(100);
    await session.request('buy', 'last');
    session.leave();
    const elsewhere = Object.assign(await guest(other.url), { token: owner.token });
    await expect.poll(async () => (await store.listRevisions(world.id)).length).toBe(2);
    const back = await enter(elsewhere, world);
    expect(await back.request('receipts')).toEqual(['last']);
    expect(back.view.tick).toBeGreaterThan(session.view.tick);
    back.leave();
    await unloaded(store, world);
  });
});

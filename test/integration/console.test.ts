import { Client } from '@colyseus/sdk';
import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { pruneGuests } from '../../server/accounts/players.ts';
import { ANNOUNCEMENT_MESSAGE } from '../../shared/protocol/console.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { consoleOf, loggedActions, serveMounted } from '../support/console.ts';
import { enter, lookInto, next, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { metricsOf } from '../support/metrics.ts';
import { launch } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, CLI, guest, tidekeep } from '../support/serve.ts';

const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const closed = (session, code) => expect.poll(() => session.closedBy?.code).toBe(code);
const valuesOf = ({ entries }) => Object.fromEntries(entries.map(({ key, text }) => [key, text]));
const namesOf = (rows) => rows.map(({ name }) => name);

describe("a game's server", () => {
  test('every route needs the admin token, which may be in any script, and bad input changes nothing', async () => {
    const token = 'пароль 100% 🦀';
    const server = await serveLedger({ args: ['--admin-token', token] });
    const { owner, world, session } = await startPlaying(server.url);
    const [ofWorld, ofPlayer] = [`worlds/${world.id}`, `players/${owner.playerId}`];
    const reads = ['live', 'worlds', ofWorld, `${ofWorld}/state`, 'players', ofPlayer, 'actions'];
    const actions = [
      ...['park', 'unpark', 'move', 'close', 'rollback', 'delete'].map((name) => `${ofWorld}/${name}`),
      ...['kick', 'ban', 'unban', 'revoke'].map((name) => `${ofPlayer}/${name}`),
      ...['announce', 'processes/1/drain', 'processes/1/undrain'],
    ];
    for (const headers of [{}, { 'X-Admin-Token': 'wrong' }, { Authorization: `Bearer ${owner.token}` }])
      for (const base of ['', '/console'])
        for (const path of [...reads, ...actions]) {
          const method = reads.includes(path) ? 'GET' : 'POST';
          const { status } = await fetch(`${server.url}${base}/api/console/${path}`, { method, headers });
          expect(status, path).toBe(403);
        }
    await expect(consoleOf(server, 'ключ').ops()).rejects.toThrow('Wrong token');

    const api = consoleOf(server, token);
    for (const bad of [
      () => api.liveWorlds({ sort: 'colour' }),
      () => api.storedWorlds({ limit: 1e6 }),
      () => api.storedWorlds({ cursor: 'onwards' }),
      () => api.park(world.id, 'two\nlines'),
      () => api.announce(' '),
      () => api.announce('long'.repeat(200)),
      () => api.rollBack(world.id, 'first'),
      () => api.close('no/such'),
    ])
      await refused(bad(), 'bad_request');
    for (const missing of [
      () => api.park('none'),
      () => api.ban('nobody'),
      () => api.state(world.id, { path: ['__proto__'] }),
    ])
      await refused(missing(), 'not_found');
    await ticksPass(session);
  });

  test('worlds are listed, opened, parked, rolled back, closed and deleted, and each action is logged', async () => {
    const server = await serveLedger();
    const api = consoleOf(server);
    const { owner, world, session } = await startPlaying(server.url);
    await owner.changeWorld(world.id, { name: 'Crowded' });
    const friend = await enter(await guest(server.url, 'Émile "the bold"'), world);
    const large = await owner.createWorld({ game: 'ledger', name: 'Large', options: { notes: 3000 } });
    const inLarge = await enter(owner, large);
    await owner.createWorld({ game: 'ledger', name: 'Never played' });

    const live = async (query) => namesOf((await api.liveWorlds(query)).worlds);
    expect(await live({ sort: 'players' })).toEqual(['Crowded', 'Large']);
    expect(await live({ sort: 'size' })).toEqual(['Large', 'Crowded']);
    await expect.poll(() => live({ sort: 'cost' })).toEqual(['Large', 'Crowded']);
    expect(await api.liveWorlds({ search: 'CROWD' })).toMatchObject({ total: 1, worlds: [{ players: 2 }] });
    const stored = async (query) => namesOf((await api.storedWorlds(query)).rows);
    expect(await stored({ search: 'never' })).toEqual(['Never played']);
    expect(await stored({ search: 'e\u0301mile "THE' })).toEqual(['Crowded']);
    expect(await stored({ search: large.id })).toEqual(['Large']);
    expect(await stored({ search: world.invite })).toEqual([]);

    const { revision } = await session.save('Before');
    await session.request('buy', 'a boat');
    const detail = await api.world(world.id);
    expect(detail).toMatchObject({
      state: 'live',
      people: [{ name: 'Owner', isOwner: true, isConnected: true }, { character: 'p2' }],
      history: expect.arrayContaining([expect.objectContaining({ revision, name: 'Before' })]),
    });
    expect(JSON.stringify(detail)).not.toContain(world.invite);
    expect(valuesOf(await api.state(world.id, { path: ['receipts'] }))).toEqual({ 0: "'a boat'" });
    const lastNotes = await api.state(large.id, { path: ['notes'], offset: 2999 });
    expect(lastNotes).toMatchObject({ size: 3000, entries: [{ key: '2999', size: 2 }] });

    await api.park(world.id, 'Under repair');
    await Promise.all([closed(session, 'parked'), closed(friend, 'parked')]);
    expect(session.closedBy.message).toContain('Under repair');
    await refused(owner.changeWorld(world.id, { parked: false }), 'parked');
    await refused(owner.rollback(world.id, revision), 'parked');
    expect(await stored({ parked: true })).toEqual(['Crowded']);
    const parkedState = await api.state(world.id, { path: ['receipts'] });
    expect(parkedState).toMatchObject({ size: 1, savedAt: expect.any(Number) });
    await api.rollBack(world.id, revision);
    await refused(owner.join(world.id), 'parked');
    await api.unpark(world.id);
    const again = await enter(owner, world);
    expect(await again.request('receipts')).toEqual([]);

    await again.request('buy', 'a sail');
    await api.close(world.id);
    await closed(again, 'kicked');
    expect(await api.world(world.id)).toMatchObject({ state: 'saved', summary: { receipts: 1 } });
    await refused(api.close(world.id), 'conflict');
    await api.delete(large.id);
    await closed(inLarge, 'not_found');

    const names = ['park', 'rollback', 'unpark', 'close', 'close', 'close', 'delete'];
    await expect.poll(() => loggedActions(server).map(({ action }) => action)).toEqual(names);
    expect(loggedActions(server)[0]).toMatchObject({
      world: world.id,
      text: 'Under repair',
      address: '127.0.0.1',
    });
    expect((await api.actions())[1]).toMatchObject({ action: 'close', error: 'The world is not running' });
  });

  test('a world with no owner that a fault has parked is rolled back, and plays again', async () => {
    const server = await serveLedger();
    const api = consoleOf(server);
    const { owner, world, session } = await startPlaying(server.url);
    const { revision } = await session.save();
    await (await lookInto(server.store)).updateWorld(world.id, (record) => ({ ...record, ownerId: '' }));
    await session.request('curse', 'throw');
    await closed(session, 'parked');
    await refused(owner.rollback(world.id, revision), 'forbidden');
    expect(valuesOf(await api.state(world.id))).toMatchObject({ curse: expect.any(String) });
    await api.rollBack(world.id, revision);
    await ticksPass(await enter(owner, world), 6);
  });

  test('one process reaches the worlds and players of another, and says when that hangs', async () => {
    const store = (await startRedis()).url;
    const far = await serveLedger({ store, args: ['--no-balance'] });
    const { owner, world, session } = await startPlaying(far.url);
    const [{ processId: farId }] = (await consoleOf(far).liveWorlds()).worlds;
    const near = await serveLedger({ store, args: ['--no-balance'] });
    const api = consoleOf(near);

    const notice = next(session, 'notice');
    expect(await api.announce('Back in <b>5</b>')).toEqual({ sockets: 1, silent: [] });
    expect(await notice).toEqual({ code: 'announcement', message: 'Back in <b>5</b>' });

    const bob = await guest(far.url, 'Bob');
    let visit = await enter(bob, world);
    expect((await api.players({ search: 'bob' })).rows).toMatchObject([
      { id: bob.playerId, playingIn: [world.id] },
    ]);
    const { tick } = await visit.save();
    const replay = await bob.watch(world.id, { tick });
    expect(await api.kick(bob.playerId)).toEqual({ sockets: 2, silent: [] });
    await Promise.all([closed(visit, 'kicked'), closed(replay, 'kicked')]);

    visit = await enter(bob, world);
    const seat = await bob.reserveSeat(world.id);
    await api.ban(bob.playerId, 'Griefing');
    await closed(visit, 'kicked');
    await expect(bob.join(world.id)).rejects.toMatchObject({
      code: 'banned',
      message: expect.stringContaining('Griefing'),
    });
    await expect(new Client(far.url).consumeSeatReservation(seat)).rejects.toThrow('banned');
    expect(namesOf((await api.players({ banned: true })).rows)).toEqual(['Bob']);
    await api.unban(bob.playerId);

    visit = await enter(bob, world);
    await api.revoke(bob.playerId);
    await closed(visit, 'kicked');
    await refused(bob.me(), 'unauthorized');
    expect(session.link).toBe('connected');

    const { processId: nearId } = await api.move(world.id);
    expect(nearId).not.toBe(farId);
    await ticksPass(session);
    const whereItIs = async () => (await api.world(world.id)).live?.processId;
    expect(await whereItIs()).toBe(nearId);
    await api.drain(nearId, true);
    await expect.poll(whereItIs).toBe(farId);
    const stateOfNear = async () => (await api.ops()).processes.find(({ id }) => id === nearId).state;
    expect(await stateOfNear()).toBe('drained');
    await api.drain(nearId, false);
    expect(await stateOfNear()).toBe('open');

    session.leave();
    process.kill(far.pid, 'SIGSTOP');
    try {
      expect(await api.kick(owner.playerId)).toEqual({ sockets: 0, silent: [farId] });
    } finally {
      process.kill(far.pid, 'SIGCONT');
    }
  });

  test('the CLI prints what players typed as text, and destroys nothing unasked', async () => {
    const server = await serveLedger();
    const owner = await guest(server.url, 'Eve\u202egnp');
    const world = await owner.createWorld({ game: 'ledger', name: 'Isle\u202e' });
    const session = await enter(owner, world);
    await session.request('buy', '\u001b[2J\u009b');
    const target = ['--url', server.url, '--admin-token', ADMIN_TOKEN];
    const run = (...args) => tidekeep('console', ...args, ...target);
    const printed = await Promise.all([
      run('live', '--sort', 'size'),
      run('world', world.id),
      run('state', world.id, 'receipts'),
    ]);
    for (const { status, stdout } of printed) {
      expect(status).toBe(0);
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    }
    expect(printed[1].stdout).toMatch(/owner +connected +Eve\\u202egnp/);
    expect(printed[2].stdout).toContain('[2J');

    expect(await run('delete', world.id)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('add --yes'),
    });
    // `script` gives the command a terminal.
    const command = [process.execPath, CLI, 'console', 'delete', world.id, ...target]
      .map((word) => `'${word}'`)
      .join(' ');
    const answer = (typed) => launch('sh', ['-c', `echo ${typed} | script -qec "$0" /dev/null`, command]);
    const declined = answer('no');
    expect(await declined.exited).toBe(1);
    expect(declined.stdout).toMatch(/1 player will be disconnected.*\[y\/N\]/);
    await ticksPass(session);
    expect(await run('ban', owner.playerId, '--yes')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1 connection was closed'),
    });
    expect(await answer('y').exited).toBe(0);
    await refused(consoleOf(server).world(world.id), 'not_found');
  });
});

describe('a server with SavedRooms', () => {
  test('mounts the metrics and the console, which manages its rooms', async () => {
    const server = await serveMounted();
    const api = consoleOf(server);
    expect((await fetch(`${server.url}/metrics`)).status).toBe(403);
    expect((await fetch(`${server.url}/elsewhere`)).status).toBe(404);
    const saveId = `guild:${'long-'.repeat(12)}`;
    let ann = await server.join('ann:1', { saveId });
    const stranger = await server.join(undefined, {}, 'create');
    await Promise.all([ann.request('add'), stranger.request('add')]);
    expect(await metricsOf(server)).toMatchObject({ tidekeep_rooms: 2, tidekeep_players: 2 });

    const heard = new Promise((resolve) => stranger.onMessage(ANNOUNCEMENT_MESSAGE, resolve));
    await api.announce('Hello');
    expect(await heard).toEqual({ message: 'Hello' });

    const [{ id }] = (await api.storedWorlds({ search: saveId })).rows;
    expect(await api.world(id)).toMatchObject({
      game: 'room:tally',
      endsWhenClosed: false,
      live: { roomId: ann.roomId, players: 1 },
      people: [{ name: 'Captain ann', isConnected: true }],
    });
    expect(valuesOf(await api.state(id, { path: ['secrets', 'code'] }))).toEqual({ 0: '4', 1: '2' });

    const { revision } = await ann.request('save');
    await ann.request('add');
    await api.park(id);
    await ann.left;
    await expect(server.join('ann:1', { saveId })).rejects.toThrow('parked');
    expect(valuesOf(await api.state(id, { path: ['state'] }))).toMatchObject({ count: '2' });
    await api.rollBack(id, revision);
    await api.unpark(id);
    ann = await server.join('ann:1', { saveId });
    expect(await ann.request('add')).toBe(2);
    await api.close(id);
    expect(await ann.left).toBe(closeCodes.kicked);
    expect(await api.world(id)).toMatchObject({ state: 'saved', people: [{ isConnected: false }] });

    const [passing] = (await api.liveWorlds({ search: stranger.roomId })).worlds;
    await refused(api.ban(stranger.sessionId), 'conflict');
    expect((await api.world(passing.id)).endsWhenClosed).toBe(true);
    await api.close(passing.id);
    await refused(api.world(passing.id), 'not_found');
    expect(loggedActions(server).length).toBeGreaterThan(5);
  });

  test('lets clients ride through a restart, but not one who was banned while their room was away', async () => {
    const first = await serveMounted();
    const [ann, bob] = [await first.join('ann:1'), await first.join('bob:1')];
    await Promise.all([ann.request('add'), bob.request('add')]);
    const [{ id }] = (await consoleOf(first).liveWorlds()).worlds;
    await consoleOf(first).park(id);
    expect(await consoleOf(first).ban('bob')).toMatchObject({ sockets: 0 });
    await first.stop('SIGKILL');

    const second = await serveMounted({ store: first.store });
    await consoleOf(second).unpark(id);
    const client = new Client(second.origin);
    await expect(client.reconnect(bob.reconnectionToken)).rejects.toThrow('banned');
    const back = await client.reconnect(ann.reconnectionToken);
    back.reconnection.enabled = false;
    expect(await back.request('add')).toBe(3);
    await consoleOf(second).kick('bob');
    await expect.poll(() => [...back.state.here.keys()]).toEqual([ann.sessionId]);
  });

  test("kicks, bans and revokes the server's own accounts, in rooms and in a game alike", async () => {
    const server = await serveMounted({ hasGame: true });
    const api = consoleOf(server);
    const inGame = (token) => new TidekeepClient({ url: server.gameUrl, token });
    const world = await inGame('bob:1').createWorld({ game: 'ledger' });
    const both = async (token) => [await enter(inGame(token), world), await server.join(token)];
    const witness = await server.join(undefined);
    const isOut = async ([session, room]) => {
      await closed(session, 'kicked');
      expect(await room.left).toBe(closeCodes.kicked);
      await expect.poll(() => witness.state.here.size).toBe(1);
    };

    let sockets = await both('bob:1');
    expect((await api.players({ search: 'captain b' })).rows).toMatchObject([
      { kind: 'account', account: 'bob' },
    ]);
    expect((await api.player('bob')).worlds).toHaveLength(2);
    expect(await api.kick('bob')).toMatchObject({ sockets: 2 });
    await isOut(sockets);

    sockets = await both('bob:2');
    await api.revoke('bob');
    await isOut(sockets);
    for (const token of ['bob:1', 'bob:2']) {
      await refused(inGame(token).me(), 'unauthorized');
      await expect(server.join(token)).rejects.toThrow('revoked');
    }

    sockets = await both('bob:3');
    await api.ban('bob');
    await isOut(sockets);
    await api.delete(world.id);
    await pruneGuests(await lookInto(server.store), Date.now() + 1000);
    await refused(inGame('bob:4').me(), 'banned');
    await expect(server.join('bob:4')).rejects.toThrow('banned');
    await api.unban('bob');
    await server.join('bob:4');
    await refused(inGame('bob:1').me(), 'unauthorized');

    await api.kick(witness.sessionId);
    expect(await witness.left).toBe(closeCodes.kicked);
    expect(server.stderr).not.toMatch(/bob/);
  });
});

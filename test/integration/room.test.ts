import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { matchMaker } from '@colyseus/core';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { useServer } from '../support/in-process.ts';
import { enter, unloaded } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const here = useServer();

async function newRoom(options) {
  const owner = await guest(here.url, 'Ada', { adminToken: ADMIN_TOKEN });
  const world = await owner.createWorld({ game: 'ledger', options });
  return { owner, world, ...(await here.connect(owner, world)) };
}

const stillPlays = async ({ client }) => expect(await client.request('buy', 'alive')).toHaveProperty('tick');

/** Holds each commit until the returned function is called. */
function holdCommits() {
  const commit = here.store.commit.bind(here.store);
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const spy = vi.spyOn(here.store, 'commit').mockImplementation((writes) => held.then(() => commit(writes)));
  const restore = () => {
    spy.mockRestore();
    release();
  };
  onTestFinished(restore);
  return Object.assign(restore, { spy });
}

describe('playing', () => {
  test("a joiner's first view holds their character, and every tick is patched", async () => {
    const { client, room, welcome } = await newRoom();
    expect(client.state.players.get(welcome.character).name).toBe('Ada');
    const first = client.state.tick;
    const ticks = [];
    client.onStateChange(({ tick }) => ticks.push(tick - first));
    await expect.poll(() => ticks.slice(0, 5)).toEqual([1, 2, 3, 4, 5]);
    expect(room.patchRate).toBeNull();
  });

  test('a request is answered after its patch, and a refusal carries its code', async () => {
    const { client } = await newRoom();
    const events = client.waitForMessage('events', 30_000);
    await client.request('buy', 'hat');
    expect(client.state.receipts).toBe(1);
    expect(await events).toEqual([{ bought: 'hat' }]);
    await expect(client.request('buy', 'too dear')).rejects.toMatchObject({ reason: { code: 'no_gold' } });
  });

  test('nothing is patched, answered or saved before its tick is stored', async () => {
    const { client, world } = await newRoom();
    const release = holdCommits();
    await expect.poll(() => release.spy.mock.calls.length).toBeGreaterThan(0);
    const settled = vi.fn();
    const answers = [client.request('buy', 'hat'), client.request('save')].map((answer) =>
      answer.finally(settled),
    );
    expect(await client.waitForMessage('status', 30_000)).toMatchObject({ waitingForStore: true });
    // Every frame of this world has been a tick.
    const { position } = await here.store.getWorld(world.id);
    expect([client.state.tick, settled.mock.calls.length]).toEqual([position, 0]);
    release();
    const [bought, saved] = await Promise.all(answers);
    expect(saved.tick).toBeGreaterThan(bought.tick);
  });

  test('two players who save in one tick both get an answer', async () => {
    const { client, world } = await newRoom();
    const friend = await here.connect(await guest(here.url), world);
    const saves = await Promise.all([
      client.request('save'),
      friend.client.request('save', { name: 'Ours' }),
    ]);
    expect(saves.map(({ revision }) => revision).sort()).toEqual([2, 3]);
  });

  test('a paused world takes commands but no ticks, and loads paused', async () => {
    const { client, owner, world } = await newRoom();
    await client.request('pause');
    const { tick } = client.state;
    await client.request('buy', 'hat');
    await client.waitForMessage('pulse', 30_000);
    await client.leave();
    await unloaded(here.store, world);
    const back = await here.connect(owner, world);
    expect(back.welcome.status).toMatchObject({ paused: true, characters: [{ id: 'p1', present: true }] });
    expect(back.client.state.toJSON()).toMatchObject({ tick, receipts: 1 });
    await back.client.request('resume');
    expect(back.client.state.tick).toBeGreaterThan(tick);
  });

  test('a pause belongs to who made it, also after a load', async () => {
    const { client, owner, world } = await newRoom();
    const friend = await guest(here.url);
    const first = await enter(friend, world);
    await client.request('pause');
    await first.pause();
    await first.pause();
    expect(first.status).toMatchObject({ paused: true, pausedBy: ['p1', 'p2'] });
    first.leave();
    await client.leave();
    await unloaded(here.store, world);
    const [ada, ben] = [await enter(owner, world), await enter(friend, world)];
    await ben.resume({ onlyMine: true });
    expect(ben.status).toMatchObject({ paused: true, pausedBy: ['p1'] });
    await ada.resume({ onlyMine: true });
    expect(ada.status).toMatchObject({ paused: false, pausedBy: [] });
    await ada.pause();
    await ben.resume();
    expect(ben.status).toMatchObject({ paused: false, pausedBy: [] });
  });

  test('the last leave saves, clears held input and unloads', async () => {
    const { client, owner, world } = await newRoom();
    await client.request('hold', 1);
    await client.leave();
    await unloaded(here.store, world);
    const { head, position } = await here.store.getWorld(world.id);
    expect(head).toMatchObject({ kind: 'automatic', position });
    expect((await here.connect(owner, world)).client.state.players.get('p1').held).toBe(0);
  });

  test('a world that is loaded and never entered does not tick, and unloads', async () => {
    const owner = await guest(here.url);
    const world = await owner.createWorld({ game: 'ledger' });
    await owner.reserveSeat(world.id);
    expect((await owner.getWorld(world.id)).live).toBe(true);
    await unloaded(here.store, world);
    expect(await here.store.getWorld(world.id)).toMatchObject({
      position: 0,
      head: { revision: 1, tick: 0 },
    });
  });

  test('a second tab takes over, and the player stays once although the old socket closes late', async () => {
    const first = await newRoom();
    const oldSocket = first.room.clients[0].ref;
    oldSocket.pause();
    const second = await here.connect(first.owner, first.world);
    oldSocket.resume();
    expect(await first.closed).toBe(closeCodes.replaced);
    await stillPlays(second);
    const { tick } = second.client.state;
    await expect.poll(() => second.client.state.tick).toBeGreaterThan(tick + 3);
    expect([second.client.state.players.size, second.room.clients.length]).toEqual([1, 1]);
  });

  test('after a load and a change to every collection, a second client sees what the first does', async () => {
    const { client, owner, world } = await newRoom({ notes: 50 });
    await client.leave();
    await unloaded(here.store, world);
    const complaints = [vi.spyOn(console, 'error'), vi.spyOn(console, 'warn')];
    onTestFinished(() => vi.restoreAllMocks());
    const first = await here.connect(owner, world);
    for (const [type, input] of [['shuffle'], ['rewrite', 'x'], ['shuffle'], ['hold', 1], ['pause']]) {
      await first.client.request(type, input);
    }
    const second = await here.connect(await guest(here.url), world);
    await expect.poll(() => first.client.state.players.size).toBe(2);
    expect(second.client.state.toJSON()).toEqual(first.client.state.toJSON());
    expect(second.client.state.notes.size).toBe(48);
    expect(complaints.flatMap((spy) => spy.mock.calls)).toEqual([]);
  });

  test("a joiner sees all of a world several times larger than the encoder's buffer", async () => {
    const notes = Math.ceil((3 * limits.viewBufferBytes) / 1000);
    const { client, room } = await newRoom({ notes, noteLength: 1000 });
    expect(client.state.notes.size).toBe(notes);
    expect(client.state.notes.toJSON()).toEqual(room.state.notes.toJSON());
  });
});

describe("Colyseus's dangerous defaults are closed", () => {
  test('a client that stops reading is right when it reads again', async () => {
    const { client, room, world } = await newRoom({ notes: 100, noteLength: 1000 });
    const slow = await here.connect(await guest(here.url), world);
    const seen = [];
    slow.client.onStateChange((state) =>
      seen.push(new Set([...state.notes.values()].map(({ text }) => text))),
    );
    // Corked, its frames wait in the process as they do behind a full socket.
    const stream = room.clients.get(slow.client.sessionId).ref._socket;
    stream.cork();
    for (const letter of 'abcde') await client.request('rewrite', letter);
    stream.uncork();
    await expect.poll(() => slow.client.state.notes.get('0').text[0]).toBe('e');
    const letters = seen.filter((texts) => texts.size === 1).map(([text]) => text[0]);
    expect([...new Set(letters)].join('')).toBe('abcde');
  });

  test('a client that never reads is dropped, with little held for it', async () => {
    const { client, room, world } = await newRoom({ notes: 200, noteLength: 1000 });
    const deaf = await here.connect(await guest(here.url), world);
    const socket = room.clients.get(deaf.client.sessionId).ref;
    socket._socket.cork();
    for (let count = 0; room.clients.length > 1 && count < 100; count++)
      await client.request('rewrite', 'ab'[count % 2]);
    expect(room.clients.length).toBe(1);
    expect(socket.bufferedAmount).toBeLessThan(5 * limits.unsentBytesPerClient);
    socket._socket.uncork();
    expect(await deaf.closed).toBe(closeCodes.lagging);
  });

  test.each([
    ['an unknown type of 200 characters', (client) => client.send('x'.repeat(200)), 4002],
    ["a host's own command", (client) => client.send('@join', 'Eve'), 4002],
    ['a message over the size limit', (client) => client.send('buy', 'x'.repeat(limits.messageBytes)), 1009],
    [
      'a flood',
      (client) => Array.from({ length: 20 * limits.messageBurst }, () => client.send('hold', 0)),
      4002,
    ],
  ])('%s closes that socket and no other', async (_name, misbehave, code) => {
    const good = await newRoom();
    const bad = await here.connect(await guest(here.url), good.world);
    misbehave(bad.client);
    expect(await bad.closed).toBe(code);
    await stillPlays(good);
  });

  test.each([[2], [Number.NaN], [Number.POSITIVE_INFINITY], ['1'], [{ held: 1 }], [undefined]])(
    'the input %o is refused and changes nothing',
    async (input) => {
      const { client } = await newRoom();
      client.send('hold', input);
      await expect(client.request('hold', input)).rejects.toMatchObject({ reason: { code: 'bad_request' } });
      await stillPlays({ client });
      expect(client.state.players.get('p1').held).toBe(0);
    },
  );

  test('frames of random bytes disturb nobody', async () => {
    const good = await newRoom();
    const player = await guest(here.url);
    const frame = fc.tuple(fc.integer({ min: 10, max: 24 }), fc.uint8Array({ maxLength: 12 }));
    const truncatedNumbers = [[13, 0xcb], [21, 0xcf], [13, 0xdb, 255, 255, 255, 255], [17, 0xd3], []];
    const frames = [
      ...truncatedNumbers,
      ...fc.sample(frame, { seed: 7, numRuns: 60 }).map(([code, rest]) => [code, ...rest]),
    ];
    let bad = await here.connect(player, good.world);
    for (const bytes of frames) {
      bad.client.connection.send(Uint8Array.from(bytes));
      await bad.client.request('receipts').catch(async () => {
        bad = await here.connect(player, good.world);
      });
    }
    await stillPlays(good);
    expect(await good.client.request('receipts')).toEqual(['alive']);
  });

  test.each(['create', 'joinOrCreate', 'join', 'joinById', 'reconnect'])(
    'there is no /matchmake/%s',
    async (method) => {
      const { room } = await newRoom();
      const target = method === 'joinById' || method === 'reconnect' ? room.roomId : room.roomName;
      const response = await fetch(`${here.url}/matchmake/${method}/${target}`, {
        method: 'POST',
        headers: { Origin: 'http://elsewhere.test' },
        body: '{}',
      });
      expect(response.status).toBe(404);
      expect(response.headers.has('Access-Control-Allow-Origin')).toBe(false);
    },
  );

  test('a socket opens only for an unused seat', async () => {
    const { client, room } = await newRoom();
    const paths = ['/', '/x/constructor?sessionId=x', `/x/${room.roomId}?sessionId=__proto__`];
    for (const path of [...paths, `/x/${room.roomId}?sessionId=${client.sessionId}`]) {
      const socket = new WebSocket(here.url.replace('http', 'ws') + path);
      const outcome = await new Promise((resolve) => socket.on('open', resolve).on('error', resolve));
      expect(outcome?.message).toMatch(/404/);
    }
  });

  test('a seat is no use to someone who has since been removed', async () => {
    const { owner, world, room } = await newRoom();
    const friend = await guest(here.url);
    const seat = await friend.reserveSeat(world.id, world.invite);
    await owner.removeMember(world.id, friend.playerId);
    await expect(here.colyseus.sdk.consumeSeatReservation(seat)).rejects.toMatchObject({
      code: closeCodes.removed,
    });
    expect(room.state.players.size).toBe(1);
  });

  test('setting the wall clock a day back or ahead during play changes nothing', async () => {
    const { client } = await newRoom();
    const now = Date.now.bind(Date);
    onTestFinished(() => vi.restoreAllMocks());
    for (const shiftMs of [-86_400_000, 86_400_000]) {
      vi.spyOn(Date, 'now').mockImplementation(() => now() + shiftMs);
      const [started, tick] = [performance.now(), client.state.tick];
      for (let count = 0; count < 30; count++) {
        await Promise.all([...Array.from({ length: 5 }, () => client.request('hold', 0)), sleep(50)]);
      }
      const passed = client.state.tick - tick;
      expect(passed).toBeGreaterThanOrEqual(30);
      expect(passed).toBeLessThan((performance.now() - started) / 50 + 2 * limits.catchUpTicks);
    }
  });
});

test('after 500 loads and unloads no room or listener is left', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const owner = await guest(here.url, 'Ada', { adminToken: ADMIN_TOKEN });
  const rooms = [];
  async function cycle(world, times) {
    for (let count = 0; count < times; count++) {
      const session = await owner.join(world.id);
      rooms.push(new WeakRef(matchMaker.getLocalRoomById(session.room.roomId)));
      session.leave();
      await unloaded(here.store, world);
    }
  }
  const worlds = await Promise.all(Array.from({ length: 25 }, () => owner.createWorld({ game: 'ledger' })));
  const census = () => ({
    subscriptions: matchMaker.presence.subscriptions.eventNames().length,
    worlds: here.server.host.worldCount,
    listings: matchMaker.stats.local.roomCount,
  });
  await expect.poll(census).toMatchObject({ worlds: 0, listings: 0 });
  const before = census();
  await Promise.all(worlds.map((world) => cycle(world, 20)));
  expect(rooms).toHaveLength(500);
  await expect.poll(census).toEqual(before);
  const survivors = () => {
    collect();
    return rooms.filter((room) => room.deref()).length;
  };
  await expect.poll(survivors, { interval: 250 }).toBe(0);
});

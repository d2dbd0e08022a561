import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { matchMaker } from '@colyseus/core';
import { Packr, pack } from 'msgpackr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { damagedWorld } from '../../dist/server/storage/damage.js';
import { limits } from '../../dist/shared/protocol/limits.js';
import { closeCodes } from '../../shared/protocol/room.ts';
import { bareSocket, dataFrame, doublingError, requestFrame } from '../support/frames.ts';
import { useServer } from '../support/in-process.ts';
import { enter, ticksPass, unloaded } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

// The server reads its limits from this object, so that tests need not wait or send as much.
Object.assign(limits, {
  headersMs: 1500,
  requestMs: 5000,
  joinAnswerMs: 3000,
  connectionsPerAddress: 100,
  uploadHeapMb: 64,
});

const here = useServer({ gameModules: [new URL('../support/stubborn-game.mjs', import.meta.url)] });

function lower(changes) {
  const before = { ...limits };
  Object.assign(limits, changes);
  onTestFinished(() => void Object.assign(limits, before));
}

async function newWorld(as = { adminToken: ADMIN_TOKEN }) {
  const owner = await guest(here.url, 'Ada', as);
  return { owner, world: await owner.createWorld({ game: 'ledger' }) };
}

/** Sends a request's headers, and resolves once the server waits for its body. */
async function beginRequest(method, path, { token }) {
  const headers = { Authorization: `Bearer ${token}`, Expect: '100-continue' };
  const sending = request(`${here.url}/api/${path}`, { method, headers, agent: false });
  const status = once(sending, 'response').then(
    ([response]) => response.resume().statusCode,
    () => 'cut',
  );
  onTestFinished(() => void sending.destroy());
  await once(sending, 'continue');
  return { status, finish: (body) => sending.end(body) && status };
}

describe('a socket', () => {
  test.each([
    ['an Error whose text doubles with every 13 bytes', doublingError(18)],
    ['a regular expression', new Packr({ moreTypes: true }).pack(/\p{L}/u)],
    ['hundreds of shapes of object', new Packr().pack(Array.from({ length: 300 }, (_, n) => ({ [n]: 0 })))],
  ])('that sends %s is closed before that is decoded', async (_name, payload) => {
    const { owner, world } = await newWorld();
    for (const frame of [dataFrame('pause', payload), requestFrame(1, 'pause', payload)]) {
      const { client, closed } = await here.connect(owner, world);
      client.connection.send(frame);
      expect(await Promise.race([closed, client.request('buy', 'hat').catch(() => closed)])).toBe(4002);
    }
  });

  test('may send objects as the maps that SDKs in other languages write', async () => {
    const { owner, world } = await newWorld();
    const { client } = await here.connect(owner, world);
    client.connection.send(dataFrame('save', pack({ name: 'From afar' })));
    await expect.poll(async () => (await owner.history(world.id))[0].name).toBe('From afar');
  });

  test('that floods the server with pongs is closed', async () => {
    const { owner, world } = await newWorld();
    const { socket, admitted, answer, closed } = bareSocket(here.url, await owner.reserveSeat(world.id));
    await admitted;
    answer();
    for (let count = 0; count < 20 * limits.messageBurst; count++) socket.pong();
    expect(await closed).toBe(4002);
  });

  test('that was put out counts against its address for as long as it stays open', async () => {
    lower({ socketsPerAddress: 2 });
    const { owner, world } = await newWorld({});
    const { socket, admitted, closed } = bareSocket(here.url, await owner.reserveSeat(world.id));
    await admitted;
    socket.pause();
    await enter(owner, world);
    await expect(owner.reserveSeat(world.id)).rejects.toMatchObject({ code: 'quota' });
    socket.resume();
    await closed;
    await vi.waitFor(() => owner.reserveSeat(world.id), 30_000);
  });

  test('that arrives late, for a seat that its player gave up on, does not put that player out', async () => {
    const { owner, world } = await newWorld();
    const givenUp = await owner.reserveSeat(world.id);
    const session = await enter(owner, world);
    await bareSocket(here.url, givenUp).admitted;
    await session.request('buy', 'hat');
  });

  test("whose request makes a game's schema throw is refused, not answered as if it had worked", async () => {
    const { owner, world } = await newWorld();
    const session = await enter(owner, world);
    await expect(session.request('buy', 'throws')).rejects.toMatchObject({ code: 'internal' });
  });

  test('that never answers its admission is dropped, since all that it is sent would pile up', async () => {
    const { owner, world } = await newWorld();
    expect(await bareSocket(here.url, await owner.reserveSeat(world.id)).closed).toBe(closeCodes.lagging);
    await unloaded(here.store, world);
  });

  test('that is put out while its membership is read leaves no character behind', async () => {
    const { owner, world } = await newWorld();
    const watcher = await enter(owner, world);
    const friend = await guest(here.url);
    const seat = await friend.reserveSeat(world.id, world.invite);
    const room = matchMaker.getLocalRoomById(seat.roomId);
    const getWorld = here.store.getWorld.bind(here.store);
    const spy = vi.spyOn(here.store, 'getWorld').mockImplementation(async (id) => {
      const stored = await getWorld(id);
      room.kickClient(seat.sessionId);
      return stored;
    });
    await bareSocket(here.url, seat).closed;
    spy.mockRestore();
    await ticksPass(watcher);
    expect(watcher.status.characters.filter(({ present }) => present)).toHaveLength(1);
  });
});

describe('a slow request', () => {
  test.each([
    ['PATCH', '', { name: 'Still mine' }],
    ['POST', '/rollback', { revision: 1 }],
  ])('to %s %s does nothing if its sender has stopped being the owner', async (method, rest, body) => {
    const { owner, world } = await newWorld();
    const { invite } = await owner.handOver(world.id, owner.playerId);
    const heir = await guest(here.url);
    const slow = await beginRequest(method, `worlds/${world.id}${rest}`, owner);
    await heir.reserveSeat(world.id, invite);
    expect(await slow.finish(JSON.stringify(body))).toBe(403);
    expect(await heir.getWorld(world.id)).toMatchObject({ name: world.name, revision: 1 });
  });

  test('is cut off, whether it sends nothing, half its headers or half its body', async () => {
    const starts = [
      '',
      'GET / HTTP/1.1\r\nHo',
      'POST /api/players HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{',
    ];
    const answers = starts.map(async (start) => {
      const socket = connect(here.server.port, '127.0.0.1');
      socket.write(start);
      return Buffer.concat(await socket.toArray()).toString();
    });
    for (const answer of await Promise.all(answers)) expect(answer).toMatch(/^$|^HTTP\/1.1 408/);
  });
});

test('an upload whose reading never ends, or takes all memory, is refused while play goes on', async () => {
  const { owner, world } = await newWorld();
  const session = await enter(owner, world);
  await expect(owner.importWorld(Buffer.from('hoard'))).rejects.toThrow('too much memory');
  await owner.importWorld((await owner.exportWorld(world.id)).bytes);
  lower({ uploadOpeningMs: 1000 });
  await expect(owner.importWorld(Buffer.from('hang'))).rejects.toThrow('too much time');
  await ticksPass(session);
});

test('a damaged world keeps its player neither from their others nor from making one', async () => {
  const { owner, world } = await newWorld({});
  const getWorld = here.store.getWorld.bind(here.store);
  const spy = vi
    .spyOn(here.store, 'getWorld')
    .mockImplementation((id) =>
      id === world.id ? Promise.reject(damagedWorld(id, 'its record')) : getWorld(id),
    );
  onTestFinished(() => spy.mockRestore());
  const { id } = await owner.createWorld({ game: 'ledger' });
  expect(await owner.listWorlds()).toMatchObject([{ id }]);
  expect(here.logged.join()).toContain(`World ${world.id} is damaged`);
});

describe('one address', () => {
  test('cannot hold more idle connections than its share, and others are served meanwhile', async () => {
    const open = () => connect({ port: here.server.port, host: '127.0.0.1', localAddress: '127.0.0.2' });
    const sockets = Array.from({ length: limits.connectionsPerAddress + 20 }, open);
    // Those that were let in wait to be timed out, and are told so.
    const heard = sockets.map((socket) => socket.toArray().catch(() => []));
    await newWorld();
    const letIn = (await Promise.all(heard)).filter((chunks) => chunks.length > 0);
    expect(letIn).toHaveLength(limits.connectionsPerAddress);
    expect(String(await open().end('GET /healthz HTTP/1.0\r\n\r\n').toArray())).toMatch(/200 OK/);
  });

  test('has only so many uploads under way, and a broken one gives its place back', async () => {
    lower({ uploadsPerAddress: 2 });
    const { owner, world } = await newWorld({});
    const { bytes } = await owner.exportWorld(world.id);
    const uploads = await Promise.all([1, 2, 3].map(() => beginRequest('POST', 'worlds/import', owner)));
    expect(await Promise.race(uploads.map(({ status }) => status))).toBe(429);
    expect((await Promise.all(uploads.map(({ finish }) => finish('no save')))).sort()).toEqual([
      422, 422, 429,
    ]);
    await owner.importWorld(bytes);
  });

  test('gets no more worlds for a player by asking for them all at once', async () => {
    lower({ worldsPerPlayer: 3 });
    const owner = await guest(here.url);
    await Promise.allSettled(Array.from({ length: 12 }, () => owner.createWorld({ game: 'ledger' })));
    expect((await owner.listWorlds()).length).toBeOneOf([1, 2, 3]);
  });
});

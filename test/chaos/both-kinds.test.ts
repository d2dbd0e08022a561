import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { lookInto, next, startPlaying } from '../support/ledger.ts';
import { freePort, launch } from '../support/processes.ts';
import { enter } from '../support/saved-rooms.ts';
import { emptyStore, tidekeep } from '../support/serve.ts';
import { expectNothingLost, joinAsOperator, ownersOf, playWorlds } from '../support/workers.ts';

const SERVER = fileURLToPath(new URL('../support/both-kinds-server.mjs', import.meta.url));

test.each(['lmdb', 'redis'])(
  'a game and a SavedRoom share a process and a store on %s, through a kill and a stop',
  async (kind) => {
    const settings = {
      STORE: await emptyStore(kind),
      GAME_PORT: await freePort(),
      ROOM_PORT: await freePort(),
    };
    const serve = async () => {
      const server = launch(process.execPath, [SERVER], { env: { ...process.env, ...settings } });
      await server.printed(/listening/);
      return server;
    };
    let server = await serve();
    const { session } = await startPlaying(`http://127.0.0.1:${settings.GAME_PORT}`);
    const room = await enter(`http://127.0.0.1:${settings.ROOM_PORT}`, undefined, (client) =>
      client.joinOrCreate('lobby'),
    );
    for (const [at, signal] of ['SIGKILL', 'SIGTERM'].entries()) {
      await session.request('buy', signal);
      expect(await room.request('say', signal)).toBe(at + 1);
      const back = [next(session, 'rejoined'), new Promise((resolve) => room.onReconnect.once(resolve))];
      expect(await server.stop(signal), server.stderr).toBe(signal === 'SIGTERM' ? 0 : signal);
      server = await serve();
      await Promise.all(back);
    }
    expect([await session.request('receipts'), await room.request('say', 'last')]).toEqual([
      ['SIGKILL', 'SIGTERM'],
      3,
    ]);
    const { stdout } = await tidekeep('verify', '--json', '--store', settings.STORE);
    expect(JSON.parse(stdout).filter(({ ok }) => ok)).toHaveLength(2);
  },
);

test('two such processes share a store: games move between them, and SavedRooms stay until theirs ends', async () => {
  const STORE = await emptyStore('redis');
  const serve = async (ports) => {
    const server = launch(process.execPath, [SERVER], {
      env: { ...process.env, STORE, SHARED: '1', ...ports },
    });
    await server.printed(/listening/);
    return Object.assign(server, { ports });
  };
  const newPorts = async () => ({ GAME_PORT: await freePort(), ROOM_PORT: await freePort() });
  const urlOf = (server, port) => `http://127.0.0.1:${server.ports[port]}`;
  const store = await lookInto(STORE);
  const first = await serve(await newPorts());
  const room = await enter(urlOf(first, 'ROOM_PORT'), undefined, (client) => client.joinOrCreate('lobby'));
  expect(await room.request('say', 'one')).toBe(1);
  const [roomWorld] = await store.listWorldIds();
  const firstId = (await store.getWorld(roomWorld)).owner.processId;
  const second = await serve(await newPorts());
  const friend = await enter(urlOf(second, 'ROOM_PORT'), undefined, (client) => client.joinById(room.roomId));
  const players = await playWorlds([urlOf(first, 'GAME_PORT'), urlOf(second, 'GAME_PORT')], 3);
  await expect.poll(async () => new Set(await ownersOf(store, players)).size).toBe(2);

  const placement = await joinAsOperator(STORE);
  await expect(placement.move(roomWorld)).rejects.toThrow('A SavedRoom cannot move');
  await placement.drain(firstId, true);
  await expect.poll(() => ownersOf(store, players)).not.toContain(firstId);
  expect((await store.getWorld(roomWorld)).owner.processId).toBe(firstId);
  await placement.drain(firstId, false);
  await placement.move(players[0].world.id, firstId);

  const back = [room, friend].map((each) => new Promise((resolve) => each.onReconnect.once(resolve)));
  await first.stop('SIGKILL');
  await expectNothingLost(players);
  const again = await serve(first.ports);
  await Promise.all(back);
  expect([await room.request('say', 'two'), await friend.request('say', 'one')]).toEqual([2, 1]);
  expect(await Promise.all([again.stop(), second.stop()])).toEqual([0, 0]);
});

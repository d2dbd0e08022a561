import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveLounge } from '../support/lounge.ts';
import { scratchFolder } from '../support/processes.ts';

/** The page's own code, which imports nothing but the stock SDK. */
function documentedClient() {
  const page = readFileSync(new URL('../../docs/other-engines.md', import.meta.url), 'utf8');
  const [, code] = /```js\n(.*?)```/s.exec(page);
  const sdk = new URL('../../node_modules/@colyseus/sdk/build/index.mjs', import.meta.url);
  const file = join(scratchFolder(), 'client.mjs');
  writeFileSync(file, code.replace('@colyseus/sdk', sdk.href));
  return import(file);
}

test('the client on the page for other engines joins, plays, and rejoins after a kill', async () => {
  const { post, play } = await documentedClient();
  const server = await serveLounge();
  const { url, store, port } = server;
  async function enter(name) {
    const player = { ...(await post(url, 'players', null, { name })), rooms: [], messages: [] };
    player.done = play(url, player.token, 'lounge', {
      onRoom: (room, welcome) => player.rooms.unshift({ room, welcome, guests: room.state.guests?.size }),
      onMessage: (type, message) => player.messages.push([type, message]),
    });
    await expect.poll(() => player.rooms).toHaveLength(1);
    return player;
  }
  const [ada, bo] = [await enter('Ada'), await enter('Bo')];
  const { room, welcome, guests } = bo.rooms[0];
  expect(guests).toBe(2);
  expect(welcome).toStrictEqual({
    character: 'p2',
    may: ['watch'],
    tickRate: 0,
    release: expect.any(String),
    status: { characters: expect.any(Array), paused: false, pausedBy: [], waitingForStore: false },
  });
  room.send('keep', 'the ace');
  expect(await room.request('say')).toBe(1);
  await expect(room.request('pause')).rejects.toMatchObject({ reason: { code: 'forbidden' } });
  await expect.poll(() => ada.messages).toContainEqual(['events', ['said']]);

  await server.stop('SIGKILL');
  await serveLounge({ store, port });
  await expect.poll(() => [ada.rooms.length, bo.rooms.length]).toEqual([2, 2]);
  const seen = ({ rooms: [{ room, welcome }] }) => [
    welcome.character,
    room.state.said,
    room.state.mine.secret,
  ];
  expect([seen(ada), seen(bo)]).toEqual([
    ['p1', 1, ''],
    ['p2', 1, 'the ace'],
  ]);

  ada.rooms[0].room.send('free', 'p2');
  expect(await bo.done).toBe(4103);
  ada.rooms[0].room.send('free', 'p1');
  expect(await ada.done).toBe(4103);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { closeCodes } from '../../shared/protocol/room.ts';
import { startLink } from '../support/link.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { namesIn, seesNames, sit } from '../support/saved-rooms.ts';
import { emptyStore, tidekeep } from '../support/serve.ts';
import { openForTest } from '../support/stored-worlds.ts';

const SERVER = fileURLToPath(new URL('../support/table-server.mjs', import.meta.url));
const FIRST_RELEASE = fileURLToPath(new URL('../fixtures/saved-room/card-table-0.1.0.tide', import.meta.url));

async function serveTable(store, settings = {}) {
  const port = await freePort();
  const env = { ...process.env, PORT: String(port), STORE: store, ...settings };
  const program = launch(process.execPath, ['--import', 'tsx', SERVER], { env });
  await program.printed(/listening/);
  const url = `http://127.0.0.1:${port}`;
  return Object.assign(program, { sit: (name, saveId = 'friday') => sit(url, 'table', name, { saveId }) });
}

/** Where every card is, and whose turn it is, with players by name. */
async function tableOf(room) {
  const { deck, state } = await room.request('peek');
  return {
    deck,
    market: state.market,
    players: Object.values(state.players),
    turn: state.players[state.turn].name,
  };
}

test.each([
  ['SIGTERM', 'lmdb'],
  ['SIGKILL', 'lmdb'],
  ['SIGTERM', 'redis'],
  ['SIGKILL', 'redis'],
])('after %s on %s, the table is as it was and nobody is lost', async (signal, kind) => {
  const store = await emptyStore(kind);
  const first = await serveTable(store);
  const [ann, bob, cy] = [await first.sit('ann'), await first.sit('bob'), await first.sit('cy')];
  expect(await ann.request('take')).toBe(true);
  const before = await tableOf(bob);
  await cy.leave();
  await seesNames(ann, ['ann', 'bob']);
  if (signal === 'SIGKILL') await ann.request('save');
  expect(await first.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : signal);

  const second = await serveTable(store);
  const back = await Promise.all(['cy', 'bob', 'ann'].map((name) => second.sit(name)));
  expect(await tableOf(back[0])).toEqual(before);
  expect(back.map((room) => [...room.me().hand])).toEqual(before.players.map(({ hand }) => hand).reverse());
  expect([...back[0].state.players.values()].filter(({ hand }) => hand?.length > 0)).toHaveLength(1);
  expect(await back[1].request('take')).toBe(true);
  await expect.poll(() => back[1].me().hand.length).toBe(4);
  expect(first.stderr + second.stderr).not.toMatch(/Table:|Error/);
});

test('joins through two processes at once end in one room, which a frozen owner cannot take back', async () => {
  const { url } = await startRedis();
  const servers = await Promise.all([0, 1].map(() => serveTable(url, { CREATE_MS: '1500' })));
  const names = ['a', 'b', 'c', 'd'];
  const joinAll = async () => {
    const rooms = await Promise.all(names.map((name, at) => servers[at % 2].sit(name)));
    expect(new Set(rooms.map(({ roomId }) => roomId)).size).toBe(1);
    await seesNames(rooms[0], names);
    return rooms;
  };
  for (const room of await joinAll()) await room.leave();
  const [resumed] = await joinAll();
  expect((await tableOf(resumed)).deck).toHaveLength(52 - 4 - 4 * 3);

  const own = await servers[0].sit('a', 'frozen');
  servers[0].signal('SIGSTOP');
  const moved = await servers[1].sit('a', 'frozen');
  await moved.request('take');
  await moved.request('save');
  servers[0].signal('SIGCONT');
  expect(await own.closed).toBe(closeCodes.moved);
  await moved.leave();
  expect((await servers[0].sit('a', 'frozen')).me().hand).toHaveLength(4);
});

test('while the store is away nobody is answered, and the last save waits for it', async () => {
  const redis = await startRedis();
  const link = await startLink(redis.port);
  const server = await serveTable(`redis://127.0.0.1:${link.port}`, { ALONE: '1' });
  const ann = await server.sit('ann');
  link.cut();
  const answers = ['take', 'save'].map((type) => ann.request(type, undefined, { timeout: 1500 }));
  for (const { reason } of await Promise.allSettled(answers)) expect(reason.message).toContain('timed out');
  expect(ann.me().hand).toHaveLength(3);
  const left = ann.leave();
  link.restore();
  await left;
  const store = await openForTest(redis.url);
  await expect
    .poll(async () => (await store.getWorld((await store.listWorldIds())[0])).head.revision)
    .toBeGreaterThan(1);
  expect((await server.sit('ann')).me().hand).toHaveLength(4);
});

test('a store that cannot be used stops the server at its start, with advice that names the option', async () => {
  const { url } = await startRedis('--appendonly', 'no');
  await expect(serveTable(url, { ALONE: '1' })).rejects.toThrow(/appendonly.*allowUnsafeRedis/s);
  const folder = scratchFolder();
  await serveTable(folder);
  await expect(serveTable(folder)).rejects.toThrow(/another|already/i);
});

test('a save of the first release opens, with a player who was present and one who had left', async () => {
  const store = scratchFolder();
  await tidekeep('worlds', 'import', FIRST_RELEASE, '--store', store);
  const server = await serveTable(store);
  const [bob, ann] = [await server.sit('bob'), await server.sit('ann')];
  expect(await tableOf(ann)).toEqual(JSON.parse(readFileSync(`${FIRST_RELEASE}.json`, 'utf8')));
  expect(await bob.request('take')).toBe(true);
});

test("the CLI manages a room's saves without its code, also while it is played", async () => {
  const [store, folder] = [scratchFolder(), scratchFolder()];
  const cli = async (...args) => {
    const { status, stdout, stderr } = await tidekeep(...args);
    expect({ status, stderr }).toMatchObject({ status: 0 });
    return args.includes('--json') ? JSON.parse(stdout) : stdout;
  };
  const inStore = (...args) => cli(...args, '--store', store);
  const server = await serveTable(store);
  const ann = await server.sit('ann');
  await ann.request('take');
  const { revision } = await ann.request('save');
  const [{ id, ...listed }] = await inStore('worlds', 'list', '--json');
  expect(listed).toMatchObject({ game: 'room:table', name: 'friday', live: true });

  const file = join(folder, 'table.tide');
  const [history, verified] = await Promise.all([
    inStore('worlds', 'history', id, '--json'),
    inStore('verify', '--json'),
    inStore('worlds', 'export', id, file),
    inStore('backup', join(folder, 'backup')),
  ]);
  expect(history.map((entry) => entry.revision)).toEqual(expect.arrayContaining([1, revision]));
  expect(verified).toMatchObject([{ id, ok: true }]);
  expect(await cli('inspect', file, '--json')).toMatchObject({
    game: 'room:table',
    saveId: 'friday',
    players: 1,
  });

  await inStore('worlds', 'rollback', id, '1');
  expect(await ann.closed).toBe(closeCodes.moved);
  const early = await server.sit('ann');
  expect(early.me().hand).toHaveLength(3);
  expect((await tidekeep('worlds', 'import', file, '--store', store)).stderr).toContain(
    'That saveId is taken',
  );

  await inStore('worlds', 'delete', id);
  expect(await early.closed).toBe(closeCodes.moved);
  await inStore('worlds', 'import', file, '--save-id', 'copy');
  expect((await server.sit('ann', 'copy')).me().hand).toHaveLength(4);
  expect(namesIn(await server.sit('bob'))).toEqual(['bob']);

  const restored = scratchFolder();
  await cli('restore', join(folder, 'backup'), '--store', restored);
  expect(await cli('verify', '--store', restored, '--json')).toMatchObject([{ id, ok: true }]);
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { TidekeepClient } from '../../client/net/index.ts';
import { createServer, defineGame, mirror, openStore, TidekeepError } from '../../server/index.ts';

const PAGE = 'http://localhost:5173';
const World = z.object({ tick: z.int(), names: z.array(z.string()) });
const game = defineGame({
  id: 'roll',
  world: World,
  ...mirror(World),
  create: () => ({ tick: 0, names: [] }),
  join: (world, { name }) => void world.names.push(name),
  commands: { slip: z.undefined() },
  handlers: { slip: (world) => void Object.assign(world, { undeclared: 1 }) },
});
const reducer = defineGame({ ...game, id: 'reducer', step: (world) => ({ ...world, names: [] }) });
const accounts = {
  'key-1': { id: 7, name: 'Ann' },
  'key-2': { id: 'b/ø b', name: 'Bob' },
  broken: { name: 'No id' },
};

const folder = mkdtempSync(join(tmpdir(), 'tidekeep-'));
const logged = [];
let server;
let url;

beforeAll(async () => {
  writeFileSync(join(folder, 'index.html'), 'My page');
  server = await createServer({
    games: [game, reducer],
    store: join(folder, '.store'),
    page: folder,
    port: 0,
    handleSignals: false,
    log: pino({}, { write: (line) => logged.push(line) }),
    allowOrigins: [`${PAGE}/`],
    identify: async (token) => accounts[token],
    routes(app, { requirePlayer, requireAdmin }) {
      app.get('/hello', async (request, response) => response.json((await requirePlayer(request)).name));
      app.get('/admin', (request, response) => response.json(requireAdmin(request)));
      app.get('/missing', () => Promise.reject(new TidekeepError('not_found', 'No such thing')));
    },
  });
  url = `http://127.0.0.1:${server.port}`;
});
afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

const as = (token) => new TidekeepClient({ url, token });
async function enter(client, ...args) {
  const session = await client.join(...args);
  onTestFinished(() => session.leave());
  return session;
}

test('identify decides who plays, in place of guests', async () => {
  const { id, invite } = await as('key-1').createWorld({ game: 'roll' });
  await enter(as('key-1'), id);
  await expect(as('key-2').join(id)).rejects.toThrow(TidekeepError);
  expect([...(await enter(as('key-2'), id, invite)).view.names]).toEqual(['Ann', 'Bob']);
  await expect(as('other').listWorlds()).rejects.toMatchObject({ code: 'unauthorized' });
  await expect(as().createPlayer('Guest')).rejects.toMatchObject({ code: 'forbidden' });
  await expect(as('broken').me()).rejects.toMatchObject({ code: 'internal' });
  expect(logged.join()).toContain('identify must return { id, name }');
});

test('routes of your own can ask who calls, and fail as ours do', async () => {
  const get = async (path, headers) => {
    const response = await fetch(url + path, { headers });
    return [response.status, await response.text()];
  };
  expect(await get('/hello', { Authorization: 'Bearer key-1' })).toEqual([200, '"Ann"']);
  expect([(await get('/hello'))[0], (await get('/admin'))[0]]).toEqual([401, 403]);
  expect(await get('/missing')).toEqual([404, '{"error":{"code":"not_found","message":"No such thing"}}']);
  expect(await get('/')).toEqual([200, 'My page']);
});

test('only the origins that are listed may call from a page', async () => {
  const allowed = async (Origin, method) =>
    (await fetch(`${url}/api/worlds`, { method, headers: { Origin } })).headers.get(
      'Access-Control-Allow-Origin',
    );
  expect([await allowed(PAGE, 'OPTIONS'), await allowed(PAGE, 'GET')]).toEqual([PAGE, PAGE]);
  expect([await allowed(`${PAGE}0`, 'OPTIONS'), await allowed('null', 'GET')]).toEqual([null, null]);
});

test('in development an undeclared field is reported within a second of play', async () => {
  const client = as('key-1');
  const session = await enter(client, (await client.createWorld({ game: 'roll' })).id);
  await session.request('slip');
  const slippedAt = session.view.tick;
  await expect.poll(() => logged.join()).toContain('world.undeclared would change on loading. Declare it');
  expect(Number(/At tick (\d+) the world cannot/.exec(logged.join())[1])).toBeLessThanOrEqual(slippedAt + 20);
});

test('a step that returns a new world fails its room, and the log says why', async () => {
  const client = as('key-1');
  const { id } = await client.createWorld({ game: 'reducer' });
  await expect(enter(client, id)).rejects.toThrow();
  expect(logged.join()).toContain('At tick 1, step returns a new world');
});

test('where no game allows it, an import is refused and needs no gameModules', async () => {
  await expect(as('key-1').importWorld(Buffer.from('{}'))).rejects.toMatchObject({ code: 'forbidden' });
});

test('a game that allows imports does not start without gameModules', async () => {
  const store = await openStore(join(folder, '.other'));
  onTestFinished(() => store.close());
  const games = [defineGame({ ...game, allow: { import: true } })];
  await expect(createServer({ games, store })).rejects.toThrow(/"roll" allows imports.*gameModules/);
});

test.each([true, { exprot: true }, { seed: 'yes' }])('allow: %j is a mistake', (allow) => {
  expect(() => defineGame({ ...game, allow })).toThrow('allow must be');
});

test('the client takes the ws:// address that a Colyseus client would', async () => {
  const client = new TidekeepClient({ url: url.replace('http', 'ws'), token: 'key-1' });
  expect(await client.me()).toMatchObject({ name: 'Ann' });
});

test('a request for a command that the game lacks is a bad request, and the link stays up', async () => {
  const client = as('key-1');
  const session = await enter(client, (await client.createWorld({ game: 'roll' })).id);
  await expect(session.request('slop')).rejects.toMatchObject({
    code: 'bad_request',
    message: 'The game has no command "slop"',
  });
  expect(await session.save()).toHaveProperty('revision');
});

test.each([
  ['./absent.js', /names file:.*absent\.js, and there is no such file/],
  ['../support/ledger-game.mjs', 'None of gameModules exports the game "roll"'],
])('gameModules with %s keeps the server from starting', async (path, cause) => {
  const gameModules = [new URL(path, import.meta.url)];
  await expect(createServer({ games: [game], gameModules })).rejects.toThrow(cause);
});

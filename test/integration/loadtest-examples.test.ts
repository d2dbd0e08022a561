import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { withStore } from '../../server/cli/options.ts';
import { against, botFile, loadtest } from '../support/loadtest.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, CLI, guest, serve } from '../support/serve.ts';

const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));
const CLIENT = new URL('../../dist/client/net/index.js', import.meta.url);

const RELEASED_TABLE = fileURLToPath(new URL('../support/table-server.mjs', import.meta.url));

async function startServer(path) {
  const env = { ...process.env, PORT: String(await freePort()), STORE: scratchFolder() };
  await launch(process.execPath, ['--import', 'tsx', path], { env }).printed(/http:|listening/);
  return { url: `http://127.0.0.1:${env.PORT}`, store: env.STORE };
}

test('a script plays and saves a SavedRoom', async () => {
  const bot = botFile(`
    export function join(client, { name, key, player }) {
      client.auth.token = key + player;
      return client.joinOrCreate(name, { saveId: key, name: 'Bot' });
    }
    export default function play(room, bot) {
      bot.every(300, () => bot.time('command', () => room.request('take')));
      bot.every(1000, () => bot.time('save', () => room.request('save')));
    }`);
  const { status, report } = await loadtest(
    await startServer(RELEASED_TABLE),
    '--room',
    'table',
    '--bot',
    bot,
    '--seconds',
    '4',
  );
  expect(report).toMatchObject({
    errors: [],
    rooms: 2,
    entities: { players: { fewest: 2 }, market: { fewest: 4 } },
  });
  expect(Math.min(report.timingsMs.command.count, report.timingsMs.save.count)).toBeGreaterThan(0);
  expect(status).toBe(0);
});

test('a script takes seats in the coins game, and removes its worlds', async () => {
  const server = await startServer(example('coins/server.ts'));
  const bot = botFile(`
    import { TidekeepClient } from '${CLIENT}';
    const made = new Map();
    export async function join(client, { key }) {
      const api = new TidekeepClient({ url: '${server.url}' });
      await api.createPlayer('Bot');
      if (!made.has(key)) made.set(key, { api, ...(await api.createWorld({ game: 'coins' })) });
      return client.consumeSeatReservation(await api.reserveSeat(made.get(key).id, made.get(key).invite));
    }
    export default (room, bot) => bot.every(250, () => room.send('walk', { x: bot.random() < 0.5 ? 1 : -1, y: 0 }));
    export const close = () => Promise.all([...made.values()].map(({ api, id }) => api.deleteWorld(id)));`);
  const { status, report } = await loadtest(server, '--room', 'coins', '--bot', bot);
  expect(report).toMatchObject({ errors: [], rooms: 2, entities: { players: { fewest: 2 } } });
  expect(report.ticksPerSecond.slowest).toBeGreaterThan(0);
  expect(status).toBe(0);
  expect(await withStore(server.store, (store) => store.listWorldIds())).toEqual([]);
});

test("the coins game's own bot plays it, from TypeScript", async () => {
  const env = { NODE_OPTIONS: '--import tsx', TIDEKEEP_GAMES: example('coins/game.ts') };
  const server = await serve({ env });
  const run = launch(process.execPath, [CLI, ...against(server), '--cycle', '0', '--json'], {
    env: { ...process.env, ...env },
  });
  expect(await run.exited, run.stderr).toBe(0);
  const report = JSON.parse(run.stdout);
  expect(report).toMatchObject({ subject: 'coins', errors: [] });
  expect(report.timingsMs.command.count).toBeGreaterThan(0);
  expect(run.stdout + run.stderr).not.toContain(ADMIN_TOKEN);

  // The process that opens uploads must load TypeScript too.
  const player = await guest(server.url, 'Admin', { adminToken: ADMIN_TOKEN });
  const { bytes } = await player.exportWorld((await player.createWorld({ game: 'coins' })).id);
  expect(await player.importWorld(bytes)).toMatchObject({ game: 'coins' });
});

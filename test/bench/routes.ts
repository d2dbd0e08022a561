// Every route and command: at the usual size, at ten times it, and beside many other players' worlds.
import { join } from 'node:path';
import { createState } from '../../dist/server/define-game/snapshot.js';
import { newEnemy, newObstacle, newStructure } from '../../dist/server/games/island/entities.js';
import { island } from '../../dist/server/games/island/index.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { openStore } from '../../dist/server/storage/stores/open-store.js';
import { TidekeepClient } from '../../dist/shared/net/client.js';
import { withCleanUp } from '../support/clean-up.ts';
import { scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, emptyStore, guest, serve, tidekeep } from '../support/serve.ts';
import { storesFor } from './sides.ts';
import { elapsedMs, spreadOf } from './spread.ts';
import { newOwner, played, storeCopies } from './worlds.ts';

/** A player with 5 worlds of 700 entities, the first of which has 3 named saves. */
const USUAL = { worlds: 5, saves: 3 };

/** A siege as an ordinary game, with each kind of entity so many times over. */
function stateOf(times, seed) {
  const state = structuredClone(played({ scenario: 'siege', players: 4, seed }).state);
  const { world } = state;
  const { enemies, structures, obstacles } = structuredClone(world);
  const taken = new Set([...structures, ...obstacles].map(({ tile }) => tile));
  const free = Array.from({ length: 7000 }, (_, tile) => tile).filter((tile) => !taken.has(tile));
  world.scenario = null;
  for (let copy = 1; copy < times; copy++) {
    world.enemies.push(...enemies.map(({ kind, to }) => newEnemy(world, kind, to)));
    world.structures.push(...structures.slice(0, 190).map(({ kind }) => newStructure(kind, free.pop())));
    world.obstacles.push(...obstacles.map(({ kind }) => newObstacle(kind, free.pop())));
  }
  return state;
}

async function fill(location, { times, others }, seed) {
  const store = await openStore(location);
  const owner = await newOwner(store);
  const ids = await storeCopies(store, stateOf(times, seed), owner, USUAL.worlds * times);
  const fresh = createState(island, { seed });
  for (let left = others; left > 0; left -= 50)
    await storeCopies(store, fresh, await newOwner(store), Math.min(left, 50));
  await store.close();
  return { token: owner.token, ids };
}

async function timeRoutes(url, { token, ids: [id, ...unloaded] }, times, time) {
  const owner = new TidekeepClient({ url, token, adminToken: ADMIN_TOKEN });
  const session = await owner.join(id);
  await session.pause();
  for (let count = 0; count < USUAL.saves * times; count++) await session.save(`Save ${count}`);
  const { revision } = await time('save, in a room', () => session.save());
  for (const path of ['/', '/healthz', '/readyz', '/metrics', '/api/ops', '/api/server']) {
    await time(`GET ${path}`, async () => {
      const response = await fetch(url + path, { headers: { 'X-Admin-Token': ADMIN_TOKEN } });
      if (!response.ok) throw new Error(`${path} answered ${response.status}. Run npm run build first`);
      await response.arrayBuffer();
    });
  }
  const friend = await time('POST /api/players', () => guest(url));
  await time('GET /api/players/me', () => friend.me());
  await time('PATCH /api/players/me', () => friend.renamePlayer('Friend'));
  await time('GET /api/worlds', () => owner.listWorlds());
  await time('GET /api/worlds/:id', () => owner.getWorld(id));
  await time('PATCH /api/worlds/:id', (round) => owner.changeWorld(id, { name: `Island ${round}` }));
  await time('GET history', () => owner.history(id));
  await time('POST join, live', () => owner.reserveSeat(id));
  await time('POST join, loading', (round) => owner.reserveSeat(unloaded[round]), 3);
  await time('POST invite', () => owner.replaceInvite(id));
  await friend.reserveSeat(id, (await owner.getWorld(id)).invite);
  await time('POST handover', () => owner.handOver(id, friend.playerId));
  await time('DELETE member', () => owner.removeMember(id, friend.playerId), 1);
  const made = [];
  await time('POST /api/worlds', async () => made.push(await owner.createWorld({ game: 'island' })));
  for (const { id: format } of (await owner.server()).games.find((game) => game.id === 'island').formats) {
    const { bytes, fileName } = await time(`GET export, ${format}`, () => owner.exportWorld(id, format));
    await time(`POST import, ${format}`, async () => made.push(await owner.importWorld(bytes, fileName)));
  }
  await time('DELETE /api/worlds/:id', (round) => owner.deleteWorld(made[round].id), made.length);
  const named = (await owner.history(id)).findLast(({ kind }) => kind === 'named');
  await time('DELETE revision', () => owner.deleteRevision(id, named.revision), 1);
  session.leave();
  await time('POST rollback', () => owner.rollback(id, revision), 1);
}

async function timeCommands(kind, location, { ids: [id, other] }, time) {
  const folder = scratchFolder();
  const [save, backup] = [join(folder, 'world.tide'), join(folder, 'backup')];
  const store = ['--store', location];
  const commands = {
    '--help': [],
    'worlds list': store,
    'worlds history': [id, ...store],
    'worlds export': [id, save, ...store],
    'worlds import': [save, ...store],
    'worlds rollback': [id, '1', ...store],
    'worlds link': [id, ...store],
    'worlds delete': [other, ...store],
    'worlds prune': ['--idle-days', '1', ...store],
    inspect: [save],
    convert: [save, join(folder, 'world.json')],
    replay: [id, ...store],
    verify: store,
    backup: [backup, ...store],
    restore: [backup, '--store', await emptyStore(kind)],
  };
  for (const [command, args] of Object.entries(commands)) {
    const run = async () => {
      const { status, stderr } = await tidekeep(...command.split(' '), ...args);
      if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
    };
    await time(`tidekeep ${command}`, run, 1);
  }
}

async function timeAll(kind, size, { repeats, seed }) {
  const medians = {};
  async function time(title, action, rounds = repeats) {
    const times = [];
    let result;
    for (let round = 0; round < rounds; round++) {
      times.push(
        await elapsedMs(async () => {
          result = await action(round);
        }),
      );
    }
    medians[title] = spreadOf(times).median;
    return result;
  }
  const store = await emptyStore(kind);
  const filled = await fill(store, size, seed);
  const server = await time('tidekeep serve, to start', () => serve({ store }), 1);
  await timeRoutes(server.url, filled, size.times, time);
  await time('tidekeep serve, to stop', () => server.stop(), 1);
  await timeCommands(kind, store, filled, time);
  return medians;
}

export async function routes(settings, progress) {
  const sizes = {
    usual: { times: 1, others: 0 },
    '10 times': { times: 10, others: 0 },
    [`${figure(settings.worlds)} worlds`]: { times: 1, others: settings.worlds },
  };
  const columns = {};
  for (const kind of storesFor(settings)) {
    for (const [name, size] of Object.entries(sizes)) {
      progress.say(`${kind}, ${name}`);
      columns[`${kind}, ${name}`] = await withCleanUp(() => timeAll(kind, size, settings));
    }
  }
  const results = Object.values(columns);
  return {
    title: 'Routes and commands, in ms',
    heads: ['What', ...Object.keys(columns)],
    rows: Object.keys(results[0]).map((title) => [
      title,
      ...results.map((medians) => figure(medians[title])),
    ]),
    data: { medians: columns },
  };
}

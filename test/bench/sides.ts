import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LoadTest } from '../../dist/server/loadtest/load-test.js';
import { opsProbe, processProbe } from '../../dist/server/loadtest/server-probe.js';
import { Api } from '../../dist/shared/net/api.js';
import { atEnd } from '../support/clean-up.ts';
import { freePort, launch } from '../support/processes.ts';
import { ADMIN_TOKEN, EVERY_STORE, serve } from '../support/serve.ts';
import { SCENARIOS } from './stock/rules.mjs';
import { STORES } from './stores.ts';
import { startWorkerd } from './workerd/side.ts';

const TMPFS = 0x01021994;
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const onEachStore = (name, title, side) =>
  Object.entries(STORES).map(([kind, { title: store }]) => [
    name ? `${name}-${kind}` : kind,
    { title: `${title}, ${store}`, kind, ...side },
  ]);

/** A side with a `game` is `tidekeep serve`. The others, but workerd, are the stock room's server. */
export const SIDES = Object.fromEntries([
  ['stock', { title: 'Stock room' }],
  ['workerd', { title: 'workerd', isWorkerd: true }],
  ...onEachStore('plain', 'Plain', { game: 'plain' }),
  ...onEachStore('smooth', 'Smooth', { game: 'smooth' }),
  ...onEachStore('', 'Island', { game: 'island' }),
  ...onEachStore('saved', 'SavedRoom', { deferred: [] }),
  ...onEachStore('deferred', 'Deferred', { deferred: ['x', 'y'] }),
]);

const ISLAND_SCENARIOS = ['siege', 'horde', 'calm'];
export const ALL_SCENARIOS = [...new Set([...Object.keys(SCENARIOS), ...ISLAND_SCENARIOS])];

function hasScenario({ game, isWorkerd }, scenario) {
  if (isWorkerd) return SCENARIOS[scenario]?.enemies > 0 && scenario !== 'idle';
  if (game === 'island') return ISLAND_SCENARIOS.includes(scenario);
  // A game's tick is a change, so only a Colyseus room can be idle.
  return scenario in SCENARIOS && !(game && scenario === 'idle');
}

export const sidesFor = ({ sides, scenario }) => sides.filter((name) => hasScenario(SIDES[name], scenario));

/** The `dist` of a built checkout, which is this one unless `--build` names another. */
export const distOf = ({ build = beside('../..') }, path) => resolve(build, 'dist', path);

export function storesFor({ sides }) {
  if (sides.every((name) => EVERY_STORE.includes(name))) return sides;
  throw new Error(`This benchmark has only the sides ${EVERY_STORE.join(', ')}`);
}

export async function toggleProfile(server, answer) {
  server.signal('SIGWINCH');
  await server.printed(answer);
}

export const profiling = (profile) =>
  profile && { NODE_OPTIONS: `--import ${new URL('profiler.mjs', import.meta.url)}`, PROFILE_FILE: profile };

async function startStock({ kind, deferred }, { scenario, players, seed, profile }) {
  // A SavedRoom keeps the stock room's own JSON save, which goes to another Redis than its store.
  const forJson = await STORES.redis.start();
  const store = kind ? await STORES[kind].start() : forJson;
  const saving = kind ? [store.url, ...deferred] : [];
  const port = await freePort();
  const args = [beside('stock/server.mjs'), String(port), forJson.url, scenario, ...saving];
  const server = launch(process.execPath, args, { env: { ...process.env, ...profiling(profile) } });
  await server.printed(/listening/);
  const script = beside(scenario === 'idle' ? 'stock/idle-bot.mjs' : 'stock/bot.mjs');
  const plan = { url: `http://127.0.0.1:${port}`, players, seed, room: 'stock', script };
  async function readMeters() {
    server.stdout = '';
    server.signal('SIGHUP');
    return JSON.parse((await server.printed(/^meters (.*)\n/m))[1]);
  }
  return { server, store, plan, probe: processProbe(server.pid), readMeters };
}

async function startGame({ kind, game }, settings) {
  const { scenario, players, seed, cycle = 0, profile } = settings;
  const store = settings.store ? { url: settings.store } : await STORES[kind].start();
  const gamesModule = beside(game === 'island' ? '../../dist/server/games/index.js' : 'stock/plain-game.mjs');
  const env = { TIDEKEEP_GAMES: game === 'island' ? '' : gamesModule, ...profiling(profile) };
  const cli = distOf(settings, 'server/cli/main.js');
  // The stock room never refuses a room, so ours must not either.
  const server = await serve({ store: store.url, env, cli, args: ['--max-load', '100'] });
  const admin = { url: server.url, adminToken: ADMIN_TOKEN };
  const plan = { ...admin, players, seed, game, gamesModule, scenario, cycleSeconds: cycle };
  return { server, store, plan, probe: opsProbe(new Api(admin)) };
}

/** A fresh server on a fresh store, with what a load test needs to play and to watch it. */
export function startSide(name, settings) {
  if (statfsSync(tmpdir()).type === TMPFS)
    throw new Error(`${tmpdir()} is in memory. Set TMPDIR to a folder on a disk`);
  if (SIDES[name].isWorkerd) return startWorkerd(settings);
  return (SIDES[name].game ? startGame : startStock)(SIDES[name], settings);
}

/** Rooms in play on a side, until its clean-up. */
export async function play({ plan, probe }, { rooms, warmup, workers }, onSecond) {
  const test = new LoadTest(plan, { probe, workers, onSecond });
  atEnd(() => test.close());
  await test.start();
  await test.growTo(rooms);
  await test.warmUp(warmup);
  return test;
}

import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { LoadTest } from '../../dist/server/loadtest/load-test.js';
import { opsProbe, processProbe } from '../../dist/server/loadtest/server-probe.js';
import { Api } from '../../dist/shared/net/api.js';
import { atEnd } from '../support/clean-up.ts';
import { freePort, launch } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, STORE_KINDS, serve } from '../support/serve.ts';
import { ARMIES } from './stock/rules.mjs';

const TMPFS = 0x01021994;
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export const SIDES = {
  stock: { title: 'Stock room' },
  redis: { title: 'Tidekeep, Redis', onRedis: true },
  lmdb: { title: 'Tidekeep, LMDB' },
  'host-redis': { title: 'Stock rules, Redis', onRedis: true, stockRules: true },
  'host-lmdb': { title: 'Stock rules, LMDB', stockRules: true },
};

/** The stock rules have no calm. */
export const sidesFor = ({ sides, scenario }) =>
  sides.filter((name) => scenario in ARMIES || STORE_KINDS.includes(name));

export function storesFor({ sides }) {
  if (sides.every((name) => STORE_KINDS.includes(name))) return sides;
  throw new Error(`This benchmark has only the sides ${STORE_KINDS.join(' and ')}`);
}

async function startStock({ scenario, players, seed }) {
  const redis = await startRedis();
  const port = await freePort();
  const server = launch(process.execPath, [beside('stock/server.mjs'), String(port), redis.url, scenario]);
  await server.printed(/listening/);
  const plan = {
    url: `http://127.0.0.1:${port}`,
    players,
    seed,
    room: 'stock',
    script: beside('stock/bot.mjs'),
  };
  return { server, redis, plan, probe: processProbe(server.pid) };
}

async function startOurs({ onRedis, stockRules }, { scenario, players, seed, cycle = 0, profile, store }) {
  const redis = onRedis && !store ? await startRedis() : undefined;
  const gamesModule = stockRules
    ? beside('stock/hosted-game.mjs')
    : beside('../../dist/server/games/index.js');
  const env = {
    TIDEKEEP_GAMES: stockRules ? gamesModule : '',
    ...(profile && {
      NODE_OPTIONS: `--import ${new URL('profiler.mjs', import.meta.url)}`,
      PROFILE_FILE: profile,
    }),
  };
  // The stock room never refuses a room, so ours must not either.
  const server = await serve({ store: store ?? redis?.url, env, args: ['--max-load', '100'] });
  const admin = { url: server.url, adminToken: ADMIN_TOKEN };
  const game = stockRules ? 'stock-rules' : 'island';
  const plan = { ...admin, players, seed, game, gamesModule, scenario, cycleSeconds: cycle };
  return { server, redis, plan, probe: opsProbe(new Api(admin)) };
}

/** A fresh server on a fresh store, with what a load test needs to play and to watch it. */
export function startSide(name, settings) {
  if (statfsSync(tmpdir()).type === TMPFS)
    throw new Error(`${tmpdir()} is in memory. Set TMPDIR to a folder on a disk`);
  return name === 'stock' ? startStock(settings) : startOurs(SIDES[name], settings);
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

// How long players wait when the process that runs all their rooms is killed, frozen or stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { schema, t } from '@colyseus/schema';
import { Room } from '@colyseus/sdk';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, serve } from '../support/serve.ts';
import { distOf, profiling, toggleProfile } from './sides.ts';
import { spreadOf } from './spread.ts';

const PATIENCE_MS = 60_000;

/**
 * The bots share the machine, and a whole view costs more to decode than to send. So, as in the other benchmarks,
 * every socket receives everything and one in each room decodes it.
 */
const undecoded = new Set();
const EMPTY_VIEW = new (schema({ tick: t.number() }))();
const NO_SERIALIZER = {
  handshake() {},
  setState() {},
  patch: () => [],
  getState: () => EMPTY_VIEW,
  teardown() {},
};
const receive = Room.prototype.onMessageCallback;
Room.prototype.onMessageCallback = function (event) {
  if (!this.serializer && undecoded.has(this.sessionId)) this.serializer = NO_SERIALIZER;
  receive.call(this, event);
};

function skipDecoding(client) {
  const reserveSeat = client.reserveSeat.bind(client);
  client.reserveSeat = async (...args) => {
    const seat = await reserveSeat(...args);
    undecoded.add(seat.sessionId);
    return seat;
  };
}

async function fillRoom(urls, settings, room) {
  const { scenario, players, seed } = settings;
  const load = (path) => import(pathToFileURL(distOf(settings, path)));
  const { TidekeepClient } = await load('client/net/index.js');
  const { island } = await load('server/games/island/index.js');
  const sessions = [];
  let world;
  for (let player = 0; player < players; player++) {
    // The doomed process comes first, so it gets the room and is also the first that each client asks again.
    const client = new TidekeepClient({ url: urls, adminToken: ADMIN_TOKEN });
    if (player > 0) skipDecoding(client);
    await client.createPlayer(`Bot ${player + 1}`);
    world ??= await client.createWorld({ game: 'island', scenario, seed: seed + room });
    const session = await client.join(world.id, world.invite);
    const bot = island.bot({ character: session.character, seed: seed + room * players + player });
    (sessions[0] ?? session).on('view', (view) => {
      for (const [type, input] of bot(view)) session.send(type, input);
    });
    atEnd(() => session.leave());
    sessions.push(session);
  }
  return sessions;
}

/** Resolves to the time at which the session has had a tick from its next room. */
const playingAgain = (session) =>
  new Promise((resolve) =>
    session.on('rejoined', () => session.on('view', () => resolve(performance.now()))),
  );

async function runOnce(signal, settings) {
  const redis = await startRedis();
  const cli = distOf(settings, 'server/cli/main.js');
  const start = (env) => serve({ store: redis.url, cli, env, args: ['--max-load', '100'] });
  const [doomed, survivor] = await Promise.all([
    start(),
    start(profiling(settings.profile && `${signal}.cpuprofile`)),
  ]);
  const sessions = [];
  for (let room = 0; room < settings.rooms; room++)
    sessions.push(...(await fillRoom([doomed.url, survivor.url], settings, room)));
  await sleep(1000 * (settings.warmup + Math.random()));
  if (settings.profile) await toggleProfile(survivor, /profiling/);
  const back = Promise.all(sessions.map(playingAgain));
  const cpuTimes = () => [survivor.pid, process.pid].map((pid) => processUsage(pid).cpuMs);
  const before = cpuTimes();
  const struck = performance.now();
  doomed.signal(signal);
  const times = await Promise.race([back, sleep(PATIENCE_MS, undefined, { ref: false })]);
  if (!times) throw new Error(`Some players were not back ${PATIENCE_MS / 1000} s after ${signal}`);
  const [serverCpuMs, botsCpuMs] = cpuTimes().map((cpuMs, index) => cpuMs - before[index]);
  if (settings.profile) await toggleProfile(survivor, /profiled/);
  return { waits: times.map((time) => time - struck), serverCpuMs, botsCpuMs };
}

export async function failover(settings, progress) {
  const { scenario, rooms, players, repeats, signals } = settings;
  const data = {};
  for (const signal of signals) {
    const runs = [];
    for (let round = 1; round <= repeats; round++) {
      runs.push(await withCleanUp(() => runOnce(signal, settings)));
      progress.say(`${signal}, run ${round} of ${repeats}`);
    }
    const medianOf = (field) => spreadOf(runs.map((run) => run[field])).median;
    const { median, most } = spreadOf(runs.flatMap(({ waits }) => waits));
    data[signal] = { median, most, serverCpuMs: medianOf('serverCpuMs'), botsCpuMs: medianOf('botsCpuMs') };
  }
  return {
    title: `${scenario}: ${rooms} rooms of ${players} players on the lost process, ${repeats} runs. Time until a player's next tick`,
    heads: ['Signal', 'Median, ms', 'Worst, ms', "Survivor's CPU, ms", "Bots' CPU, ms"],
    rows: signals.map((signal) => [signal, ...Object.values(data[signal]).map(figure)]),
    data,
  };
}

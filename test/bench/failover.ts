// How long players wait when the process that runs all their rooms is killed, frozen or stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { TidekeepClient } from '../../dist/client/net/index.js';
import { island } from '../../dist/server/games/island/index.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN, serve } from '../support/serve.ts';
import { spreadOf } from './spread.ts';

const SIGNALS = ['SIGKILL', 'SIGSTOP', 'SIGTERM'];
const PATIENCE_MS = 60_000;

async function fillRoom(urls, { scenario, players, seed }, room) {
  const sessions = [];
  let world;
  for (let player = 0; player < players; player++) {
    // The doomed process comes first, so it gets the room and is also the first that each client asks again.
    const client = new TidekeepClient({ url: urls, adminToken: ADMIN_TOKEN });
    await client.createPlayer(`Bot ${player + 1}`);
    world ??= await client.createWorld({ game: 'island', scenario, seed: seed + room });
    const session = await client.join(world.id, world.invite);
    const bot = island.bot({ character: session.character, seed: seed + room * players + player });
    session.on('view', (view) => {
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
  const start = () => serve({ store: redis.url, args: ['--max-load', '100'] });
  const servers = [await start(), await start()];
  const urls = servers.map(({ url }) => url);
  const sessions = [];
  for (let room = 0; room < settings.rooms; room++) sessions.push(...(await fillRoom(urls, settings, room)));
  await sleep(1000 * (settings.warmup + Math.random()));
  const back = Promise.all(sessions.map(playingAgain));
  const struck = performance.now();
  servers[0].signal(signal);
  const times = await Promise.race([back, sleep(PATIENCE_MS, undefined, { ref: false })]);
  if (!times) throw new Error(`Some players were not back ${PATIENCE_MS / 1000} s after ${signal}`);
  return times.map((time) => time - struck);
}

export async function failover(settings, progress) {
  const { scenario, rooms, players, repeats } = settings;
  const data = {};
  for (const signal of SIGNALS) {
    const waits = [];
    for (let round = 1; round <= repeats; round++) {
      waits.push(...(await withCleanUp(() => runOnce(signal, settings))));
      progress.say(`${signal}, run ${round} of ${repeats}`);
    }
    data[signal] = spreadOf(waits);
  }
  return {
    title: `${scenario}: ${rooms} rooms of ${players} players on the lost process, ${repeats} runs. Time until a player's next tick`,
    heads: ['Signal', 'Median, ms', 'Worst, ms'],
    rows: SIGNALS.map((signal) => [signal, figure(data[signal].median), figure(data[signal].most)]),
    data,
  };
}

// How long players wait when the process that runs all their rooms is killed, frozen or stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { withCleanUp } from '../support/clean-up.ts';
import { startRedis } from '../support/redis.ts';
import { serve } from '../support/serve.ts';
import { fillRoom } from './island-rooms.ts';
import { distOf, profiling, toggleProfile } from './sides.ts';
import { spreadOf } from './spread.ts';

const PATIENCE_MS = 60_000;

/** Resolves when the session has had a tick from its next room: to that time, and its longest wait for a patch so far. */
const playingAgain = (session) =>
  new Promise((resolve) => {
    let [lastAt, pauseMs, hasRejoined] = [performance.now(), 0, false];
    session.on('rejoined', () => {
      hasRejoined = true;
    });
    session.on('view', () => {
      const at = performance.now();
      [lastAt, pauseMs] = [at, Math.max(pauseMs, at - lastAt)];
      if (hasRejoined) resolve({ at, pauseMs });
    });
  });

async function runOnce(signal, settings) {
  const redis = await startRedis();
  const cli = distOf(settings, 'server/cli/main.js');
  const start = (env) =>
    serve({
      store: redis.url,
      cli,
      env: { ...env, TIDEKEEP_NO_BALANCE: 'true' },
      args: ['--max-load', '100'],
    });
  const [doomed, survivor] = await Promise.all([
    start(),
    start(profiling(settings.profile && `${signal}.cpuprofile`)),
  ]);
  const sessions = [];
  // The doomed process comes first, so it gets the rooms and is also the first that each client asks again.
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
  const [waits, pauses] = [times.map(({ at }) => at - struck), times.map(({ pauseMs }) => pauseMs)];
  return { waits, pauses, serverCpuMs, botsCpuMs };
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
    const { median: medianPause, most: longestPause } = spreadOf(runs.flatMap(({ pauses }) => pauses));
    data[signal] = {
      median,
      most,
      medianPause,
      longestPause,
      serverCpuMs: medianOf('serverCpuMs'),
      botsCpuMs: medianOf('botsCpuMs'),
    };
  }
  return {
    title: `${scenario}: ${rooms} rooms of ${players} players on the lost process, ${repeats} runs. Ms until a player has a tick from the other process, and their longest pause`,
    heads: [
      'Signal',
      'Median',
      'Worst',
      'Median pause',
      'Worst pause',
      "Survivor's CPU, ms",
      "Bots' CPU, ms",
    ],
    rows: signals.map((signal) => [signal, ...Object.values(data[signal]).map(figure)]),
    data,
  };
}

// What games of turns cost, and whether they keep their promises through kills. After `npm run build:server`:
//   npx tsx test/bench/matches.ts [load] [alarms] [kills] [--store lmdb|redis] [--matches 10000] [--seconds 30]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { wakeTask } from '../../server/core/wake-up.ts';
import { processUsage } from '../../server/loadtest/server-probe.ts';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { Api } from '../../shared/net/api.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { serveBriscola } from '../support/briscola.ts';
import { runBriscolaKills } from '../support/briscola-kills.ts';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, emptyStore, guest } from '../support/serve.ts';

const MOVE_MS = 10_000;
const ALARMS = 100_000;
const LANES = 48;

const given = (fallback) => ({ type: 'string', default: String(fallback) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    store: given('lmdb'),
    matches: given(10_000),
    seconds: given(30),
    kills: given(100),
    seed: given(1),
  },
});
const [matches, seconds, kills, seed] = [values.matches, values.seconds, values.kills, values.seed].map(
  Number,
);

const round = (value) => Math.round(value * 10) / 10;

/** What a server and these bots use during some work. */
async function measure(server, work) {
  const before = [server.pid, process.pid].map(processUsage);
  await work();
  const after = [server.pid, process.pid].map(processUsage);
  const [serverCpuPercent, botsCpuPercent] = after.map(({ cpuMs, atMs }, index) =>
    round((100 * (cpuMs - before[index].cpuMs)) / (atMs - before[index].atMs)),
  );
  const { processes } = await new Api({ url: server.url, adminToken: ADMIN_TOKEN }).ops();
  const heapMb = Math.round(processes[0].second.heapBytes / 1e6);
  return { serverCpuPercent, botsCpuPercent, serverMb: Math.round(after[0].memoryBytes / 1e6), heapMb };
}

async function load() {
  const store = await emptyStore(values.store);
  const server = await serveBriscola({ store, folder: scratchFolder() });
  const emptyMb = Math.round(processUsage(server.pid).memoryBytes / 1e6);
  const tables = new Map();
  let rejoins = 0;
  async function seat(turnSeconds) {
    const player = await guest(server.url, 'Bot', { adminToken: ADMIN_TOKEN });
    const session = await player.quickPlay({ game: 'briscola', options: { turnSeconds } });
    session.on('rejoined', () => rejoins++);
    tables.set(session.worldId, [...(tables.get(session.worldId) ?? []), session]);
    atEnd(() => session.leave());
  }
  const started = performance.now();
  // Quick play makes the worlds of one set of options one at a time, so each lane has its own.
  const refused = [];
  async function fillLane(_, lane) {
    for (let match = lane; match < matches; match += LANES) {
      for (let player = 0; player < 2; player++)
        await seat(600 - lane).catch(({ code, message }) => refused.push(code ?? message));
    }
  }
  await Promise.all(Array.from({ length: LANES }, fillLane));
  const full = [...tables.values()].filter(({ length }) => length === 2);
  const seatingSeconds = round((performance.now() - started) / 1000);
  console.log('seated', {
    matches: full.length,
    seatingSeconds,
    refused: refused.length,
    why: refused[0],
    emptyMb,
  });

  await sleep(3000);
  console.log('idle', await measure(server, () => sleep(15_000)));

  const delays = [];
  let failed = 0;
  async function play(sessions, index) {
    for (let atMs = (index / full.length) * MOVE_MS; atMs < seconds * 1000; atMs += MOVE_MS) {
      await sleep(playFrom + atMs - performance.now());
      const mover = sessions.find(({ view, character }) => view.turn === character);
      const sentAt = performance.now();
      try {
        await mover.request('play', { card: mover.mine.hand[0] });
        delays.push(performance.now() - sentAt);
      } catch {
        failed++;
      }
    }
  }
  const playFrom = performance.now() + 500;
  const usage = await measure(server, () => Promise.all(full.map(play)));
  delays.sort((a, b) => a - b);
  const [p50, p99, worst] = [0.5, 0.99, 1].map((share) =>
    round(delays[Math.ceil(share * delays.length) - 1]),
  );
  console.log('playing', { ...usage, moves: delays.length, failed, rejoins, delayMs: { p50, p99, worst } });

  const stoppedAt = performance.now();
  console.log('stopped', {
    status: await server.stop(),
    seconds: round((performance.now() - stoppedAt) / 1000),
  });
}

/** An unloaded world's alarms cost a server only its wake-up, so this stores those and leaves out the worlds. */
async function alarms() {
  for (const count of [0, ALARMS]) {
    const location = await emptyStore(values.store);
    const store = await openStore(location);
    for (let first = 0; first < count; first += 1000) {
      const dueAt = Date.now() + DAY_MS;
      await store.changeTasks(
        Array.from({ length: 1000 }, (_, index) => wakeTask(`w${first + index}`, dueAt + index)),
      );
    }
    const storeMb = round((await store.usage()).usedBytes / 1e6);
    await store.close();
    const server = await serveBriscola({ store: location, folder: scratchFolder() });
    await sleep(2000);
    const { serverCpuPercent, serverMb } = await measure(server, () => sleep(10_000));
    console.log('alarms', { count, serverCpuPercent, serverMb, storeMb });
    await server.stop();
  }
}

async function killSeries() {
  const onKill = (count) => count % 10 === 0 && console.error(`${count} kills`);
  const report = await runBriscolaKills({ kind: values.store, kills, seed, onKill });
  console.log('kills', report);
  if (report.faults.length > 0) process.exitCode = 1;
}

const parts = { load, alarms, kills: killSeries };
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await withCleanUp(parts[name]);
process.exit();

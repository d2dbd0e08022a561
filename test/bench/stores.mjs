// `node test/bench/stores.mjs lmdb|redis [seconds] [worlds at rest]`, after a build, on Linux. A store alone
// under the load of 100 worlds in play: no rules, no sockets.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '../../dist/server/persistence/ids.js';
import { openStore } from '../../dist/server/stores/open-store.js';

const [kind = 'lmdb', seconds = 60, resting = 0] = process.argv.slice(2);
const WORLDS = 100;
const TICK_MS = 50;
const TICKS_PER_SAVE = 600;
/** Played at full speed first, until journals and logs have their lasting size. */
const WARM_TICKS = 3000;

const folder = mkdtempSync(join(tmpdir(), 'tidekeep-'));
const noise = randomBytes(6000);
const preview = noise.toString('base64', 0, 1000);

async function startRedis() {
  const port = 20_000 + (process.pid % 10_000);
  const settings = `--bind 127.0.0.1 --port ${port} --appendonly yes --appendfsync always`.split(' ');
  const server = spawn('redis-server', [...settings, '--save', '', '--dir', folder]);
  process.on('exit', () => server.kill('SIGKILL'));
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (text) => /Ready to accept/.test(text) && resolve());
    server.on('exit', () => reject(new Error('Redis did not start')));
  });
  return { pid: server.pid, url: `redis://127.0.0.1:${port}` };
}

const redis = kind === 'redis' ? await startRedis() : undefined;
process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
const location = redis?.url ?? folder;
const store = await openStore(location);
await store.enlist({ id: 'bench' });

const revision = (number, position) => ({
  info: { revision: number, kind: 'automatic', position, preview },
  bytes: noise,
});

async function newWorld(revisionCount) {
  const id = newId();
  const revisions = Array.from({ length: revisionCount }, (_, i) => revision(i + 1, 0));
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  await store.createWorld({ record: { id, members: [{ playerId: id }] }, revisions, journal });
  return { worldId: id, fence: newId() };
}

for (let made = 0; made < resting; made += 100)
  await Promise.all(Array.from({ length: 100 }, () => newWorld(2)));
const worlds = await Promise.all(Array.from({ length: WORLDS }, () => newWorld(16)));
for (const { worldId, fence } of worlds) await store.acquire(worldId, { processId: 'bench', fence });

async function save({ worldId, fence }, position) {
  const infos = await store.listRevisions(worldId);
  const head = infos.at(-1);
  const verdict = await store.putRevision(worldId, fence, revision(head.revision + 1, position));
  if (verdict !== 'stored') throw new Error(verdict);
  await store.prune(worldId, { revisions: [infos[0].revision], journalTo: head.position });
}

const inputs = Array.from({ length: 997 }, (_, i) =>
  noise[i] < 90 ? noise.subarray(0, 30 + (i % 51)) : undefined,
);
let position = 0;

/** Resolves to each commit's delay, in order of size. */
async function play(target, ticks, paceMs) {
  const delays = [];
  const background = [];
  const started = performance.now();
  for (let tick = 1; tick <= ticks; tick++) {
    const from = position++;
    const writes = worlds.map(({ worldId, fence }, i) => {
      return { worldId, fence, from, to: position, bytes: inputs[(from * WORLDS + i) % inputs.length] };
    });
    const sent = performance.now();
    if (target && (await target.commit(writes)).some((verdict) => verdict !== 'stored'))
      throw new Error('Refused');
    delays.push(performance.now() - sent);
    const turn = (position % TICKS_PER_SAVE) / (TICKS_PER_SAVE / WORLDS);
    if (target && worlds[turn]) background.push(save(worlds[turn], position));
    if (target && position % 5 === 0) background.push(target.heartbeat({ id: 'bench' }));
    if (paceMs) await sleep(started + tick * paceMs - performance.now());
  }
  await Promise.all(background);
  return delays.sort((a, b) => a - b);
}

/** Redis's count takes in its rewrites, which child processes make. */
function counters() {
  const { user, system } = process.cpuUsage();
  const written = /^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${redis?.pid ?? 'self'}/io`, 'utf8'))[1];
  const redisNs = redis ? readFileSync(`/proc/${redis.pid}/schedstat`, 'utf8').split(' ')[0] : 0;
  return { cpuMs: (user + system) / 1000, redisMs: redisNs / 1e6, bytes: Number(written) };
}

async function perTick(target, ticks) {
  const before = counters();
  const delays = await play(target, ticks, TICK_MS);
  const spent = Object.entries(counters()).map(([name, value]) => [name, (value - before[name]) / ticks]);
  return { ...Object.fromEntries(spent), delays };
}

async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

await play(store, WARM_TICKS, 0);
const { cpuMs, redisMs, bytes, delays } = await perTick(store, (seconds * 1000) / TICK_MS);
const figures = {
  'GB written a day': (bytes * 86_400) / TICK_MS / 1e6,
  'Redis CPU per commit, ms': redisMs,
  'commit median, ms': delays[delays.length >> 1],
  'commit p99, ms': delays[Math.floor(delays.length * 0.99)],
  'MB stored': (await store.usage()).usedBytes / 1e6,
  "a world's last 60 s, ms": await timed(() => store.readJournal(worlds[0].worldId, position - 1200)),
  "a player's worlds, ms": await timed(() => store.listWorldIds(worlds[0].worldId)),
};
// What this script spends on its own timers and lists is not the store's.
figures['our CPU per commit, ms'] = cpuMs - (await perTick(undefined, 200)).cpuMs;
await store.close();
figures['opening and reading 100 journals, ms'] = await timed(async () => {
  const reopened = await openStore(location);
  for (const { worldId } of worlds) await reopened.readJournal(worldId, 0);
  await reopened.close();
});
for (const [name, value] of Object.entries(figures)) console.log(value.toFixed(2).padStart(9), name);
process.exit();

// What more workers add to one server, and what a move between two of them costs its players.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { openStore } from '../../dist/server/storage/stores/open-store.js';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { emptyStore, serve } from '../support/serve.ts';
import { fillRoom } from './island-rooms.ts';
import { spreadOf } from './spread.ts';

const PATIENCE_MS = 60_000;
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** With `isPaused`, each room waits for the rest, so that the server is not overloaded while they are still loading. */
async function startPlay(workers, settings, { decodes, isPaused }) {
  const args = ['--processes', String(workers), '--max-load', '100'];
  const server = await serve({ store: await emptyStore(settings.store), args });
  const fill = async (room) => {
    const sessions = await fillRoom(server.url, settings, room, { decodes });
    if (isPaused) await sessions[0].pause();
    return sessions;
  };
  const rooms = await pLimit(8).map(Array(settings.rooms).keys(), fill);
  if (isPaused) await Promise.all(rooms.map(([session]) => session.resume()));
  await sleep(1000 * settings.warmup);
  return { server, rooms };
}

async function measureWorkers(workers, settings) {
  const { server, rooms } = await startPlay(workers, settings, { decodes: false, isPaused: true });
  const store = await openStore(server.store);
  atEnd(() => store.close());
  const pids = (await store.listProcesses()).flatMap(({ worker }) => worker?.pid ?? []);
  let [patches, rejoins] = [0, 0];
  for (const [session] of rooms) {
    session.on('view', () => patches++);
    session.on('rejoined', () => rejoins++);
  }
  // A journal has one position for each stored tick.
  const read = async () => [
    sum(await Promise.all(rooms.map(async ([{ worldId }]) => (await store.getWorld(worldId)).position))),
    patches,
    ...[pids, [server.pid], [process.pid]].map(
      (group) => sum(group.map((pid) => processUsage(pid).cpuMs)) / 10,
    ),
    performance.now() / 1000,
  ];
  const before = await read();
  await sleep(1000 * settings.seconds);
  const changes = (await read()).map((value, at) => value - before[at]);
  const [ticks, sent, workersCpu, parentCpu, botsCpu] = changes.map((change) => change / changes.at(-1));
  const perRoom = { ticksPerRoom: ticks / rooms.length, patchesPerRoom: sent / rooms.length };
  return { ticks, ...perRoom, workersCpu, parentCpu, botsCpu, rejoins };
}

export async function processes(settings, progress) {
  const data = {};
  for (const workers of settings.processes) {
    data[workers] = await withCleanUp(() => measureWorkers(workers, settings));
    progress.say(`--processes ${workers}`);
  }
  const [first] = Object.values(data);
  return {
    title: `${settings.scenario}: ${settings.rooms} rooms on ${settings.store}, whose players stand still. Each second`,
    heads: [
      'Workers',
      'Ticks',
      'Ticks a room',
      'Patches a room',
      "Workers' CPU %",
      "Parent's %",
      "Bots' %",
      'Rejoins',
    ],
    rows: Object.entries(data).map(([workers, run]) => [workers, ...Object.values(run).map(figure)]),
    data,
    faults:
      first.patchesPerRoom > 19
        ? ['The first run kept every room on time, so more workers could add nothing. Raise --rooms']
        : [],
  };
}

/** An upgrade moves every world, and most of them into a worker that has only just started. */
async function measureMoves(settings) {
  const { server, rooms } = await startPlay(2, settings, { decodes: true });
  const waits = [];
  for (const session of rooms.flat()) {
    let [lastPatchAt, hasMoved] = [performance.now(), false];
    session.on('rejoined', () => {
      hasMoved = true;
    });
    session.on('view', () => {
      if (hasMoved) waits.push(performance.now() - lastPatchAt);
      [lastPatchAt, hasMoved] = [performance.now(), false];
    });
  }
  for (let round = 1; round <= settings.repeats; round++) {
    server.signal('SIGUSR2');
    const deadline = performance.now() + PATIENCE_MS;
    while (server.stderr.split('the workers are replaced').length <= round) {
      if (performance.now() > deadline) throw new Error(`The upgrade did not end: ${server.stderr}`);
      await sleep(100);
    }
    await sleep(1000);
  }
  if (server.stderr.includes('a worker has ended')) throw new Error(`A worker was lost: ${server.stderr}`);
  return waits;
}

export async function moves(settings) {
  const { scenario, rooms, players, store, repeats } = settings;
  const waits = await withCleanUp(() => measureMoves(settings));
  const { median, most } = spreadOf(waits);
  const data = { moves: waits.length / players, median, most };
  return {
    title: `${scenario}: ${rooms} rooms of ${players} players on ${store}, through ${repeats} upgrades of 2 workers. Time between a player's last patch and their next`,
    heads: ['Moves', 'Median, ms', 'Worst, ms'],
    rows: [Object.values(data).map(figure)],
    data,
  };
}

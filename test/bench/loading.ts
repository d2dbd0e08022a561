// Loading worlds with a full journal: one at a time, and then many at once beside rooms that are playing.
import { setTimeout as sleep } from 'node:timers/promises';
import { figure } from '../../dist/server/loadtest/wording.js';
import { openStore } from '../../dist/server/storage/stores/open-store.js';
import { TidekeepClient } from '../../dist/shared/net/client.js';
import { withCleanUp } from '../support/clean-up.ts';
import { emptyStore } from '../support/serve.ts';
import { play, SIDES, startSide, storesFor } from './sides.ts';
import { elapsedMs, spreadOf } from './spread.ts';
import { newOwner, played, storeCrashed } from './worlds.ts';

const TITLES = {
  coldMs: "A process's first load, the moment it listens, ms",
  firstMs: "A process's first load, after 3 s idle, ms",
  medianMs: 'Later loads, median ms',
  worstMs: 'Later loads, worst ms',
  burstMs: 'All of the burst, ms',
  quietDelayMs: "Playing rooms' worst delay before it, ms",
  burstDelayMs: "Playing rooms' worst delay during it, ms",
  burstTicks: 'Their ticks a second during it, slowest',
  burstPatches: 'Their patches a second during it',
  droppedTicks: 'Ticks that the loop gave up',
};

async function prepare(kind, settings) {
  const location = await emptyStore(kind);
  const store = await openStore(location);
  const owner = await newOwner(store);
  const run = played(settings);
  const ids = await storeCrashed(store, run, owner, 2 + settings.repeats + settings.worlds);
  await store.close();
  return { location, token: owner.token, ids, tick: run.world.tick };
}

async function startOn(kind, settings, { location, token }) {
  const side = await startSide(kind, { ...settings, store: location });
  const client = new TidekeepClient({ url: side.plan.url, token });
  await client.me();
  // The route answers once the world is loaded, replayed and in a room.
  return { side, client, load: (id) => elapsedMs(() => client.reserveSeat(id)) };
}

async function loadingOn(kind, settings) {
  const prepared = await prepare(kind, settings);
  const { ids, tick } = prepared;
  const cold = await startOn(kind, settings, prepared);
  const coldMs = await cold.load(ids.shift());
  await cold.side.server.stop();
  const { side, client, load } = await startOn(kind, settings, prepared);
  await sleep(3000);
  const singles = [];
  for (const id of ids.splice(0, 1 + settings.repeats)) singles.push(await load(id));

  const test = await play(side, settings);
  await test.measure(settings.seconds);
  const quiet = await test.result();
  let loading = true;
  const burst = elapsedMs(() => Promise.all(ids.map(load))).finally(() => {
    loading = false;
  });
  burst.catch(() => {});
  do await test.measure(2);
  while (loading);
  const during = await test.result();

  const session = await client.join(ids.at(-1));
  const replayed = session.view.tick > tick && session.notices.length === 0;
  session.leave();
  const later = spreadOf(singles.slice(1));
  return {
    coldMs,
    firstMs: singles[0],
    medianMs: later.median,
    worstMs: later.most,
    burstMs: await burst,
    quietDelayMs: quiet.timingsMs.command?.worst,
    burstDelayMs: during.timingsMs.command?.worst,
    burstTicks: during.ticksPerSecond?.slowest,
    burstPatches: during.patchesPerSecond?.mean,
    droppedTicks: during.server?.droppedTicks,
    faults: [
      ...[...quiet.errors, ...during.errors].map(({ message }) => message),
      ...(replayed ? [] : ['A journal was not replayed to its end']),
    ],
  };
}

export async function loading(settings) {
  const { scenario, worlds, rooms } = settings;
  const sides = {};
  for (const kind of storesFor(settings)) sides[kind] = await withCleanUp(() => loadingOn(kind, settings));
  const results = Object.values(sides);
  return {
    title: `Loading ${scenario} with a full journal, and a burst of ${worlds} beside ${rooms} rooms`,
    heads: ['Figure', ...Object.keys(sides).map((kind) => SIDES[kind].title)],
    rows: Object.entries(TITLES).map(([field, title]) => [
      title,
      ...results.map((side) => figure(side[field])),
    ]),
    data: { sides },
    faults: results.flatMap(({ faults }) => faults),
  };
}

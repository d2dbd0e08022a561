// What replays cost: the stored size of recorded play, the time of a seek, and live rooms' ticks beside watchers.
import { setTimeout as sleep } from 'node:timers/promises';
import { viewReader } from '../../dist/server/define-game/view/view-reader.js';
import { WATCHERS } from '../../dist/server/define-game/watching/replays.js';
import { island } from '../../dist/server/games/island/index.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { openStore } from '../../dist/server/storage/stores/open-store.js';
import { atEnd, withCleanUp } from '../support/clean-up.ts';
import { takeWorld } from '../support/past.ts';
import { ADMIN_TOKEN, emptyStore, guest, serve } from '../support/serve.ts';

const SEEKS = 100;

/** Bots play a world faster than life, and it is stored as a room would store it. */
async function record(store, id, { minutes, players, seed }) {
  const run = await takeWorld(store, island, id);
  const characters = Array.from({ length: players }, (_, index) => `p${index + 1}`);
  for (const character of characters) await run.join(character);
  const bots = characters.map((character, index) => [
    character,
    island.bot({ character, seed: seed + index }),
  ]);
  const readView = viewReader(run.simulation);
  await run.play(minutes * 1200, () => {
    const view = readView();
    return bots.flatMap(([character, bot]) =>
      bot(view).map(([type, input]) => [character, type, island.commands[type].parse(input)]),
    );
  });
  await run.release();
  const recordings = (await store.listRevisions(id)).filter(({ recording }) => recording);
  const ticks = recordings.reduce((sum, { tick, recording }) => sum + recording.toTick - tick, 0);
  const bytes = recordings.reduce((sum, info) => sum + info.bytes + JSON.stringify(info).length, 0);
  return { from: recordings[0].position, to: run.position, minutes: ticks / 1200, bytes };
}

async function kept(opening) {
  const session = await opening;
  atEnd(() => session.leave());
  return session;
}

/** Ticks a second of the slowest room, and the ticks that the server dropped. */
async function measureRooms(client, sessions, seconds) {
  const dropped = new Map();
  const before = sessions.map(({ view }) => view.tick);
  const started = performance.now();
  let load = 0;
  while (performance.now() - started < seconds * 1000) {
    await sleep(400);
    const [{ second }] = (await client.ops()).processes;
    dropped.set(second.number, second.droppedTicks);
    load = Math.max(load, second.load);
  }
  const ticks = Math.min(...sessions.map(({ view }, at) => view.tick - before[at]));
  const ticksPerSecond = (ticks * 1000) / (performance.now() - started);
  return { ticksPerSecond, dropped: [...dropped.values()].reduce((sum, each) => sum + each, 0), load };
}

export function replay(settings, progress) {
  const { scenario, rooms, seconds, seed, store: kind } = settings;
  return withCleanUp(async () => {
    const server = await serve({ store: await emptyStore(kind) });
    const store = await openStore(server.store);
    atEnd(() => store.close());
    const client = await guest(server.url, 'Watcher', { adminToken: ADMIN_TOKEN });
    const create = () => client.createWorld({ game: 'island', scenario, seed });
    const { id } = await create();
    progress.say(`Recording ${settings.minutes} minutes`);
    const recorded = await record(store, id, settings);
    let turn = 0;
    // Steps of the golden ratio spread the seeks evenly, over the hour and within each recording.
    const somewhere = () => ({
      position: recorded.from + Math.floor(((++turn * 0.618034) % 1) * (recorded.to - recorded.from)),
    });

    const live = [];
    for (let room = 0; room < rooms; room++) live.push(await kept(client.join((await create()).id)));
    await sleep(2000);
    const alone = await measureRooms(client, live, seconds);

    const watchers = [await kept(client.watch(id, somewhere()))];
    const seeksMs = [];
    for (let count = 0; count < SEEKS; count++) {
      const started = performance.now();
      await watchers[0].seek(somewhere());
      seeksMs.push(performance.now() - started);
      if (watchers[0].playback.notice) throw new Error(watchers[0].playback.notice.message);
      await sleep(60);
    }
    seeksMs.sort((a, b) => a - b);

    while (watchers.length < WATCHERS.inAll)
      watchers.push(await kept(client.watch(id, { position: recorded.from })));
    let isMeasuring = true;
    const busy = watchers.map(async (watcher, at) => {
      if (at % 2 === 1) await watcher.play(8);
      else while (isMeasuring) await watcher.seek(somewhere());
    });
    const beside = await measureRooms(client, live, seconds);
    isMeasuring = false;
    await Promise.all(busy);

    const data = { recorded, seekMs: { median: seeksMs[SEEKS / 2], worst: seeksMs.at(-1) }, alone, beside };
    const ticking = ({ ticksPerSecond, dropped, load }) =>
      `${ticksPerSecond.toFixed(1)} ticks a second, ${dropped} dropped, load up to ${Math.round(load * 100)}%`;
    return {
      title: `Replays of ${scenario} on ${kind}`,
      heads: ['Figure', 'Measured'],
      rows: [
        [`Stored for ${figure(recorded.minutes)} minutes`, `${figure(recorded.bytes / 1000)} kB`],
        ['That is, for an hour', `${figure((recorded.bytes * 60) / recorded.minutes / 1000)} kB`],
        [
          `Seek, median and worst of ${SEEKS}`,
          `${figure(data.seekMs.median)}, ${figure(data.seekMs.worst)} ms`,
        ],
        [`Slowest of ${rooms} live rooms`, ticking(alone)],
        [`Beside ${watchers.length} watchers, at 8x or seeking`, ticking(beside)],
      ],
      data,
    };
  });
}

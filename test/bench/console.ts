// How quickly the console answers beside many stored worlds and as many players, and whether a live world feels it.
// npx tsx test/bench/console.ts [lmdb|redis|postgres] [count]
import pLimit from 'p-limit';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { openStore } from '../../dist/server/storage/stores/open-store.js';
import { withCleanUp } from '../support/clean-up.ts';
import { consoleOf } from '../support/console.ts';
import { serveLedger } from '../support/ledger.ts';
import { emptyStore, guest } from '../support/serve.ts';
import { member, playerRecord, worldContents } from '../support/stored-worlds.ts';

const [kind = 'lmdb', count = '100000'] = process.argv.slice(2);
const ROUNDS = 3;

const idOf = (letter, number) => letter + String(number).padStart(19, '0');

/** Each world has four members. Their snapshots are a few bytes, since no list reads one. */
async function fill(location) {
  const store = await openStore(location);
  await pLimit(500).map(Array(Number(count)).keys(), async (number) => {
    const contents = worldContents(idOf('w', number));
    const members = [0, 1, 2, 3].map((seat) => member(idOf('p', (number + seat) % Number(count))));
    Object.assign(contents.record, { name: `Île ${number}.`, members });
    await Promise.all([store.createWorld(contents), store.putPlayer(playerRecord(idOf('p', number)))]);
  });
  await store.close();
}

await withCleanUp(async () => {
  const store = await emptyStore(kind);
  await fill(store);
  const server = await serveLedger({ store });
  const api = consoleOf(server);
  const player = await guest(server.url);
  const world = await player.createWorld({ game: 'ledger' });
  const session = await player.join(world.id);
  let [patchedAt, longestGapMs] = [performance.now(), 0];
  session.on('view', () => {
    longestGapMs = Math.max(longestGapMs, performance.now() - patchedAt);
    patchedAt = performance.now();
  });
  const last = Number(count) - 1;
  const questions = {
    'Live worlds': async () => (await api.liveWorlds()).worlds,
    'Stored worlds, a page': async () => (await api.storedWorlds()).rows,
    'One world by name, among all': async () => (await api.storedWorlds({ search: `île ${last}.` })).rows,
    'One world by id': async () => (await api.storedWorlds({ search: idOf('w', last) })).rows,
    'Parked worlds, among all': async () => (await api.storedWorlds({ parked: true })).rows,
    'Open a world': async () => [await api.world(idOf('w', last))],
    'Players, a page': async () => (await api.players()).rows,
    'One player by name, among all': async () =>
      (await api.players({ search: `zoë ${idOf('p', last)}` })).rows,
    'Open a player': async () => (await api.player(idOf('p', last))).worlds,
  };
  const results = {};
  for (const [name, ask] of Object.entries(questions)) {
    longestGapMs = 0;
    const times = [];
    const before = processUsage(server.pid);
    let rows;
    while (times.length < ROUNDS) {
      const started = performance.now();
      rows = (await ask()).length;
      times.push(Math.round(performance.now() - started));
    }
    const cpuMs = (processUsage(server.pid).cpuMs - before.cpuMs) / ROUNDS;
    await session.request('receipts');
    results[name] = {
      rows,
      'median ms': times.sort((a, b) => a - b)[1],
      'server CPU ms': Math.round(cpuMs),
      'longest gap between patches, ms': Math.round(longestGapMs),
    };
  }
  session.leave();
  console.log(`${count} worlds and players in ${kind}`);
  console.table(results);
});

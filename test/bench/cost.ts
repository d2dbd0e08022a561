// What a room costs on each side, measured from outside the server's process.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { processUsage } from '../../dist/server/loadtest/server-probe.js';
import { botsWereTheLimit, missesOf } from '../../dist/server/loadtest/verdict.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { withCleanUp } from '../support/clean-up.ts';
import { barPlot } from './bar-plot.ts';
import { play, SIDES, sidesFor, startSide, toggleProfile } from './sides.ts';
import { spreadOf, spreadText } from './spread.ts';
import { SCENARIOS, TICKS_PER_SECOND } from './stock/rules.mjs';
import { usageOfAll } from './stores.ts';

const TITLES = {
  cpuMs: 'Server CPU, ms per room-second',
  storeCpuMs: 'Database CPU, ms per room-second',
  bytesReceived: 'Bytes to each client per second',
  messagesSent: 'Messages from each client per second',
  memoryKb: 'Memory per room, kB',
  storedBytes: 'Given to the store, bytes per room-second',
  diskKb: 'Written to disk, kB per room-second',
  patchDelayMs: 'Patch to socket, median ms',
  commitMedianMs: 'Commit, median ms',
  commitP99Ms: 'Commit, p99 ms',
  delayMedianMs: 'Command to patch, median ms',
  delayP99Ms: 'Command to patch, p99 ms',
  ticks: 'Ticks a second, slowest room',
  patches: 'Patches a second',
  enemies: 'Enemies in a room',
  standing: 'Structures and obstacles',
  botsCpuMs: "Bots' CPU, ms per room-second",
  botsLoad: "Bots' load, %",
};
const RATIOS = { cpuMs: 'Times less CPU', bytesReceived: 'Times fewer bytes', memoryKb: 'Times less memory' };

const usageOf = ({ pid }) => ({ ...usageOfAll([pid]), ...processUsage(pid) });

/** A room's count can be a tick off at each end of the measurement. */
const fullPace = (seconds) => TICKS_PER_SECOND - Math.max(0.2, 2 / seconds);

/** Why a run's figures cannot be set beside another's. */
export function faultsOf(seen, { scenario, players, seconds }, minTicks = fullPace(seconds)) {
  if (scenario === 'idle') return seen.errors.map(({ message }) => message);
  const faults = [
    ...missesOf(seen, { minTicks, maxDelayMs: Infinity }),
    ...seen.errors.map(({ message }) => message),
  ];
  const { enemies, structures, obstacles, cells, players: present } = seen.entities;
  const expected = SCENARIOS[scenario];
  const standing = structures?.mean + obstacles?.mean;
  if (botsWereTheLimit(seen)) faults.push('The bots were the limit');
  if (!(seen.ticksPerSecond?.mean < TICKS_PER_SECOND + 1)) faults.push('Rooms did not tick at their pace');
  if (present?.fewest !== players) faults.push(`A room had ${present?.fewest} players`);
  if (expected?.enemies && !(enemies?.fewest >= expected.enemies))
    faults.push(`A room had ${enemies?.fewest} enemies`);
  if (expected?.standing && !(standing > expected.standing - 1))
    faults.push(`Rooms had ${standing} structures and obstacles`);
  if (expected?.cells && cells?.fewest !== expected.cells) faults.push(`A room had ${cells?.fewest} cells`);
  return faults;
}

async function runOnce(name, settings, onSecond) {
  const { rooms, seconds } = settings;
  const profile =
    settings.profile && name !== 'workerd' && resolve(`${settings.scenario}-${name}.cpuprofile`);
  const side = await startSide(name, { ...settings, profile });
  const usages = () => [usageOf(side.server), usageOfAll(side.store?.pids?.() ?? [])];
  const empty = usageOf(side.server);
  const test = await (side.play?.(settings) ?? play(side, settings, onSecond));
  if (profile) await toggleProfile(side.server, /profiling/);
  const metersBefore = await side.readMeters?.();
  const before = usages();
  await test.measure(seconds);
  const after = usages();
  const meters = await side.readMeters?.();
  const seen = await test.result();
  if (profile) await toggleProfile(side.server, /profiled/);
  const perSecond = (field, of) =>
    (1000 * (after[of][field] - before[of][field])) / (after[0].atMs - before[0].atMs);
  const { timingsMs, entities } = seen;
  const figures = {
    cpuMs: perSecond('cpuMs', 0) / rooms,
    storeCpuMs: perSecond('cpuMs', 1) / rooms,
    bytesReceived: seen.bytesPerClientPerSecond.received,
    messagesSent: seen.messagesPerClientPerSecond,
    memoryKb: (after[0].memoryBytes - empty.memoryBytes) / 1000 / rooms,
    storedBytes: SIDES[name].deferred && (meters.storedBytes - metersBefore.storedBytes) / seconds / rooms,
    diskKb: (perSecond('diskBytes', 0) + perSecond('diskBytes', 1)) / 1000 / rooms,
    patchDelayMs: meters?.patchDelayMs,
    commitMedianMs: timingsMs.commit?.median,
    commitP99Ms: timingsMs.commit?.p99,
    delayMedianMs: timingsMs.command?.median,
    delayP99Ms: timingsMs.command?.p99,
    ticks: seen.ticksPerSecond?.slowest,
    patches: seen.patchesPerSecond?.mean,
    enemies: entities.enemies?.mean,
    standing: entities.structures?.mean + entities.obstacles?.mean,
    botsCpuMs: (seen.botsCpuPercent * 10) / rooms,
    botsLoad: seen.botsLoadPercent,
  };
  return { side: name, figures, faults: faultsOf(seen, settings) };
}

function summarise(runs, names) {
  const column = (name, field) =>
    runs.filter(({ side }) => side === name).map(({ figures }) => figures[field]);
  const each = (fields, value) =>
    Object.fromEntries(Object.keys(fields).map((field) => [field, spreadOf(value(field))]));
  // A run is set against the stock run of its own round, which shared the machine's mood.
  const ratios = (name) =>
    each(RATIOS, (field) => column('stock', field).map((stock, round) => stock / column(name, field)[round]));
  return Object.fromEntries(
    names.map((name) => [
      name,
      { ...each(TITLES, (field) => column(name, field)), ...(name !== 'stock' && { ratios: ratios(name) }) },
    ]),
  );
}

export async function cost(settings, progress) {
  const { scenario, rooms, players, seconds, repeats, svg } = settings;
  const names = sidesFor(settings);
  const runs = [];
  for (let round = 1; round <= repeats; round++) {
    for (const name of names) {
      const run = await withCleanUp(() => runOnce(name, settings, progress.show));
      progress.say(
        `${SIDES[name].title}, run ${round} of ${repeats}: ${figure(run.figures.cpuMs)} ms per room-second`,
      );
      runs.push(run);
    }
  }
  const sides = summarise(runs, names);
  const title = `${scenario}: ${rooms} rooms of ${players} players`;
  if (svg) {
    const bars = (field) => ({
      title: TITLES[field],
      bars: names.map((name) => ({ label: SIDES[name].title, ...sides[name][field] })),
    });
    writeFileSync(svg, barPlot(title, [bars('cpuMs'), bars('bytesReceived')]));
  }
  const rowsOf = (titles, of) =>
    Object.entries(titles).map(([field, text]) => [
      text,
      ...names.map((name) => spreadText(of(sides[name])?.[field])),
    ]);
  return {
    title: `${title}, ${repeats} x ${seconds} s. Median (range)`,
    heads: ['Figure', ...names.map((name) => SIDES[name].title)],
    rows: [...rowsOf(TITLES, (side) => side), ...(sides.stock ? rowsOf(RATIOS, (side) => side.ratios) : [])],
    data: { sides, runs },
    faults: runs.flatMap(({ side, faults }) => faults.map((fault) => `${SIDES[side].title}: ${fault}`)),
  };
}

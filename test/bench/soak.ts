// Memory over a long run in which every room keeps saving, unloading and loading again.
import { writeFileSync } from 'node:fs';
import { linePlot } from '../../dist/server/loadtest/plot.js';
import { figure, megabytes } from '../../dist/server/loadtest/wording.js';
import { Api } from '../../dist/shared/net/api.js';
import { withCleanUp } from '../support/clean-up.ts';
import { play, SIDES, startSide } from './sides.ts';
import { spreadOf } from './spread.ts';

const PERIODS = 10;
/** From the middle of the run to its end. */
const MOST_HEAP_GROWTH = 1.1;

async function soakSide(name, settings, progress) {
  const side = await startSide(name, settings);
  const seconds = [];
  const test = await play(side, settings, (moment) => {
    progress.show?.(moment);
    if (moment.phase === 'measuring' && moment.server) seconds.push({ at: moment.second, ...moment.server });
  });
  const periods = [];
  const length = Math.ceil(settings.seconds / PERIODS);
  for (let period = 1; period <= PERIODS; period++) {
    await test.measure(length);
    const { errors, timingsMs, ticksPerSecond } = await test.result();
    const own = seconds.splice(0);
    const column = (field) => spreadOf(own.map((second) => megabytes(second[field])));
    periods.push({
      untilSecond: period * length,
      residentMb: column('memoryBytes')?.median,
      // The heap is at its smallest just after a collection, when it holds only what is kept.
      heapMb: column('heapBytes')?.least,
      storeMb: megabytes((await new Api(side.plan).ops()).store.usedBytes),
      loads: timingsMs.load?.count ?? 0,
      ticks: ticksPerSecond?.mean,
      errors,
    });
    progress.say(`${SIDES[name].title}, ${period * length} s: ${figure(periods.at(-1).residentMb)} MB`);
  }
  return periods;
}

function faultsOf(periods) {
  const floor = (some) => Math.min(...some.map(({ heapMb }) => heapMb));
  const growth = floor(periods.slice(-2)) / floor(periods.slice(PERIODS / 2 - 2, PERIODS / 2));
  return [
    ...periods.flatMap(({ errors }) => errors.map(({ message }) => message)),
    ...(growth <= MOST_HEAP_GROWTH ? [] : [`The heap grew ${figure(growth)} times in the second half`]),
  ];
}

export async function soak(settings, progress) {
  const { scenario, rooms, cycle, svg } = settings;
  if (settings.sides.includes('stock')) throw new Error('A stock room cannot resume, so it cannot soak');
  const sides = {};
  for (const name of settings.sides)
    sides[name] = await withCleanUp(() => soakSide(name, settings, progress));
  const each = (use) => Object.entries(sides).flatMap(([name, periods]) => use(SIDES[name].title, periods));
  const title = `${rooms} ${scenario} rooms that unload and resume every ${cycle} s`;
  if (svg) {
    const line = (label, periods, field) => ({
      label,
      points: periods.map((at) => [at.untilSecond / 60, at[field]]),
    });
    const lines = each((side, periods) => [
      line(`${side}: resident`, periods, 'residentMb'),
      line('heap', periods, 'heapMb'),
    ]);
    writeFileSync(
      svg,
      linePlot({ title: `Memory, MB: ${rooms} rooms coming and going`, xLabel: 'minutes', lines }),
    );
  }
  return {
    title,
    heads: ['Side', 'Until second', 'Resident MB', 'Least heap MB', 'Store MB', 'Loads', 'Ticks/s'],
    rows: each((side, periods) =>
      periods.map(({ errors, ...numbers }) => [side, ...Object.values(numbers).map(figure)]),
    ),
    data: { sides },
    faults: each((side, periods) => faultsOf(periods).map((fault) => `${side}: ${fault}`)),
  };
}

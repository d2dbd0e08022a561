import { cpus } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { printTable, progressPrinter } from '../../dist/server/cli/loadtest-report.js';
import { wholeNumber } from '../../dist/server/cli/options.js';
import { cost } from './cost.ts';
import { failover } from './failover.ts';
import { loading } from './loading.ts';
import { moves, processes } from './processes.ts';
import { ramp } from './ramp.ts';
import { replay } from './replay.ts';
import { routes } from './routes.ts';
import { series } from './series.ts';
import { ALL_SCENARIOS, SIDES } from './sides.ts';
import { snapshot } from './snapshot.ts';
import { soak } from './soak.ts';
import { STORES } from './stores.ts';

const program = new Command('npm run bench --');
const machine = `${cpus().length} ${process.arch} cores, Node ${process.versions.node}`;

function sideList(text) {
  const onBoth = (name) => (`${name}-redis` in SIDES ? [`${name}-redis`, `${name}-lmdb`] : name);
  const names = text.split(',').flatMap(onBoth);
  if (names.every((name) => name in SIDES)) return names;
  throw new InvalidArgumentError(`Choose among ${Object.keys(SIDES).join(', ')}.`);
}

const count = (flags, description, min = 1) => new Option(flags, description).argParser(wholeNumber(min));
const OPTIONS = {
  scenario: () => new Option('--scenario <name>', 'what the rooms hold').choices(ALL_SCENARIOS),
  sides: () => new Option('--sides <list>', Object.keys(SIDES).join(', ')).argParser(sideList),
  rooms: () => count('--rooms <number>', 'rooms in play'),
  players: () => count('--players <number>', 'bots in each'),
  seconds: () => count('--seconds <number>', 'how long to measure'),
  warmup: () => count('--warmup <seconds>', 'how long to play before that', 0),
  repeats: () => count('--repeats <number>', 'how many times'),
  build: () => new Option('--build <folder>', 'another built checkout, whose server runs the island'),
  worlds: () => count('--worlds <number>', 'stored worlds'),
  minutes: () => count('--minutes <number>', 'how much play to record'),
  most: () => count('--most <rooms>', 'where the ramp ends'),
  cycle: () => count('--cycle <seconds>', 'how long a room plays before it unloads and resumes'),
  seed: () => count('--seed <number>', 'for worlds and bots', 0),
  workers: () => count('--workers <number>', 'processes for the bots'),
  signals: () =>
    new Option('--signals <list>', 'what the process is sent').argParser((text) => text.split(',')),
  store: () =>
    new Option('--store <kind>', 'what the server stores in').choices(['lmdb', 'redis', 'postgres']),
  processes: () =>
    new Option('--processes <list>', 'numbers of workers').argParser((text) =>
      text.split(',').map(wholeNumber(1)),
    ),
  profile: () => new Option('--profile', 'write a .cpuprofile of each server, which costs some CPU'),
  svg: () => new Option('--svg <file>', 'write a plot'),
};

/** A benchmark resolves to a table, the data behind it, and whatever makes its figures unsound. */
function add(name, description, benchmark, defaults) {
  const command = program.command(name, { isDefault: name === 'cost' }).description(description);
  for (const [option, value] of Object.entries(defaults)) command.addOption(OPTIONS[option]().default(value));
  command.option('--json', 'print JSON').action(async (settings) => {
    const { show, clear } = progressPrinter();
    const say = (line) => {
      clear();
      console.error(line);
    };
    const progress = { show: process.stderr.isTTY ? show : undefined, say };
    const { title, data, faults = [], ...table } = await benchmark(settings, progress).finally(clear);
    if (settings.json) console.log(JSON.stringify({ machine, settings, ...data, faults }, null, 2));
    else {
      console.log(`\n${title}. ${machine}\n`);
      printTable(table);
    }
    for (const fault of faults) console.error(`UNSOUND: ${fault}`);
    if (faults.length > 0) process.exitCode = 1;
  });
}

const playing = { scenario: 'siege', rooms: 50, players: 4, warmup: 10, seed: 1, workers: 1 };
const stores = ['redis', 'lmdb'];
const everySide = ['stock', 'plain-redis', 'plain-lmdb', ...stores];

// Both sides save every 30 s, so each run counts one save of each room.
add('cost', "a room's CPU, bytes, memory and disk, ours against stock", cost, {
  ...playing,
  sides: everySide,
  seconds: 30,
  repeats: 3,
  build: undefined,
  profile: undefined,
  svg: undefined,
});
add('stores', "each store's CPU, delay and disk", cost, {
  ...playing,
  sides: Object.keys(STORES),
  seconds: 30,
  repeats: 1,
});
add('ramp', 'the most rooms that each side holds', ramp, {
  ...playing,
  sides: everySide,
  rooms: 40,
  seconds: 10,
  most: 2000,
  svg: undefined,
});
add('snapshot', "a snapshot's time and size, ours against stock", snapshot, {
  scenario: 'siege',
  players: 4,
  seed: 1,
  repeats: 300,
});
add('loading', 'loading worlds with a full journal, beside rooms in play', loading, {
  ...playing,
  sides: stores,
  rooms: 50,
  seconds: 5,
  repeats: 20,
  worlds: 100,
});
add('soak', 'memory over time, with rooms coming and going', soak, {
  ...playing,
  sides: ['lmdb'],
  rooms: 100,
  seconds: 1200,
  cycle: 30,
  svg: undefined,
});
add('routes', 'every route and command, at three sizes', routes, {
  sides: stores,
  worlds: 10_000,
  repeats: 5,
  seed: 1,
});
add('failover', 'how long players wait when their process is killed, frozen or stopped', failover, {
  scenario: 'siege',
  rooms: 10,
  players: 4,
  warmup: 14,
  signals: ['SIGKILL', 'SIGSTOP', 'SIGTERM'],
  build: undefined,
  profile: undefined,
  repeats: 3,
  seed: 1,
});
add('replay', "a recording's size, a seek's time, and live rooms beside the most watchers", replay, {
  scenario: 'siege',
  store: 'lmdb',
  minutes: 60,
  players: 4,
  rooms: 20,
  seconds: 5,
  seed: 1,
});
add('processes', 'what more workers add to a server that one core cannot keep on time', processes, {
  scenario: 'horde',
  rooms: 200,
  players: 1,
  processes: [1, 2],
  store: 'lmdb',
  warmup: 3,
  seconds: 6,
  seed: 1,
});
add('moves', 'how long players wait when their world moves to another worker', moves, {
  scenario: 'siege',
  rooms: 20,
  players: 4,
  store: 'lmdb',
  warmup: 5,
  repeats: 2,
  seed: 1,
});
program
  .command('series')
  .description("the suite's series of kills, at their full length")
  .addOption(count('--kills <number>', 'in each series').default(20))
  .addOption(OPTIONS.seed().default(1))
  .action(series);

await program.parseAsync();

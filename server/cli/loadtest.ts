import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { Api } from '../../shared/net/api.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Game } from '../define-game/define-game.ts';
import { games as ownGames } from '../games/index.ts';
import type { GamePlan, Plan, RoomPlan } from '../loadtest/plan.ts';
import { opsProbe, processProbe, type ServerProbe } from '../loadtest/server-probe.ts';
import { httpUrl, setting, wholeNumber } from './options.ts';
import { printable } from './printable.ts';
import { printJson } from './table.ts';

interface LoadtestOptions {
  url: string;
  adminToken?: string;
  games?: string;
  game?: string;
  scenario?: string;
  cycle?: number;
  room?: string;
  bot?: string;
  serverPid?: number;
  rooms: number;
  players: number;
  seconds: number;
  warmup: number;
  ramp?: number;
  seed: number;
  workers: number;
  minTicks?: number;
  maxDelayMs: number;
  json?: boolean;
  html?: string;
}

type Subject = { plan: Plan; probe?: ServerProbe };

const OWN_GAMES = fileURLToPath(new URL('../games/index.js', import.meta.url));
const USUAL_RAMP = 2000;
const USUAL_CYCLE_SECONDS = 30;
/** These measure play alone. */
const STEADY_SCENARIOS = ['siege', 'horde'];

function amount(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a number, such as 19.5.');
}

/** Checked before the test, whose report would otherwise be lost at its end. */
function requireWritableFile(path: string): void {
  const found = statSync(resolve(path), { throwIfNoEntry: false });
  if (found?.isDirectory() || path.endsWith('/') || path.endsWith(sep))
    throw new Error(
      `--html needs the name of a file, such as ${join(path, 'report.html')}, and not a folder`,
    );
  accessSync(found ? path : dirname(resolve(path)), constants.W_OK);
}

async function gameSubject(games: readonly Game[], options: LoadtestOptions): Promise<Subject> {
  const { url, adminToken, scenario, players, seed, seconds } = options;
  if (!adminToken) throw new Error("Give the server's --admin-token, or --room and --bot for another server");
  const api = new Api({ url, adminToken });
  const probe = opsProbe(api);
  await probe();
  const hosted = (await api.server()).games;
  const suits = hosted.filter(({ scenarios }) => !scenario || scenarios.includes(scenario));
  if (suits.length === 0) {
    const known = hosted.flatMap(({ scenarios }) => scenarios).join(', ') || 'none';
    throw new Error(`The server has no scenario "${scenario}". It has: ${known}`);
  }
  const id = options.game ?? suits[0]?.id ?? '';
  const info = hosted.find((each) => each.id === id);
  if (!info)
    throw new Error(`The server has no game "${id}". It has: ${hosted.map((each) => each.id).join(', ')}`);
  if (players > info.maxPlayers) throw new Error(`${id} takes at most ${info.maxPlayers} --players`);
  const game = games.find((each) => each.id === id);
  if (!game) throw new Error(`Give the module of ${id} with --games, for its bot`);
  if (!game.bot) throw new Error(`${id} has no bot. Add one to its defineGame`);
  const usualCycle = STEADY_SCENARIOS.includes(scenario ?? '') ? 0 : Math.min(USUAL_CYCLE_SECONDS, seconds);
  const cycleSeconds = options.cycle ?? usualCycle;
  const gamesModule = options.games && !ownGames.includes(game) ? resolve(options.games) : OWN_GAMES;
  const plan: GamePlan = { url, players, seed, game: id, gamesModule, scenario, adminToken, cycleSeconds };
  return { plan, probe };
}

function roomSubject({ url, players, seed, room, bot, serverPid }: LoadtestOptions): Subject {
  if (!room || !bot) throw new Error('--room and --bot go together');
  if (!existsSync(bot)) throw new Error(`There is no file ${bot}`);
  if (serverPid && !existsSync(`/proc/${serverPid}`))
    throw new Error(`--server-pid needs Linux, and a running process ${serverPid}`);
  const plan: RoomPlan = { url, players, seed, room, script: resolve(bot) };
  return { plan, probe: serverPid ? processProbe(serverPid) : undefined };
}

/** The first signal lets the test remove its worlds. npm passes Ctrl-C on, so one more at once is the same. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const interrupt = () => {
    if (firstAt === undefined) console.error('\nStopping, and removing what the test made');
    firstAt ??= performance.now();
    if (performance.now() - firstAt > 2000) process.exit(130);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

async function loadtest(games: readonly Game[], options: LoadtestOptions): Promise<void> {
  const {
    rooms,
    seconds,
    warmup: warmupSeconds,
    ramp: rampTo,
    minTicks,
    maxDelayMs,
    workers,
    html,
  } = options;
  if (rampTo && rampTo < rooms)
    throw new Error(`The ramp starts at ${rooms} --rooms, so it cannot end at ${rampTo}`);
  if (html !== undefined) requireWritableFile(html);
  const { plan, probe } =
    options.room || options.bot ? roomSubject(options) : await gameSubject(games, options);
  const [{ runLoadTest }, { printReport, progressPrinter }, { htmlReport }] = await Promise.all([
    import('../loadtest/run.ts'),
    import('./loadtest-report.ts'),
    import('../loadtest/report-html.ts'),
  ]);
  const progress = progressPrinter();
  const schedule = { rooms, seconds, warmupSeconds, rampTo, minTicks, maxDelayMs };
  const surroundings = { workers, probe, signal: interruption(), onSecond: progress.show };
  const report = await runLoadTest(plan, schedule, surroundings).finally(progress.clear);
  if (options.json) printJson(report);
  else printReport(report);
  if (html) writeFileSync(html, htmlReport(report));
  if (report.ok) return;
  const cause = report.interrupted ? 'Interrupted' : (report.errors[0]?.message ?? report.misses[0]);
  // Not thrown, because exiting at once would cut a long report short in a pipe.
  console.error(`tidekeep: the load test failed: ${printable(cause ?? '')}`);
  process.exitCode = report.interrupted ? 130 : 1;
}

export function addLoadtest(program: Command, games: readonly Game[]): void {
  const { loadtestRooms, loadtestSeconds, loadtestWorkers, playersPerWorld } = limits;
  const ofGames = (flags: string, description: string) =>
    new Option(flags, description).conflicts(['room', 'bot']);
  program
    .command('loadtest')
    .description('play a server with bots over real sockets, and report how it kept up')
    .option(
      '--url <url>',
      'the server',
      (url) => httpUrl(url.replace(/^ws/i, 'http')),
      'http://127.0.0.1:2567',
    )
    .addOption(setting('--admin-token <token>', "the server's admin token"))
    .addOption(ofGames('--game <id>', "the game to play (default: the scenario's, or the server's first)"))
    .addOption(ofGames('--scenario <name>', 'such as siege, horde or calm (default: a new game)'))
    .addOption(
      ofGames('--cycle <seconds>', 'save, leave and resume this often; 0 stays').argParser(
        wholeNumber(0, loadtestSeconds),
      ),
    )
    .option('--room <name>', 'play this room of any Colyseus server instead')
    .option('--bot <file>', 'the script that plays it')
    .option('--server-pid <pid>', "that server's process, for its CPU and memory", wholeNumber(1))
    .option('--rooms <number>', 'how many rooms, or where a ramp starts', wholeNumber(1, loadtestRooms), 10)
    .option('--players <number>', 'bots in each room', wholeNumber(1, playersPerWorld), 4)
    .option('--seconds <number>', 'how long to measure, at each size', wholeNumber(1, loadtestSeconds), 20)
    .option('--warmup <seconds>', 'how long to play before measuring', wholeNumber(0, loadtestSeconds), 2)
    .addOption(
      new Option('--ramp [rooms]', 'add rooms until ticks are late, up to this many')
        .preset(String(USUAL_RAMP))
        .argParser(wholeNumber(1, loadtestRooms)),
    )
    .option('--seed <number>', 'for worlds and bots', wholeNumber(0, 2 ** 31 - 1), 1)
    .option('--workers <number>', 'processes for the bots', wholeNumber(1, loadtestWorkers), 1)
    .option(
      '--min-ticks <rate>',
      "fail under this many ticks a second (default: 95% of a game's rate)",
      amount,
    )
    .option('--max-delay-ms <ms>', "fail over this p99 of a command's delay", amount, 250)
    .option('--json', 'print JSON')
    .option('--html <file>', 'also write a report with plots')
    .action((_options, command: Command) => loadtest(games, command.optsWithGlobals()));
}

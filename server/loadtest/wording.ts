// The words and cells of a report, which the terminal and the HTML page share.
import type { Figures } from './figures.ts';
import type { Moment } from './load-test.ts';
import type { Report, Step } from './run.ts';

export type Table = { heads: string[]; rows: string[][] };

/** To about three digits. */
export function figure(value: number | undefined): string {
  if (value === undefined) return '-';
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString('en', { maximumFractionDigits: digits });
}

export const megabytes = (bytes: number | undefined) => bytes && bytes / 1e6;
const counted = (count: number, noun: string) => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
const errorCount = ({ errors }: Figures) => errors.reduce((sum, { count }) => sum + count, 0);
export const delayOf = ({ timingsMs }: Figures) => timingsMs.command ?? timingsMs.ping;

const timingTitles = {
  command: 'Command to patch',
  ping: 'Ping',
  join: 'Join a live room',
  load: 'Load and join',
  save: 'Save',
  tick: "Server's tick",
  commit: "Server's commit",
} satisfies Record<keyof Figures['timingsMs'], string>;

export const titleOf = ({ subject, url, rooms, players, seconds }: Report): string =>
  `${subject} at ${url}: ${counted(rooms, 'room')} of ${counted(players, 'player')} for ${seconds} s`;

function rates(step: Step): Table {
  const { ticksPerSecond, patchesPerSecond, bytesPerClientPerSecond: bytes, server } = step;
  const entities = Object.entries(step.entities).map(([name, { mean }]) => `${figure(mean)} ${name}`);
  const overRooms = (rate: Figures['ticksPerSecond']) =>
    rate && `${figure(rate.mean)}, and ${figure(rate.slowest)} in the slowest room`;
  const rows = {
    'Ticks a second': overRooms(ticksPerSecond),
    'Patches a second': overRooms(patchesPerSecond),
    'Bytes per client-second': bytes && `${figure(bytes.received)} received, ${figure(bytes.sent)} sent`,
    'Sends per client-second': bytes && figure(step.messagesPerClientPerSecond),
    'In each room': entities.join(', '),
    'Server CPU':
      server &&
      `${figure(server.cpuPercent)}% of a core, ${figure((server.cpuPercent * 10) / step.rooms)} ms per room-second`,
    'Server load': server && `${figure(server.loadPercent)}%`,
    'Server memory': server && `${figure(megabytes(server.memoryBytes))} MB`,
    "Bots' load": `${figure(step.botsLoadPercent)}%`,
    Errors: figure(errorCount(step)),
  };
  return {
    heads: ['Figure', 'Value'],
    rows: Object.entries(rows).filter((row): row is [string, string] => !!row[1]),
  };
}

function timings({ timingsMs }: Step): Table {
  const rows = Object.entries(timingTitles).flatMap(([name, title]) => {
    const timing = timingsMs[name as keyof typeof timingTitles];
    return timing ? [[title, ...[timing.median, timing.p99, timing.worst, timing.count].map(figure)]] : [];
  });
  return { heads: ['Time, ms', 'Median', 'p99', 'Worst', 'Count'], rows };
}

function ramp(steps: Step[]): Table {
  const cells = (step: Step) => [
    step.rooms,
    step.ticksPerSecond?.slowest,
    step.patchesPerSecond?.mean,
    delayOf(step)?.p99,
    step.server?.cpuPercent,
    megabytes(step.server?.memoryBytes),
    step.botsLoadPercent,
    errorCount(step),
  ];
  return {
    heads: [
      'Rooms',
      'Ticks/s',
      'Patches/s',
      'Delay p99, ms',
      'Server CPU %',
      'Server MB',
      'Bots %',
      'Errors',
      'Held',
    ],
    rows: steps.map((step) => [...cells(step).map(figure), step.ok ? 'yes' : 'no']),
  };
}

function conditions({ startedAt, seed, thresholds: { minTicks, maxDelayMs } }: Report): Table {
  return {
    heads: ['Condition', 'Value'],
    rows: [
      ['Started', `${startedAt.slice(0, 19).replace('T', ' ')} UTC`],
      ['Seed', String(seed)],
      ['Ticks a second to pass', minTicks ? `at least ${figure(minTicks)} in the slowest room` : 'any'],
      ['Delay to pass', `at most ${figure(maxDelayMs)} ms at p99`],
    ],
  };
}

export const tablesOf = (report: Report): Table[] => [
  ...(report.mostRooms === undefined ? [] : [ramp(report.steps)]),
  rates(report),
  timings(report),
  conditions(report),
];

const limitWords = {
  server: 'The server was the limit.',
  server_full: 'The server said that it was full.',
  bots: 'The bots were the limit, not the server. Give them more --workers, or a machine of their own.',
  ceiling: 'That is where the ramp ends, so the server may hold more. Raise --ramp.',
};

/** The outcome first, then its reasons. */
export function verdictOf(report: Report): string[] {
  const { ok, mostRooms, limit, interrupted } = report;
  const last = report.steps.at(-1) as Step;
  const at = mostRooms === undefined ? '' : `At ${counted(last.rooms, 'room')}: `;
  let outcome = ok ? 'Passed.' : 'Failed.';
  if (mostRooms)
    outcome = `It held ${counted(mostRooms, 'room')} on time${ok ? '' : ', and then the test stopped'}.`;
  else if (mostRooms === 0 && !interrupted) outcome = 'Failed at the first step. Start with fewer --rooms.';
  else if (interrupted) outcome = 'Interrupted.';
  const errors = new Set([...last.errors, ...report.errors]);
  return [
    [outcome, limit && limitWords[limit]].filter(Boolean).join(' '),
    ...(interrupted ? [] : last.misses).map((miss) => `${at}${miss}`),
    ...[...errors].map(({ message, count }) => `${at}${message} (${counted(count, 'time')})`),
  ];
}

export function progressOf(moment: Moment): string {
  const { second, phase, rooms, ticksPerSecond, patchesPerSecond, server } = moment;
  const delay = delayOf(moment);
  const errors = errorCount(moment);
  return [
    `${String(Math.round(second)).padStart(4)} s`,
    phase.padEnd(10),
    counted(rooms, 'room'),
    ticksPerSecond ? `${figure(ticksPerSecond.mean)} ticks/s` : `${figure(patchesPerSecond?.mean)} patches/s`,
    delay && `delay ${Math.round(delay.median)} ms`,
    server && `server ${Math.round(server.loadPercent)}%`,
    `bots ${Math.round(moment.botsLoadPercent)}%`,
    errors > 0 && counted(errors, 'error'),
  ]
    .filter(Boolean)
    .join('  ');
}

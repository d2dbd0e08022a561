import { expect, test } from 'vitest';
import { Stretch } from '../../server/loadtest/figures.ts';
import { linePlot } from '../../server/loadtest/plot.ts';
import { htmlReport } from '../../server/loadtest/report-html.ts';
import { botsWereTheLimit, missesOf } from '../../server/loadtest/verdict.ts';
import { faultsOf } from '../bench/cost.ts';

const counts = { players: 4, enemies: 200, structures: 200, obstacles: 300 };
const room = (index, more = {}) => ({ index, playedMs: 1000, patches: 20, ticks: 20, counts, ...more });
const reading = (more = {}) => ({
  busy: 0.2,
  cpuMs: 100,
  rooms: [room(0)],
  timings: [],
  bytesIn: 0,
  bytesOut: 0,
  messagesOut: 0,
  errors: [],
  ...more,
});

function figuresOf(...readings) {
  const stretch = new Stretch(4);
  stretch.add(readings, {
    cpu: 0.25,
    load: 0.5,
    memoryBytes: 9,
    ticksMs: [],
    commitsMs: [2],
    droppedTicks: 0,
  });
  return stretch.figures();
}

test('rates are over the time that rooms played, across workers', () => {
  const unloaded = room(2, { playedMs: 0, patches: 0, ticks: 0, counts: {} });
  const figures = figuresOf(
    reading({ bytesIn: 6000, bytesOut: 80, messagesOut: 4 }),
    reading({ busy: 0.6, rooms: [room(1, { ticks: 10 }), unloaded], bytesIn: 2000 }),
  );
  expect(figures).toMatchObject({
    ticksPerSecond: { mean: 15, slowest: 10 },
    bytesPerClientPerSecond: { received: 1000, sent: 10 },
    messagesPerClientPerSecond: 0.5,
    entities: { enemies: { mean: 200, fewest: 200 } },
    botsLoadPercent: 60,
    botsCpuPercent: 20,
    server: { cpuPercent: 25, loadPercent: 50 },
  });
});

test('times keep three digits from microseconds to minutes', () => {
  const timings = [
    ...Array.from({ length: 999 }, (_, index) => ['command', (index + 1) / 10]),
    ['command', 90_000],
  ];
  const { count, median, p99, worst } = figuresOf(reading({ timings })).timingsMs.command;
  expect([count, median / 50, p99 / 99, worst / 90_000]).toEqual([
    1000,
    ...Array(3).fill(expect.closeTo(1, 2)),
  ]);
});

test.each([
  ['on time', {}, []],
  ['one slow room', { rooms: [room(0), room(1, { ticks: 18 })] }, [/slowest room had 18 ticks/]],
  ['catching up all the time', { rooms: [room(0, { patches: 10 })] }, [/bunches/]],
  ['no tick in the state', { rooms: [room(0, { ticks: undefined, patches: 5 })] }, [/5 patches/]],
  ['a long delay', { timings: [['command', 400]] }, [/command delay was 400/]],
  ['no room at all', { rooms: [] }, [/had 0/]],
])('thresholds: %s', (_case, more, misses) => {
  const figures = figuresOf(reading(more));
  expect(missesOf(figures, { minTicks: 19, maxDelayMs: 250 })).toEqual(
    misses.map((miss) => expect.stringMatching(miss)),
  );
});

test('busy bots are not blamed for a busier server', () => {
  const blamed = (botsLoadPercent, loadPercent) =>
    botsWereTheLimit({ botsLoadPercent, server: { loadPercent } });
  expect([blamed(95, 40), blamed(90, 100), blamed(60, 10)]).toEqual([true, false, false]);
});

test.each([
  [{}, []],
  [{ ticks: 19 }, [/19 ticks/]],
  [{ ticks: undefined }, [/pace/]],
  [{ counts: { ...counts, enemies: 199 } }, [/199 enemies/]],
  [{ counts: { ...counts, obstacles: 200 } }, [/400 structures/]],
  [{ counts: { ...counts, players: 3 } }, [/3 players/]],
])('the benchmark holds a run to its scenario: %j', (more, faults) => {
  const figures = figuresOf(reading({ rooms: [room(0, more)] }));
  expect(faultsOf(figures, { scenario: 'siege', players: 4, seconds: 30 })).toEqual(
    faults.map((fault) => expect.stringMatching(fault)),
  );
});

test("a server's words stay text in the HTML report", () => {
  const markup = '<img src=x onerror="alert(1)">';
  const figures = figuresOf(
    reading({ errors: [[markup, 1]], rooms: [room(0, { counts: { [markup]: 1 } })] }),
  );
  const step = { ...figures, rooms: 1, seconds: 1, thresholds: {}, misses: [], ok: false };
  const page = htmlReport({
    ...step,
    subject: markup,
    startedAt: '',
    url: markup,
    players: 4,
    steps: [step],
    timeline: [{ ...step, second: 1 }],
  });
  expect(page).toContain('&#60;img');
  expect(page).not.toContain('<img');
});

test('a plot leaves a gap where nothing was seen', () => {
  const points = [5, 5, undefined, undefined, 5].map((y, x) => [x, y]);
  const plot = linePlot({ title: 'Load', xLabel: 'seconds', lines: [{ label: 'server', points }] });
  expect(/<path d="([^"]+)" fill="none"/.exec(plot)[1].match(/[ML]/g)).toEqual(['M', 'L', 'M']);
});

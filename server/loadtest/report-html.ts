import type { Figures } from './figures.ts';
import type { Moment } from './load-test.ts';
import { escapeMarkup, linePlot } from './plot.ts';
import type { Report } from './run.ts';
import { delayOf, megabytes, type Table, tablesOf, titleOf, verdictOf } from './wording.ts';

type Lines<Row = Figures> = Record<string, (row: Row) => number | undefined>;

const delay: Lines = { median: (at) => delayOf(at)?.median, p99: (at) => delayOf(at)?.p99 };
const load: Lines = {
  'server CPU': (at) => at.server?.cpuPercent,
  'server load': (at) => at.server?.loadPercent,
  "bots' load": (at) => at.botsLoadPercent,
};
const bySize: Record<string, Lines> = { 'Delay by size, ms': delay, 'Load by size, %': load };
const byTime: Record<string, Lines<Moment>> = {
  Rooms: { playing: (at) => at.playingRooms, opened: (at) => at.rooms },
  'Ticks and patches a second': {
    ticks: (at) => at.ticksPerSecond?.mean,
    patches: (at) => at.patchesPerSecond?.mean,
  },
  'Delay, ms': delay,
  'Load, %': load,
  "Server's loop, ms": {
    'median tick': (at) => at.timingsMs.tick?.median,
    'median commit': (at) => at.timingsMs.commit?.median,
    'worst commit': (at) => at.timingsMs.commit?.worst,
  },
  'Server memory, MB': {
    resident: (at) => megabytes(at.server?.memoryBytes),
    heap: (at) => megabytes(at.server?.heapBytes),
  },
};

const STYLE = `
body { max-width: 1100px; margin: 0 auto; padding: 28px 20px; font: 15px/1.5 system-ui, sans-serif; color: #23324a; background: #f1f3f7 }
h1 { margin: 0; font-size: 26px }
header p { margin: 2px 0 0; color: #5b6478 }
.verdict { margin: 18px 0; padding: 12px 18px; border-left: 6px solid #c4372b; border-radius: 10px; background: #fff }
.verdict.ok { border-color: #1f9d5c }
.verdict p { margin: 2px 0 }
.verdict p:first-child { font-size: 18px; font-weight: 600 }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 16px }
section { padding: 10px 16px; border-radius: 10px; background: #fff; overflow-x: auto }
section:has(th:nth-child(6)) { grid-column: 1 / -1 }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 0 5px 12px; text-align: right }
th:first-child, td:first-child { padding-left: 0; text-align: left }
td { border-top: 1px solid #e4e7ee }`;

const tag = (name: string) => (text: string) => `<${name}>${escapeMarkup(text)}</${name}>`;

function tableOf({ heads, rows }: Table): string {
  const lines = [heads.map(tag('th')), ...rows.map((cells) => cells.map(tag('td')))];
  return `<section><table>${lines.map((cells) => `<tr>${cells.join('')}</tr>`).join('\n')}</table></section>`;
}

function plotsOf<Row>(
  plots: Record<string, Lines<NoInfer<Row>>>,
  rows: Row[],
  xLabel: string,
  x: (row: Row) => number,
) {
  return Object.entries(plots).map(([title, lines]) =>
    linePlot({
      title,
      xLabel,
      lines: Object.entries(lines).map(([label, y]) => ({
        label,
        points: rows.map((row) => [x(row), y(row)]),
      })),
    }),
  );
}

/** One file, with no script and nothing to fetch. */
export function htmlReport(report: Report): string {
  const { steps, timeline } = report;
  const parts = [
    ...tablesOf(report).map(tableOf),
    ...(steps.length > 1 ? plotsOf(bySize, steps, 'rooms', ({ rooms }) => rooms) : []),
    ...plotsOf(byTime, timeline, 'seconds', ({ second }) => second),
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${tag('title')(`Load test of ${report.subject}`)}
<style>${STYLE}</style>
<header><h1>Load test</h1>${tag('p')(titleOf(report))}</header>
<div class="verdict${report.ok ? ' ok' : ''}">${verdictOf(report).map(tag('p')).join('')}</div>
<main>
${parts.join('\n')}
</main>
</html>
`;
}

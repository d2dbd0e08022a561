// The most rooms that one process of each side holds on time.
import { writeFileSync } from 'node:fs';
import { linePlot } from '../../dist/server/loadtest/plot.js';
import { runLoadTest } from '../../dist/server/loadtest/run.js';
import { figure, megabytes, verdictOf } from '../../dist/server/loadtest/wording.js';
import { withCleanUp } from '../support/clean-up.ts';
import { faultsOf } from './cost.ts';
import { SIDES, sidesFor, startSide } from './sides.ts';

const ON_TIME = { minTicks: 19, maxDelayMs: 250 };

export async function ramp(settings, progress) {
  const { scenario, rooms, players, seconds, warmup, most, workers, svg } = settings;
  if (settings.sides.includes('workerd')) throw new Error('The ramp has no bots for workerd');
  const reports = {};
  for (const name of sidesFor(settings)) {
    reports[name] = await withCleanUp(async () => {
      const { plan, probe } = await startSide(name, settings);
      const schedule = { rooms, seconds, warmupSeconds: warmup, rampTo: most, ...ON_TIME };
      const { timeline, ...report } = await runLoadTest(plan, schedule, {
        probe,
        workers,
        onSecond: progress.show,
      });
      return report;
    });
    progress.say(`${SIDES[name].title}: ${verdictOf(reports[name]).join(' ')}`);
  }
  const sides = Object.entries(reports).map(([name, report]) => ({ label: SIDES[name].title, report }));
  const title = `${scenario}, ${players} players a room`;
  if (svg) {
    const held = ({ steps }) =>
      steps.filter(({ ok }) => ok).map((step) => [step.rooms, step.server?.cpuPercent]);
    const lines = sides.map(({ label, report }) => ({ label, points: held(report) }));
    writeFileSync(
      svg,
      linePlot({ title: `Server CPU, % of a core: ${title}`, xLabel: 'rooms on time', lines }),
    );
  }
  return {
    title: `The most rooms on time: ${title}`,
    heads: ['Side', 'Rooms', 'Times stock', 'Limit', 'Server CPU %', 'Server MB', 'Bots %'],
    rows: sides.map(({ label, report }) => [
      label,
      figure(report.mostRooms),
      figure(reports.stock?.mostRooms ? report.mostRooms / reports.stock.mostRooms : undefined),
      report.limit ?? 'errors',
      ...[report.server?.cpuPercent, megabytes(report.server?.memoryBytes), report.botsLoadPercent].map(
        figure,
      ),
    ]),
    data: { reports },
    faults: sides.flatMap(({ label, report }) =>
      (report.ok ? faultsOf(report, settings, 0) : verdictOf(report)).map((fault) => `${label}: ${fault}`),
    ),
  };
}

import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import { numberOf, sizeOf } from '../parts/format.ts';
import { Heading, Problem, Tiles } from '../parts/parts.tsx';
import { linkTo } from '../route.ts';
import { lastAnswer, type Poll, polls } from '../server.ts';
import { Chart } from './chart.tsx';
import { FailingEffects } from './failing-effects.tsx';
import { droppedSince, type FigureName, figures, lostProcesses } from './figures.ts';
import { Processes } from './processes.tsx';

type Line = (polls: Poll[]) => (number | null)[];

const of =
  (name: FigureName): Line =>
  (all) =>
    all.map(({ info }) => (info ? figures[name](info.processes) : null));

const charts: { title: string; lines: Record<string, Line>; wholeNumbers?: boolean }[] = [
  { title: 'Rooms and players', lines: { rooms: of('rooms'), players: of('players') }, wholeNumbers: true },
  { title: 'Load, %', lines: { busiest: of('load') }, wholeNumbers: true },
  {
    title: 'Dropped ticks and slowed worlds',
    lines: { dropped: droppedSince, slowed: of('slowed') },
    wholeNumbers: true,
  },
  { title: 'Tick time, ms', lines: { median: of('tick'), worst: of('worstTick') } },
  { title: 'Commit time, ms', lines: { median: of('commit'), worst: of('worstCommit') } },
  { title: 'Memory, MB', lines: { resident: of('memory'), heap: of('heap') }, wholeNumbers: true },
];

function Warnings({ processes, store }: OpsInfo) {
  const slowed = figures.slowed(processes) ?? 0;
  const storeAlerts = new Set(processes.flatMap(({ storeAlerts = [] }) => storeAlerts));
  return (
    <>
      <Problem text={!store && 'The store does not answer, so other processes cannot be seen.'} />
      {[...storeAlerts].map((alert) => (
        <Problem key={alert} tone="warn" text={alert.replace(/^./, (first) => first.toUpperCase())} />
      ))}
      {lostProcesses(polls.value).map((id) => (
        <Problem
          key={id}
          tone="warn"
          text={`Process ${id} is no longer heard from. It has stopped, or hangs.`}
        />
      ))}
      <Problem
        tone="warn"
        text={
          slowed > 0 &&
          `${slowed === 1 ? 'A world overruns, and is' : `${slowed} worlds overrun, and are`} slowed.`
        }
      >
        <a href={linkTo('live')}>See which</a>
      </Problem>
    </>
  );
}

export function Overview() {
  const info = lastAnswer.value?.info as OpsInfo;
  const { processes, store } = info;
  const figure = (name: FigureName) => numberOf(figures[name](processes) ?? 0);
  const times = polls.value.map(({ at }) => at / 1000);
  return (
    <>
      <Heading title="Overview" />
      {polls.value.at(-1)?.info && <Warnings {...info} />}
      <Tiles
        tiles={{
          Rooms: figure('rooms'),
          Players: figure('players'),
          'Highest load': `${figure('load')}%`,
          'Slowed worlds': figure('slowed'),
          'Dropped ticks': figure('dropped'),
          [store?.limitBytes ? `Store, of ${sizeOf(store.limitBytes)}` : 'Store']:
            store && sizeOf(store.usedBytes),
        }}
      />
      <Processes processes={processes} isStale={!polls.value.at(-1)?.info} />
      <FailingEffects {...info} />
      <div class="charts">
        {charts.map(({ lines, ...chart }) => (
          <Chart
            key={chart.title}
            {...chart}
            labels={Object.keys(lines)}
            data={[times, ...Object.values(lines).map((line) => line(polls.value))]}
          />
        ))}
      </div>
    </>
  );
}

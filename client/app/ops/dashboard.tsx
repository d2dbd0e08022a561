import { useEffect, useState } from 'preact/hooks';
import type { Api } from '../../../shared/net/api.ts';
import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import { Button } from '../parts/button.tsx';
import type { Failure } from '../parts/tasks.ts';
import { Chart } from './chart.tsx';
import { FailingEffects } from './failing-effects.tsx';
import { type FigureName, figures } from './figures.ts';

const POLL_MS = 1000;
const KEPT_POLLS = 600;

const charts: { title: string; lines: Record<string, FigureName>; wholeNumbers?: boolean }[] = [
  { title: 'Rooms', lines: { rooms: 'rooms' }, wholeNumbers: true },
  { title: 'Players', lines: { players: 'players' }, wholeNumbers: true },
  { title: 'Load, %', lines: { busiest: 'load' }, wholeNumbers: true },
  { title: 'Tick time, ms', lines: { median: 'tick', worst: 'worstTick' } },
  { title: 'Commit time, ms', lines: { median: 'commit', worst: 'worstCommit' } },
  { title: 'Memory, MB', lines: { resident: 'memory', heap: 'heap' }, wholeNumbers: true },
];

const columns: Record<string, FigureName> = {
  Rooms: 'rooms',
  Players: 'players',
  'Load, %': 'load',
  'CPU, %': 'cpu',
  'Tick, ms': 'tick',
  'Commit, ms': 'commit',
  'Dropped ticks': 'dropped',
  'Memory, MB': 'memory',
};

/** A poll that failed has no answer, and leaves a gap in the plots. */
type Poll = { atSeconds: number; info?: OpsInfo; error?: Failure };

function usePolls(api: Api, first: OpsInfo): Poll[] {
  const [polls, setPolls] = useState<Poll[]>([{ atSeconds: Date.now() / 1000, info: first }]);
  useEffect(() => {
    const timer = setTimeout(async () => {
      const outcome = await api.ops().then(
        (info) => ({ info }),
        (error) => ({ error }),
      );
      setPolls([...polls.slice(-KEPT_POLLS), { atSeconds: Date.now() / 1000, ...outcome }]);
    }, POLL_MS);
    return () => clearTimeout(timer);
  }, [polls]);
  return polls;
}

const megabytes = (bytes: number) => (bytes / 1e6).toLocaleString([], { maximumFractionDigits: 1 });

function Processes({ processes, store }: OpsInfo) {
  return (
    <section class="panel ops-processes">
      <table>
        <thead>
          <tr>
            {['Process', 'State', ...Object.keys(columns)].map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {processes.map((process) => (
            <tr key={process.id}>
              <td>{process.id}</td>
              <td>
                <span class={process.state === 'open' ? 'ops-state open' : 'ops-state'}>{process.state}</span>
              </td>
              {Object.values(columns).map((name) => (
                <td key={name}>{figures[name]([process])?.toLocaleString() ?? '–'}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="muted">
        {store
          ? `The store holds ${megabytes(store.usedBytes)} MB, and takes new worlds up to ${megabytes(store.limitBytes)} MB.`
          : 'The store does not answer, so other processes cannot be seen.'}
      </p>
    </section>
  );
}

export function Dashboard({ api, first, onLock }: { api: Api; first: OpsInfo; onLock(): void }) {
  const polls = usePolls(api, first);
  const { info, error } = polls.at(-1) as Poll;
  const times = polls.map(({ atSeconds }) => atSeconds);
  const valuesOf = (name: FigureName) =>
    polls.map((poll) => (poll.info ? figures[name](poll.info.processes) : null));
  return (
    <main class="ops">
      <header>
        <h1>Tidekeep operations</h1>
        <Button look="small" label="Lock" onClick={onLock} />
      </header>
      {info ? (
        <Processes {...info} />
      ) : (
        <p class="panel ops-processes ops-problem" role="alert">
          {error?.message}. Still trying.
        </p>
      )}
      {info && <FailingEffects {...info} />}
      {charts.map(({ lines, ...chart }) => (
        <Chart
          key={chart.title}
          {...chart}
          labels={Object.keys(lines)}
          data={[times, ...Object.values(lines).map(valuesOf)]}
        />
      ))}
    </main>
  );
}

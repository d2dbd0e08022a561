import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import { ActionButton } from '../parts/actions.tsx';
import { Badge, type Tone } from '../parts/parts.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { linkTo } from '../route.ts';
import { api } from '../server.ts';
import { type FigureName, figures } from './figures.ts';

type Process = OpsInfo['processes'][number];

const tones: Record<Process['state'], Tone> = {
  open: 'good',
  full: 'warn',
  drained: 'plain',
  stopping: 'plain',
  'waiting for the store': 'bad',
};

const figure = (head: string, name: FigureName, isMinor = true): Column<Process> => ({
  head,
  isNumber: true,
  isMinor,
  cell: (process) => figures[name]([process])?.toLocaleString() ?? '–',
});

export const processName = ({ id, worker }: Process): string => (worker ? `worker ${worker}: ${id}` : id);

function Drain({ process }: { process: Process }) {
  const isOn = process.state !== 'drained';
  const words = isOn
    ? {
        verb: 'Drain',
        title: 'Drain this process?',
        text: 'Its worlds move to the others a few at a time, and it gets no new ones. It keeps running.',
      }
    : { verb: 'Put back', title: 'Put this process back?', text: 'It takes worlds again.' };
  const run = () =>
    api.drain(process.id, isOn).then(() => (isOn ? 'The process is draining.' : 'The process is back.'));
  return <ActionButton {...words} subject={processName(process)} run={run} />;
}

export const Processes = ({ processes, isStale }: { processes: Process[]; isStale: boolean }) => (
  <section class="card">
    <h2>Processes</h2>
    <Table
      rows={processes.toSorted((a, b) => (a.worker ?? 0) - (b.worker ?? 0))}
      keyOf={({ id }) => id}
      columns={[
        {
          head: 'Process',
          isWrapped: true,
          cell: (process) => (
            <a href={linkTo('live', { search: process.id })}>
              <code>{processName(process)}</code>
            </a>
          ),
        },
        {
          head: 'State',
          cell: ({ state }) => (
            <Badge tone={isStale ? 'bad' : tones[state]} text={isStale ? 'unknown' : state} />
          ),
        },
        figure('Rooms', 'rooms', false),
        figure('Players', 'players'),
        figure('Load, %', 'load'),
        figure('CPU, %', 'cpu'),
        figure('Tick, ms', 'tick'),
        figure('Commit, ms', 'commit'),
        figure('Dropped ticks', 'dropped'),
        figure('Memory, MB', 'memory'),
        { head: '', isNumber: true, cell: (process) => <Drain process={process} /> },
      ]}
    />
  </section>
);

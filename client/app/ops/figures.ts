import type { OpsInfo } from '../../../shared/protocol/ops.ts';

type Processes = OpsInfo['processes'];
type Figure = (processes: Processes) => number | null;

const tenths = (value: number) => Math.round(value * 10) / 10;

const total =
  (read: (process: Processes[number]) => number): Figure =>
  (processes) =>
    Math.round(processes.reduce((sum, process) => sum + read(process), 0));

/** Nothing, when no room ticked. */
const quantile =
  (field: 'ticksMs' | 'commitsMs', share: number): Figure =>
  (processes) => {
    const times = processes.flatMap(({ second }) => second[field]).sort((a, b) => a - b);
    const time = times[Math.floor((times.length - 1) * share)];
    return time === undefined ? null : tenths(time);
  };

/** Each is of the last second, and of one process or of several. */
export const figures = {
  rooms: total(({ rooms }) => rooms),
  players: total(({ players }) => players),
  load: (processes) => Math.round(100 * Math.max(...processes.map(({ second }) => second.load))),
  cpu: total(({ second }) => second.cpu * 100),
  memory: total(({ second }) => second.memoryBytes / 1e6),
  heap: total(({ second }) => second.heapBytes / 1e6),
  tick: quantile('ticksMs', 0.5),
  worstTick: quantile('ticksMs', 1),
  commit: quantile('commitsMs', 0.5),
  worstCommit: quantile('commitsMs', 1),
  dropped: total(({ second }) => second.droppedTicks),
} satisfies Record<string, Figure>;

export type FigureName = keyof typeof figures;

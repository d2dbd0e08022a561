import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import type { Poll } from '../server.ts';

type Processes = OpsInfo['processes'];
type Figure = (processes: Processes) => number | null;

/** How long the page goes on saying that a process has vanished. */
const LOST_MS = 60_000;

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

/** Each is of one process or of several. All but `dropped`, which is a total, are of the last second. */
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
  dropped: total(({ droppedTicks }) => droppedTicks),
  slowed: total(({ slowedWorlds }) => slowedWorlds),
} satisfies Record<string, Figure>;

export type FigureName = keyof typeof figures;

/** The ticks dropped between each answer and the one before. They are counted from totals, so a late poll misses none. */
export function droppedSince(polls: Poll[]): (number | null)[] {
  const totals = new Map<string, number>();
  const dropped = total(({ id, droppedTicks }) => {
    const before = totals.get(id) ?? droppedTicks;
    // Another process's report can be older than the one that it gave itself a second ago.
    totals.set(id, Math.max(before, droppedTicks));
    return Math.max(0, droppedTicks - before);
  });
  return polls.map(({ info }) => (info ? dropped(info.processes) : null));
}

/** Those that were at work a moment ago, and have gone without saying that they would. */
export function lostProcesses(polls: Poll[]): string[] {
  const { at: now = 0, info: present } = polls.at(-1) ?? {};
  if (!present?.store) return [];
  const recent = polls.flatMap(({ at, info }) => (at > now - LOST_MS && info?.processes) || []);
  const states = new Map(recent.map(({ id, state }) => [id, state]));
  for (const { id } of present.processes) states.delete(id);
  return [...states].filter(([, state]) => state !== 'stopping' && state !== 'drained').map(([id]) => id);
}

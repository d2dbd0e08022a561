import { readFileSync } from 'node:fs';
import type { Api } from '../../shared/net/api.ts';
import type { Second } from '../../shared/protocol/ops.ts';

/** A second of a server's life, over all of its processes. */
export type ServerSample = Omit<Second, 'number' | 'heapBytes'> & { heapBytes?: number };

export type ServerProbe = () => Promise<ServerSample | undefined>;

/** Linux counts CPU time in these on every architecture that Node runs on. */
const CLOCK_TICK_MS = 10;

/** What Linux has counted for a process: user and system time of all its threads, and resident memory. */
export function processUsage(pid: number): { atMs: number; cpuMs: number; memoryBytes: number } {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11);
  const residentKib = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return {
    atMs: performance.now(),
    cpuMs: (Number(user) + Number(system)) * CLOCK_TICK_MS,
    memoryBytes: Number(residentKib ?? 0) * 1024,
  };
}

/** Watches a process of this machine from outside. */
export function processProbe(pid: number): ServerProbe {
  let before = processUsage(pid);
  return async () => {
    const now = processUsage(pid);
    const cpu = (now.cpuMs - before.cpuMs) / (now.atMs - before.atMs);
    before = now;
    const load = Math.min(1, cpu);
    return { cpu, load, memoryBytes: now.memoryBytes, ticksMs: [], commitsMs: [], droppedTicks: 0 };
  };
}

/** Asks a Tidekeep server. */
export function opsProbe(api: Api): ServerProbe {
  const counted = new Map<string, number>();
  return async () => {
    const { processes } = await api.ops();
    const all = processes.map(({ second }) => second);
    const fresh = processes.filter(({ id, second }) => counted.get(id) !== second.number);
    for (const { id, second } of fresh) counted.set(id, second.number);
    const total = (field: 'cpu' | 'memoryBytes' | 'heapBytes') =>
      all.reduce((sum, second) => sum + second[field], 0);
    return {
      load: Math.max(...all.map(({ load }) => load)),
      cpu: total('cpu'),
      memoryBytes: total('memoryBytes'),
      heapBytes: total('heapBytes'),
      ticksMs: fresh.flatMap(({ second }) => second.ticksMs),
      commitsMs: fresh.flatMap(({ second }) => second.commitsMs),
      droppedTicks: fresh.reduce((sum, { second }) => sum + second.droppedTicks, 0),
    };
  };
}

// The stores that a benchmark can run on, and what their processes use.
import { readFileSync } from 'node:fs';
import { startPostgres } from '../support/postgres.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { startCluster, startSentinels } from '../support/redis-nodes.ts';

const CLOCK_TICK_MS = 10;
/** With no proxies, and no failover from mere load. */
const STEADY = { isDirect: true, downAfterMs: 30_000 };

const ofRedis = (url, nodes) => ({ url, pids: () => nodes.map(({ process }) => process.pid) });

/** Each `start` resolves to a `url` for `--store`, and the `pids()` of all that serves it. */
export const STORES = {
  redis: { title: 'Redis', start: () => startRedis().then((redis) => ofRedis(redis.url, [redis])) },
  lmdb: { title: 'LMDB', start: async () => ({ url: scratchFolder(), pids: () => [] }) },
  sentinel: {
    title: 'Sentinel with a replica',
    start: () => startSentinels(STEADY).then((set) => ofRedis(set.url, [...set.nodes, ...set.sentinels])),
  },
  cluster: {
    title: 'Cluster of 3 with replicas',
    start: () => startCluster(STEADY).then((set) => ofRedis(set.url, set.nodes)),
  },
  postgres: { title: 'Postgres', start: () => startPostgres() },
};

/** Counts children that have ended too, such as Postgres's vacuums and Redis's rewrites of its file. */
export function usageOfAll(pids) {
  const usage = { cpuMs: pids.length > 0 ? 0 : Number.NaN, diskBytes: 0 };
  for (const pid of pids) {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const times = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .slice(11, 15);
    for (const ticks of times) usage.cpuMs += Number(ticks) * CLOCK_TICK_MS;
    usage.diskBytes += Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))[1]);
  }
  return usage;
}

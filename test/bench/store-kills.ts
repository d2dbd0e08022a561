// The long series of blows to a store under play: `npx tsx test/bench/store-kills.ts <store> [kills] [seed]`.
import { withCleanUp } from '../support/clean-up.ts';
import { failoverTarget, restartingTarget } from '../support/postgres.ts';
import { startCluster, startSentinels } from '../support/redis-nodes.ts';
import { killStore, redisTarget } from '../support/store-kills.ts';
import { spreadOf } from './spread.ts';

/** Longer than a replica is waited for, so a primary that went on alone would lose ticks. */
const SLOW_FAILOVER = { downAfterMs: 15_000 };

const TARGETS = {
  sentinel: async () => redisTarget(await startSentinels()),
  'sentinel-two-replicas': async () => redisTarget(await startSentinels({ replicas: 2 })),
  'sentinel-cut': async () => redisTarget(await startSentinels(SLOW_FAILOVER), { cutsOff: true }),
  postgres: restartingTarget,
  'postgres-failover': failoverTarget,
  cluster: async () => redisTarget(await startCluster()),
  'cluster-cut': async () => redisTarget(await startCluster(SLOW_FAILOVER), { cutsOff: true }),
};

const [name, kills = 50, seed = 1] = process.argv.slice(2);
if (!TARGETS[name]) throw new Error(`Name a store: ${Object.keys(TARGETS).join(', ')}`);
// The SDK reports each try at reconnecting.
console.info = console.warn = () => {};

const onRound = ({ lagMs, resumeMs }, round) =>
  console.error(`${round}: lag ${lagMs} ms, resumed in ${resumeMs} ms`);
const { rounds, log, ...counts } = await withCleanUp(async () =>
  killStore({ target: await TARGETS[name](), kills: Number(kills), seed: Number(seed), onRound }),
);
const { median, most } = spreadOf(rounds.map(({ resumeMs }) => resumeMs));
const lagging = rounds.filter(({ lagMs }) => lagMs > 0).length;
console.log({ store: name, kills: rounds.length, lagging, ...counts, resumeMs: { median, most } });
const hasFailed = counts.ticksLost + counts.answersLost + counts.doubled > 0;
if (hasFailed) console.error(log);
process.exit(hasFailed ? 1 : 0);

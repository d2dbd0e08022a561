import { refusedRights } from './errors.ts';
import { BUS_CHANNEL, type Partition } from './keys.ts';
import type { Router } from './router.ts';
import { run } from './scripts.ts';

/** Redis checks a command together with its arguments, so each has some that fit. `K` stands for a key. */
const COMMANDS = [
  ...['info', 'time', 'wait 0 0', 'eval - 0', 'evalsha - 0', `publish ${BUS_CHANNEL} -`],
  ...['get K', 'set K -', 'del K', 'exists K', 'type K', 'rename K K'],
  ...['hget K -', 'hmget K -', 'hgetall K', 'hkeys K', 'hscan K 0', 'hset K - -', 'hdel K -'],
  ...['sadd K -', 'srem K -', 'sismember K -', 'smembers K'],
  ...['zadd K 0 -', 'zrem K -', 'zscore K -', 'zrangebyscore K 0 0'],
  ...['xadd K * - -', 'xrange K - +', 'xtrim K MINID 0'],
];

/** Names every right that the user lacks, at the start. Otherwise a script would fail halfway, and not say which. */
export async function checkRights(router: Router, partition: Partition): Promise<void> {
  const { marks } = partition.keys;
  const commands = COMMANDS.map((command) => command.split(' ').map((word) => (word === 'K' ? marks : word)));
  const call = run<number[]>(
    'checkRights',
    [marks],
    commands.map((command) => JSON.stringify(command)),
  );
  const areAllowed = await router.send(partition, call);
  const missing = commands.filter((_, index) => !areAllowed[index]).map(([name]) => `+${name}`);
  // The check does not tell a refused command from a refused channel, but Redis's own error does.
  if (missing.includes('+publish')) await router.send(partition, (redis) => redis.publish(BUS_CHANNEL, ''));
  if (missing.length > 0) throw refusedRights(router.topology.settings.place, missing);
}

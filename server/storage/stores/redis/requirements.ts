import { setTimeout as sleep } from 'node:timers/promises';
import { ReplyError } from 'ioredis';
import { messageOf } from '../../../../shared/protocol/errors.ts';
import { unavailable } from './errors.ts';
import { type Info, onlineReplicas, parsePairs } from './info.ts';
import type { Primary } from './primary.ts';
import { REPLICA_PATIENCE_MS } from './replication.ts';

const FLUSHING = { appendonly: 'yes', appendfsync: 'always', 'no-appendfsync-on-rewrite': 'no' };
const SYNC_POLL_MS = 100;
const ACCEPT =
  'To accept the risk, set the option allowUnsafeRedis or, on the command line, pass --allow-unsafe-redis';

/**
 * Those that Redis will tell. Managed services rename `CONFIG`, deny it, or answer it in part or in their own words.
 */
export async function readSettings({ connection }: Primary, names: string[]): Promise<Info> {
  const unlessRefused = (error: unknown) => {
    if (!(error instanceof ReplyError) || /^(BUSY|LOADING) /.test(messageOf(error))) throw error;
  };
  const read = (name: string) =>
    connection.call((redis) => redis.config('GET', name).then(parsePairs, unlessRefused));
  return Object.assign({}, ...(await Promise.all(names.map(read))));
}

/** Gives replicas that are still taking their first copy a moment to finish. */
async function hasReplicas(primary: Primary, count: number): Promise<boolean> {
  for (const deadline = performance.now() + REPLICA_PATIENCE_MS; ; await sleep(SYNC_POLL_MS)) {
    const info = await primary.info('replication');
    if (onlineReplicas(info).size >= count) return true;
    if (Number(info.connected_slaves) < count || performance.now() > deadline) return false;
  }
}

/** Why a primary might acknowledge a write that is not on its disk. */
async function whyNotFlushing(primary: Primary): Promise<string | undefined> {
  const names = Object.keys(FLUSHING);
  const found = await readSettings(primary, names);
  const wrong = Object.entries(FLUSHING).filter(([name, value]) => (found[name] ?? value) !== value);
  if (wrong.length > 0)
    return `could lose saves: it has ${wrong.map(([name]) => `${name} ${found[name]}`).join(', ')}`;
  const hidden = names.filter((name) => found[name] === undefined);
  if (hidden.length === 0) return undefined;
  const what = hidden.length === names.length ? 'blocks CONFIG' : `hides ${hidden.join(' and ')} from CONFIG`;
  return `${what}, so it cannot show that it keeps saves`;
}

/**
 * Why a primary is not safe to serve from, if it is not. It must evict nothing, and flush each write or replicate it.
 */
export async function whyUnsafe(
  primary: Primary,
  options: { replicas?: number; allowUnsafeRedis?: boolean },
) {
  const { replicas, allowUnsafeRedis } = options;
  const refusal = (cause: string) => unavailable(primary.connection.place, cause);
  if (replicas && !(await hasReplicas(primary, replicas)))
    return refusal(`has fewer replicas than the ${replicas} that must confirm each write`);
  if (allowUnsafeRedis) return undefined;
  const { maxmemory_policy: policy } = await primary.info('memory');
  if (policy !== 'noeviction') {
    const cause = policy ? `it has maxmemory-policy ${policy}` : 'it hides its maxmemory-policy';
    return refusal(`could lose saves: ${cause}. It needs maxmemory-policy noeviction. ${ACCEPT}`);
  }
  const cause = await whyNotFlushing(primary);
  if (!cause || (replicas !== 0 && (await hasReplicas(primary, 1)))) return undefined;
  const settings = Object.entries(FLUSHING).map((setting) => setting.join(' '));
  return refusal(
    `${cause}. It needs ${settings.join(', ')}, or else a replica that confirms each write. ${ACCEPT}`,
  );
}

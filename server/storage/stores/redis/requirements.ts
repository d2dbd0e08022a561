import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import type { Connection } from './connection.ts';

/** Script flags came with this release. */
const OLDEST_MAJOR_VERSION = 7;

const DURABLE_SETTINGS = {
  appendonly: 'yes',
  appendfsync: 'always',
  'no-appendfsync-on-rewrite': 'no',
  'maxmemory-policy': 'noeviction',
};

export async function readInfo(
  connection: Connection,
  ...sections: string[]
): Promise<Record<string, string>> {
  const text = await connection.call((redis) => redis.info(...sections));
  return Object.fromEntries(text.split('\r\n').map((line) => line.split(':')));
}

/** Scripts reach across hash slots, and a replica takes no writes, so no option lifts these. */
export async function checkTopology(connection: Connection): Promise<void> {
  const info = await readInfo(connection);
  const refuse = (what: string) => {
    const need = `one standalone primary, version ${OLDEST_MAJOR_VERSION} or later`;
    throw new TidekeepError(
      'store_unavailable',
      `Redis at ${connection.place} ${what}. Tidekeep needs ${need}`,
    );
  };
  if (info.cluster_enabled === '1') refuse('is part of a Cluster');
  if (info.sentinel_masters !== undefined) refuse('is a Sentinel');
  if (info.role !== 'master') refuse('is a replica');
  if (Number.parseInt(info.redis_version ?? '', 10) < OLDEST_MAJOR_VERSION) {
    refuse(`is version ${info.redis_version}`);
  }
}

export async function checkDurability(connection: Connection): Promise<void> {
  const settings = await connection.call((redis) =>
    redis.config('GET', ...Object.keys(DURABLE_SETTINGS)).then(
      (reply) => reply as string[],
      (error) => {
        // Managed services rename CONFIG or deny it. Any other failure is the link's.
        if (/^(NOPERM|ERR unknown command)/.test(messageOf(error))) return undefined;
        throw error;
      },
    ),
  );
  const found = (name: string) => settings?.[settings.indexOf(name) + 1];
  const wrong = Object.entries(DURABLE_SETTINGS).filter(([name, value]) => found(name) !== value);
  if (wrong.length === 0) return;
  const cause = settings
    ? `could lose saves: it has ${wrong.map(([name]) => `${name} ${found(name)}`).join(', ')}`
    : 'blocks CONFIG, so it cannot show that it keeps saves';
  const remedy = `It needs ${wrong.map((setting) => setting.join(' ')).join(', ')}`;
  throw new TidekeepError(
    'store_unavailable',
    `Redis at ${connection.place} ${cause}. ${remedy}. To accept the risk, set the option allowUnsafeRedis or, on the command line, pass --allow-unsafe-redis`,
  );
}

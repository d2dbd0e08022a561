import { TidekeepError } from '../../../../shared/protocol/errors.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Credentials {
  username?: string;
  password?: string;
}

export interface RedisUrl extends Credentials {
  kind: 'single' | 'sentinel' | 'cluster';
  tls: boolean;
  addresses: Address[];
  database: number;
  /** The URL without its secrets, for messages. */
  place: string;
  /** The name under which the Sentinels know the primary. */
  name: string;
  /** Set when the Sentinels have credentials of their own. */
  sentinel?: Credentials;
  partitions?: number;
}

const [MIN_PARTITIONS, MAX_PARTITIONS] = [3, 1024];

/** Other options in a query are refused, so that nobody believes that they have an effect. */
const FORMS = {
  single: {
    text: 'redis[s]://[user:password@]host[:port][/database]',
    path: /^(?:\/(?<database>\d*))?$/,
    options: [],
    port: 6379,
  },
  sentinel: {
    text: 'redis[s]+sentinel://[user:password@]host[:port],host[:port]/name[/database][?sentinelUsername=U&sentinelPassword=P]',
    path: /^\/(?<name>[^/]+)(?:\/(?<database>\d*))?$/,
    options: ['sentinelUsername', 'sentinelPassword'],
    port: 26379,
  },
  cluster: {
    text: `redis[s]+cluster://[user:password@]host[:port],host[:port][?partitions=${MIN_PARTITIONS}-${MAX_PARTITIONS}]`,
    path: /^(?:\/0?)?$/,
    options: ['partitions'],
    port: 6379,
  },
};

export const formatAddress = ({ host, port }: Address): string =>
  host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;

function parseAddress(text: string, defaultPort: number): Address {
  const { hostname, port } = new URL(`redis://${text}`);
  if (!hostname) throw new Error('No host');
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port ? Number(port) : defaultPort };
}

function parse(location: string, kind: RedisUrl['kind']): RedisUrl | undefined {
  const form = FORMS[kind];
  // `URL` takes one host, so the list is cut out and each of its hosts is parsed alone.
  const [, start, hosts = '', rest] = /^(.*?\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/.exec(location) ?? [];
  const url = new URL(`${start}host${rest}`);
  const addresses = hosts.split(',').map((host) => parseAddress(host.trim(), form.port));
  const path = form.path.exec(url.pathname);
  const query = Object.fromEntries(url.searchParams);
  const partitions = query.partitions === undefined ? undefined : Number(query.partitions);
  const isValid =
    !url.hash &&
    (kind !== 'single' || addresses.length === 1) &&
    Object.keys(query).every((option) => form.options.some((known) => known === option)) &&
    (partitions === undefined ||
      (Number.isInteger(partitions) && partitions >= MIN_PARTITIONS && partitions <= MAX_PARTITIONS));
  if (!path || !isValid) return undefined;
  return {
    kind,
    tls: url.protocol.startsWith('rediss'),
    addresses,
    database: Number(path.groups?.database ?? 0),
    place: `${url.protocol}//${hosts}${url.pathname}`,
    name: decodeURIComponent(path.groups?.name ?? ''),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    sentinel:
      kind === 'sentinel' && url.search
        ? { username: query.sentinelUsername, password: query.sentinelPassword }
        : undefined,
    partitions,
  };
}

export function parseRedisUrl(location: string): RedisUrl {
  const suffix = /^rediss?\+(sentinel|cluster):/i.exec(location)?.[1]?.toLowerCase();
  const kind = (suffix ?? 'single') as RedisUrl['kind'];
  try {
    const url = parse(location.trim(), kind);
    if (url) return url;
  } catch {
    // Its error would repeat the URL, password and all.
  }
  const form = `${FORMS[kind].text}, with the password percent-encoded`;
  throw new TidekeepError('bad_request', `A Redis URL has the form ${form}`);
}

import { createHash } from 'node:crypto';
import { Redis } from 'ioredis';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';

const TIMEOUT_MS = 2000;
const RECONNECT_MS = 100;

export interface Script {
  source: string;
  sha: string;
}

export const defineScript = (source: string): Script => ({
  source,
  sha: createHash('sha1').update(source).digest('hex'),
});

export type Argument = string | number | Buffer;

/** Options in a query are refused: ioredis would take them, and they could undo ours. */
export function parseRedisUrl(location: string): URL {
  try {
    const url = new URL(location);
    decodeURIComponent(url.username + url.password);
    if (url.hostname && /^\/?\d*$/.test(url.pathname + url.search + url.hash)) return url;
  } catch {
    // Its error would repeat the URL, password and all.
  }
  const form = 'redis[s]://[user:password@]host[:port][/database], with the password percent-encoded';
  throw new TidekeepError('bad_request', `A Redis URL has the form ${form}`);
}

/** One link to Redis on which every call settles soon, and nothing is ever sent twice or late. */
export class Connection {
  /** The server's address without its password, for messages. */
  readonly place: string;
  readonly #redis: Redis;
  /** Why the link is down. A call that fails meanwhile says only that it is. */
  #linkError: unknown;

  constructor(url: URL) {
    this.place = `${url.protocol}//${url.host}${url.pathname}`;
    this.#redis = new Redis(url.href, {
      lazyConnect: true,
      autoResendUnfulfilledCommands: false,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      connectTimeout: TIMEOUT_MS,
      // Drops a link that has gone silent, which TCP alone would keep for minutes.
      socketTimeout: TIMEOUT_MS,
      retryStrategy: () => RECONNECT_MS,
    });
    this.#redis.on('error', (error) => {
      this.#linkError = error;
    });
    this.#redis.on('ready', () => {
      this.#linkError = undefined;
    });
  }

  open(): Promise<void> {
    return this.call((redis) => redis.connect());
  }

  async call<T>(send: (redis: Redis) => Promise<T>): Promise<T> {
    try {
      return await send(this.#redis);
    } catch (error) {
      // The driver's error is not passed on as a cause: it carries the command, which may be AUTH.
      const cause = messageOf(this.#linkError ?? error);
      if (/^OOM |No space left/.test(cause)) {
        throw new TidekeepError('store_full', `Redis at ${this.place} is full: ${cause}`);
      }
      throw new TidekeepError('store_unavailable', `Redis at ${this.place} is unavailable: ${cause}`);
    }
  }

  /** Strings come back as buffers. */
  run<Reply>(script: Script, args: Argument[]): Promise<Reply> {
    return this.call((redis) =>
      redis.callBuffer('evalsha', [script.sha, 0, ...args]).catch((error) => {
        if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
        return redis.callBuffer('eval', [script.source, 0, ...args]);
      }),
    ) as Promise<Reply>;
  }

  async close(): Promise<void> {
    await this.#redis.quit().catch(() => {});
    this.#redis.disconnect();
  }
}

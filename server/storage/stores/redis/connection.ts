import { Redis } from 'ioredis';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import type { Bus } from '../../bus.ts';
import { type ScriptName, scripts } from './scripts.ts';

/**
 * A link is dropped when Redis owes an answer and has sent nothing for this long. Redis is also silent while a
 * request is still on its way, so that gets the time which its bytes take on the slowest link allowed for.
 */
const SILENCE = {
  server: { ms: 2000, bytesPerMs: 1000 },
  tool: { ms: 10_000, bytesPerMs: 10 },
};
const WATCH_MS = 100;
const RECONNECT_MS = 100;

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

type ScriptCommands = Record<`${ScriptName}Buffer`, (args: Argument[]) => Promise<unknown>>;

/** One link to Redis on which every call settles unless it is making progress, and nothing is sent twice or late. */
export class Connection {
  /** The server's address without its password, for messages. */
  readonly place: string;
  readonly #redis: Redis;
  /** The calls that Redis has yet to answer, oldest first. */
  readonly #unanswered = new Set<{ sentBytes: number }>();
  readonly #watchdog: NodeJS.Timeout;
  readonly #subscribers: Redis[] = [];
  /** Why the link is down. A call that fails meanwhile says only that it is. */
  #linkError: unknown;

  constructor(url: URL, patient = false) {
    const silence = patient ? SILENCE.tool : SILENCE.server;
    this.place = `${url.protocol}//${url.host}${url.pathname}`;
    this.#redis = new Redis(url.href, {
      lazyConnect: true,
      autoResendUnfulfilledCommands: false,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      connectTimeout: silence.ms,
      retryStrategy: () => RECONNECT_MS,
    });
    for (const [name, lua] of Object.entries(scripts))
      this.#redis.defineCommand(name, { lua, numberOfKeys: 0 });
    this.#watchdog = this.#dropWhenSilent(silence);
    this.#redis.on('error', (error) => {
      this.#linkError = error;
    });
    this.#redis.on('ready', () => {
      this.#linkError = undefined;
    });
  }

  readonly bus: Bus = {
    publish: (channel, text) => {
      this.call((redis) => redis.publish(`tidekeep:${channel}`, text), text.length).catch(() => {});
    },
    subscribe: async (channel, listener) => {
      const subscriber = this.#redis.duplicate();
      this.#subscribers.push(subscriber);
      subscriber.on('error', () => {}).on('message', (_channel, text) => listener(text));
      await this.call(() => subscriber.connect().then(() => subscriber.subscribe(`tidekeep:${channel}`)));
      return () => subscriber.disconnect();
    },
  };

  open(): Promise<void> {
    return this.call((redis) => redis.connect());
  }

  async call<T>(send: (redis: Redis) => Promise<T>, sentBytes = 0): Promise<T> {
    const call = { sentBytes };
    this.#unanswered.add(call);
    this.#batchWrites();
    try {
      return await send(this.#redis);
    } catch (error) {
      // The driver's error is not passed on as a cause: it carries the command, which may be AUTH.
      const cause = messageOf(this.#linkError ?? error);
      if (/^OOM |No space left/.test(cause)) {
        throw new TidekeepError('store_full', `Redis at ${this.place} is full: ${cause}`);
      }
      if (cause.includes('WRONGTYPE')) {
        throw new TidekeepError('save_damaged', `Redis at ${this.place} has a key of the wrong type`);
      }
      throw new TidekeepError('store_unavailable', `Redis at ${this.place} is unavailable: ${cause}`);
    } finally {
      this.#unanswered.delete(call);
    }
  }

  /** Strings come back as buffers. */
  run<Reply>(script: ScriptName, args: Argument[]): Promise<Reply> {
    const sentBytes = args.reduce<number>((sum, arg) => sum + (typeof arg === 'number' ? 0 : arg.length), 0);
    return this.call(
      (redis) => (redis as Redis & ScriptCommands)[`${script}Buffer`](args),
      sentBytes,
    ) as Promise<Reply>;
  }

  /**
   * Stays subscribed to a channel, so that scripts can tell from its count that this process is there. It takes a
   * second link, because Redis drops a subscriber that it owes a large reply. If it fails, leases go by time alone.
   */
  subscribe(channel: string): void {
    const subscriber = this.#redis.duplicate({ autoResubscribe: false });
    this.#subscribers.push(subscriber);
    subscriber.on('error', () => {});
    subscriber.on('ready', () => subscriber.subscribe(channel).catch(() => {}));
    subscriber.connect().catch(() => {});
  }

  async close(): Promise<void> {
    for (const subscriber of this.#subscribers) subscriber.disconnect();
    await this.call((redis) => redis.quit()).catch(() => {});
    clearInterval(this.#watchdog);
    this.#redis.disconnect();
  }

  /** The calls of one pass of the event loop leave in one write, and so share a system call and Redis's disk flush. */
  #batchWrites(): void {
    const { stream, status } = this.#redis;
    if (status !== 'ready' || stream.writableCorked) return;
    stream.cork();
    setImmediate(() => stream.uncork());
  }

  /**
   * TCP alone would keep a silent link for minutes, and ioredis's own timeouts would cut off a large value that is
   * still moving. Checks are counted rather than timed, so that a stall of this process is not blamed on Redis.
   */
  #dropWhenSilent({ ms, bytesPerMs }: typeof SILENCE.server): NodeJS.Timeout {
    let [silentMs, bytesRead] = [0, 0];
    return setInterval(() => {
      const { stream, status } = this.#redis;
      const [oldest] = this.#unanswered;
      // In the status `connect`, ioredis awaits the answers to its own handshake.
      const isOwed = status === 'connect' || (status === 'ready' && oldest);
      silentMs = isOwed && stream.bytesRead === bytesRead ? silentMs + WATCH_MS : 0;
      bytesRead = stream?.bytesRead;
      if (silentMs >= ms + (oldest?.sentBytes ?? 0) / bytesPerMs)
        stream.destroy(new Error(`it sent nothing for ${silentMs} ms`));
    }, WATCH_MS).unref();
  }
}

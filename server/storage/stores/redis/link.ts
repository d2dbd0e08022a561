import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import { storeError, unavailable } from './errors.ts';
import { type Address, formatAddress, type RedisUrl } from './url.ts';

/**
 * A link is dropped when Redis owes an answer and has sent nothing for this long. Redis is also silent while a
 * request is still on its way, so that gets the time which its bytes take on the slowest link allowed for.
 */
const SILENCE = {
  server: { ms: 2000, bytesPerMs: 1000 },
  tool: { ms: 10_000, bytesPerMs: 10 },
};
const WATCH_MS = 100;
/** A short outage ends promptly, and a server that stays away costs little. */
const redialMs = (attempts: number) => (attempts < 100 ? 100 : 500);

export interface LinkSettings extends Pick<RedisUrl, 'tls' | 'addresses' | 'username' | 'password'> {
  patient?: boolean;
}

export interface LinkHooks {
  /** Runs on each new connection before any call may use it. If it rejects, the link dials again. */
  prepare?(redis: Redis): Promise<unknown>;
  onReady?(): void;
  onDialFailed?(): void;
}

/** Sentinels and Clusters often give bare addresses, and their certificates then carry the name that is in the URL. */
function serverName(address: Address, { addresses }: LinkSettings): string | undefined {
  return [address, ...addresses].find(({ host }) => !isIP(host))?.host;
}

/** One connection to one server, on which every call settles unless it is making progress, and none is sent late. */
export class Link {
  readonly place: string;
  readonly redis: Redis;
  /** Settles with the first attempt to connect. The link goes on dialling until it is closed. */
  readonly opened: Promise<void>;
  /** How often ioredis has sent a script again, out of order, because Redis had forgotten it. */
  scriptsResent = 0;
  /** Why the last attempt to connect failed, until one succeeds. */
  dialFailure: TidekeepError | undefined;
  #isPrepared = false;
  #isCalling = false;
  /** The calls that Redis has yet to answer, oldest first. */
  readonly #unanswered = new Set<{ sentBytes: number }>();
  readonly #watchdog: NodeJS.Timeout;
  #beforeFlush: (() => void)[] | undefined;
  /** Why the link is down. */
  #failure: TidekeepError;

  constructor(
    readonly address: Address,
    settings: LinkSettings,
    hooks: LinkHooks = {},
  ) {
    const silence = settings.patient ? SILENCE.tool : SILENCE.server;
    this.place = `${settings.tls ? 'rediss' : 'redis'}://${formatAddress(address)}`;
    this.#failure = unavailable(this.place, 'is unavailable: it has not answered yet');
    this.redis = new Redis({
      ...address,
      username: settings.username,
      password: settings.password,
      tls: settings.tls ? { servername: serverName(address, settings) } : undefined,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      enableOfflineQueue: false,
      enableReadyCheck: false,
      maintNotifications: 'disabled',
      maxRetriesPerRequest: 0,
      connectTimeout: silence.ms,
      disconnectTimeout: 0,
      retryStrategy: redialMs,
    });
    this.#countResentScripts();
    this.#watchdog = this.#dropWhenSilent(silence);
    this.opened = this.#follow(hooks);
    this.opened.catch(() => {});
  }

  get isReady(): boolean {
    return this.#isPrepared && this.redis.status === 'ready';
  }

  async call<T>(send: (redis: Redis) => Promise<T>, sentBytes = 0): Promise<T> {
    if (!this.isReady) throw this.#failure;
    this.#cork();
    try {
      return await this.#watch(send, sentBytes);
    } catch (error) {
      if (!this.isReady) throw this.#failure;
      const failure = storeError(this.place, messageOf(error));
      // The server has become a replica, and by now its address may lead to the new primary.
      if (messageOf(error).startsWith('READONLY')) this.drop(failure);
      throw failure;
    }
  }

  /** Lets `send` add calls to the end of the batch that is about to leave. */
  beforeFlush(send: () => void): void {
    this.#cork().push(send);
  }

  /** Fails the calls under way, and dials again. */
  drop(reason: TidekeepError): void {
    this.#isPrepared = false;
    this.#failure = reason;
    this.redis.stream?.destroy();
  }

  /** Fails the calls under way. */
  close(): void {
    clearInterval(this.#watchdog);
    this.redis.disconnect();
    this.drop(unavailable(this.place, 'is no longer connected'));
  }

  #follow({ prepare = async () => {}, onReady, onDialFailed }: LinkHooks): Promise<void> {
    return new Promise((resolve, reject) => {
      let hasConnected = false;
      const lost = unavailable(this.place, 'is unavailable: the connection closed');
      this.redis.on('error', (error) => {
        this.#failure = storeError(this.place, messageOf(error));
      });
      this.redis.on('close', () => {
        if (!hasConnected) this.dialFailure = this.#failure;
        [this.#isPrepared, hasConnected] = [false, false];
        reject(this.#failure);
        if (this.dialFailure) onDialFailed?.();
      });
      this.redis.on('ready', async () => {
        const { stream } = this.redis;
        try {
          await this.#watch(prepare);
        } catch (error) {
          if (!stream.destroyed)
            this.drop(error instanceof TidekeepError ? error : storeError(this.place, messageOf(error)));
        }
        if (stream.destroyed) return;
        [this.#isPrepared, hasConnected] = [true, true];
        this.dialFailure = undefined;
        this.#failure = lost;
        onReady?.();
        resolve();
      });
    });
  }

  async #watch<T>(send: (redis: Redis) => Promise<T>, sentBytes = 0): Promise<T> {
    const call = { sentBytes };
    this.#unanswered.add(call);
    try {
      this.#isCalling = true;
      const reply = send(this.redis);
      this.#isCalling = false;
      return await reply;
    } finally {
      this.#unanswered.delete(call);
    }
  }

  /** ioredis has no event for it, but only a script that is sent again comes from outside a call. */
  #countResentScripts(): void {
    const sendCommand = this.redis.sendCommand.bind(this.redis);
    this.redis.sendCommand = (command, stream) => {
      if (!this.#isCalling && command.name === 'evalsha') this.scriptsResent++;
      return sendCommand(command, stream);
    };
  }

  /** The calls of one pass of the event loop leave in one write, and so share a system call and Redis's disk flush. */
  #cork(): (() => void)[] {
    if (this.#beforeFlush) return this.#beforeFlush;
    const { stream } = this.redis;
    const senders: (() => void)[] = [];
    this.#beforeFlush = senders;
    stream?.cork();
    setImmediate(() => {
      for (const send of senders) send();
      this.#beforeFlush = undefined;
      stream?.uncork();
    });
    return senders;
  }

  /**
   * TCP alone would keep a silent link for minutes, and ioredis's own timeouts would cut off a large value that is
   * still moving. Checks are counted rather than timed, so that a stall of this process is not blamed on Redis.
   */
  #dropWhenSilent({ ms, bytesPerMs }: typeof SILENCE.server): NodeJS.Timeout {
    let [silentMs, bytesRead] = [0, 0];
    return setInterval(() => {
      const { stream, status } = this.redis;
      const [oldest] = this.#unanswered;
      // In the status `connect`, ioredis awaits the answers to its own handshake.
      const isOwed = status === 'connect' || (status === 'ready' && oldest);
      silentMs = isOwed && stream.bytesRead === bytesRead ? silentMs + WATCH_MS : 0;
      bytesRead = stream?.bytesRead;
      if (silentMs >= ms + (oldest?.sentBytes ?? 0) / bytesPerMs)
        this.drop(unavailable(this.place, `is unavailable: it sent nothing for ${silentMs} ms`));
    }, WATCH_MS).unref();
  }
}

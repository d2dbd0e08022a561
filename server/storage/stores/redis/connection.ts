import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import { patienceOf, redialMs, SilenceWatch } from '../silence.ts';
import { storeError, unavailable } from './errors.ts';
import { type Address, formatAddress, type RedisUrl } from './url.ts';

export interface ConnectionSettings extends Pick<RedisUrl, 'tls' | 'addresses' | 'username' | 'password'> {
  patient?: boolean;
}

export interface ConnectionHooks {
  /** Runs after each successful dial, before any call. If it rejects, the connection dials again. */
  prepare?(redis: Redis): Promise<unknown>;
  onReady?(): void;
  onDialFailed?(): void;
}

/** Sentinels and Clusters often give bare addresses, and their certificates then carry the name that is in the URL. */
function serverName(address: Address, { addresses }: ConnectionSettings): string | undefined {
  return [address, ...addresses].find(({ host }) => !isIP(host))?.host;
}

/** One connection to one server, on which every call settles unless it is making progress, and none is sent late. */
export class Connection {
  readonly place: string;
  readonly redis: Redis;
  /** Settles with the first attempt to connect. The connection goes on dialling until it is closed. */
  readonly opened: Promise<void>;
  /** How often ioredis has sent a script again, out of order, because Redis had forgotten it. */
  scriptsResent = 0;
  /** Why the last attempt to connect failed, until one succeeds. */
  dialFailure: TidekeepError | undefined;
  #isPrepared = false;
  #isCalling = false;
  readonly #silence: SilenceWatch;
  #beforeFlush: (() => void)[] | undefined;
  /** Why the connection is down. */
  #failure: TidekeepError;

  constructor(
    readonly address: Address,
    settings: ConnectionSettings,
    hooks: ConnectionHooks = {},
  ) {
    const patience = patienceOf(settings.patient);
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
      connectTimeout: patience.ms,
      disconnectTimeout: 0,
      retryStrategy: redialMs,
    });
    this.#watchScripts();
    this.#silence = new SilenceWatch(
      patience,
      () => this.redis.stream?.bytesRead ?? 0,
      (reason) => this.drop(unavailable(this.place, `is unavailable: ${reason}`)),
    );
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
    this.#silence.stop();
    this.redis.disconnect();
    this.drop(unavailable(this.place, 'is no longer connected'));
  }

  #follow({ prepare = async () => {}, onReady, onDialFailed }: ConnectionHooks): Promise<void> {
    return new Promise((resolve, reject) => {
      let hasConnected = false;
      const lost = unavailable(this.place, 'is unavailable: the connection closed');
      this.redis.on('error', (error) => {
        this.#failure = storeError(this.place, messageOf(error));
      });
      // Between `connect` and `ready`, ioredis awaits the answers to its own handshake.
      let endHandshake = () => {};
      this.redis.on('connect', () => {
        void this.#silence.expect(
          new Promise<void>((end) => {
            endHandshake = end;
          }),
        );
      });
      this.redis.on('end', () => reject(this.#failure));
      this.redis.on('close', () => {
        endHandshake();
        if (!hasConnected) this.dialFailure = this.#failure;
        [this.#isPrepared, hasConnected] = [false, false];
        reject(this.#failure);
        if (this.dialFailure) onDialFailed?.();
      });
      this.redis.on('ready', async () => {
        endHandshake();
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

  #watch<T>(send: (redis: Redis) => Promise<T>, sentBytes = 0): Promise<T> {
    this.#isCalling = true;
    try {
      return this.#silence.expect(send(this.redis), sentBytes);
    } finally {
      this.#isCalling = false;
    }
  }

  #watchScripts(): void {
    const sendCommand = this.redis.sendCommand.bind(this.redis);
    this.redis.sendCommand = (command, stream) => {
      if (command.name !== 'evalsha') return sendCommand(command, stream);
      // ioredis has no event for it, but only a script that is sent again comes from outside a call.
      if (!this.#isCalling) this.scriptsResent++;
      const reply = sendCommand(command, stream);
      // It has been written or refused by now. ioredis's commands stay in memory until a full collection, and if they
      // kept the journal's bytes, a busy process would need one every two seconds.
      command.args = [];
      return reply;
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
}

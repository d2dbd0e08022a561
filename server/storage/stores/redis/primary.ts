import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { Connection, type ConnectionSettings } from './connection.ts';
import { unavailable } from './errors.ts';
import { type Info, parseInfo } from './info.ts';
import { Replication } from './replication.ts';
import { defineScripts } from './scripts.ts';
import type { Address, RedisUrl } from './url.ts';

/** Script flags came with this release. */
const OLDEST_MAJOR_VERSION = 7;
const LOADING_POLL_MS = 100;
/** A replica that is merely far away confirms a write sooner than this. */
const STALLED_MS = 1000;

export interface PrimarySettings extends ConnectionSettings, RedisUrl {
  replicas?: number;
}

export interface PrimaryHooks {
  vouch(primary: Primary, withinMs: number): Promise<boolean>;
  touch(primary: Primary): void;
  /** It has connected, or has connected again. */
  onReady(): void;
  onHealth(): void;
}

/** Why this server cannot be used with this kind of URL, whatever the options. */
function objection(info: Info, kind: RedisUrl['kind']): string | undefined {
  if (Number.parseInt(info.redis_version ?? '', 10) < OLDEST_MAJOR_VERSION)
    return `is version ${info.redis_version}. Tidekeep needs version ${OLDEST_MAJOR_VERSION} or later`;
  if (info.sentinel_masters !== undefined) return 'is a Sentinel. Name it as redis+sentinel://host:port/name';
  if (info.cluster_enabled === '1' && kind !== 'cluster')
    return 'is part of a Cluster. Name it as redis+cluster://host:port';
  return info.role === 'master' ? undefined : 'is a replica. Tidekeep needs its primary';
}

/**
 * A server that takes writes. Its writes and the wait for its replicas share one connection, which keeps them in order.
 */
export class Primary {
  readonly connection: Connection;
  /** Changes when the server restarts, or when its address leads to another. */
  runId: string | undefined;
  replication: Replication | undefined;

  constructor(
    address: Address,
    private readonly settings: PrimarySettings,
    private readonly hooks: PrimaryHooks,
  ) {
    this.connection = new Connection(address, settings, {
      prepare: (redis) => this.#prepare(redis),
      onReady: hooks.onReady,
      onDialFailed: hooks.onHealth,
    });
    defineScripts(this.connection.redis);
  }

  get isTroubled(): boolean {
    return !this.connection.isReady || (this.replication?.lagMs ?? 0) > STALLED_MS;
  }

  /** Resolves once the write, and every earlier one, would outlive this server. */
  async write<T>(send: (redis: Redis) => Promise<T>, sentBytes?: number): Promise<T> {
    const { connection, replication } = this;
    if (!connection.isReady || !replication) return connection.call(send);
    if (replication.refusal) throw replication.refusal;
    const { scriptsResent } = connection;
    const [reply] = await Promise.all([connection.call(send, sentBytes), replication.confirm()]);
    if (connection.scriptsResent !== scriptsResent) await replication.confirm();
    return reply;
  }

  /** While a replica lags, what a read finds may yet be lost, so it waits as a write does. */
  read<T>(send: (redis: Redis) => Promise<T>): Promise<T> {
    return this.replication?.isLagging && !this.replication.refusal
      ? this.write(send)
      : this.connection.call(send);
  }

  /** Finds a lost replica while nothing is being written, so that the next write need not wait for it. */
  checkReplicas(): void {
    if (!this.isTroubled) this.replication?.confirm().catch(() => {});
  }

  async info(...sections: string[]): Promise<Info> {
    return parseInfo(await this.connection.call((redis) => redis.info(...sections)));
  }

  close(): void {
    this.replication?.close();
    this.connection.close();
  }

  async #prepare(redis: Redis): Promise<void> {
    const { kind, database, replicas } = this.settings;
    let info = parseInfo(await redis.info());
    while (info.loading === '1') info = parseInfo(await sleep(LOADING_POLL_MS).then(() => redis.info()));
    const cause = objection(info, kind);
    if (cause || info.run_id !== this.runId) {
      this.replication?.close();
      this.replication = undefined;
    }
    if (cause) throw unavailable(this.connection.place, cause);
    // Given as an option, a database number that Redis refuses would only be logged, and database 0 used.
    if (database !== 0) await redis.select(database);
    this.runId = info.run_id;
    this.replication ??= new Replication(
      this.connection,
      {
        replicas,
        vouch: (withinMs) => this.hooks.vouch(this, withinMs),
        touch: () => this.hooks.touch(this),
        onChange: this.hooks.onHealth,
      },
      info,
    );
  }
}

import { EventEmitter } from 'node:events';
import type { Bus } from '../../bus.ts';
import { onEvery } from '../../shared-timer.ts';
import { Connection } from './connection.ts';
import { gather } from './gather.ts';
import { BUS_CHANNEL, CONNECTED_CHANNEL } from './keys.ts';
import type { Leases } from './leases.ts';
import type { Topology } from './topology.ts';

/**
 * Subscribing again tells a quiet connection from a dead one, and makes up for an attempt that a busy Redis refused.
 */
const RESUBSCRIBE_MS = 500;

/**
 * Subscribes on each primary that holds the leases, on connections of its own, because Redis drops a subscriber that it
 * owes a large reply. A Cluster passes each message to every node, so only the first connection that works is listened
 * to.
 */
export class RedisBus implements Bus {
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  /** By the server that each is meant to reach. */
  #connections = new Map<string, Connection>();
  readonly #stopResubscribing: () => void;
  /** Channels are common to all databases of a server. */
  readonly #prefix: string;
  #isClosed = false;

  constructor(
    private readonly topology: Topology,
    private readonly leases: Leases,
  ) {
    this.#prefix = `${BUS_CHANNEL}${topology.settings.database}:`;
    topology.on('connected', () => this.#dial());
    this.#stopResubscribing = onEvery(RESUBSCRIBE_MS, () => {
      for (const connection of this.#connections.values()) this.#resubscribe(connection);
    });
  }

  publish(channel: string, text: string): void {
    const primary = [...this.leases.holders.keys()].find(({ connection }) => connection.isReady);
    primary?.connection
      .call((redis) => redis.publish(this.#prefix + channel, text), text.length)
      .catch(() => {});
  }

  subscribe(channel: string, listener: (text: string) => void): Promise<() => void> {
    return this.#subscribe(this.#prefix + channel, listener);
  }

  /** Lets scripts tell that this process is there. If that is not allowed, its lease goes by time alone. */
  async announce(processId: string): Promise<void> {
    await this.#subscribe(CONNECTED_CHANNEL + processId, () => {}).catch(() => {});
  }

  close(): void {
    this.#isClosed = true;
    this.#stopResubscribing();
    for (const connection of this.#connections.values()) connection.close();
  }

  async #subscribe(channel: string, listener: (text: string) => void): Promise<() => void> {
    const end = () => {
      if (this.#listeners.off(channel, listener).listenerCount(channel) > 0) return;
      for (const connection of this.#connections.values())
        connection.call((redis) => redis.unsubscribe(channel)).catch(() => {});
    };
    this.#listeners.on(channel, listener);
    this.#dial();
    const subscribe = async (connection: Connection) => {
      await connection.opened.catch(() => {});
      return connection.call((redis) => redis.subscribe(channel));
    };
    try {
      await gather([...this.#connections.values()].map(subscribe));
    } catch (error) {
      end();
      throw error;
    }
    return end;
  }

  #dial(): void {
    if (this.#isClosed || this.#listeners.eventNames().length + this.#connections.size === 0) return;
    const connections = new Map<string, Connection>();
    for (const { connection, runId } of this.leases.holders.keys()) {
      const server = `${connection.place} ${runId}`;
      connections.set(server, this.#connections.get(server) ?? this.#open(connection));
    }
    for (const [server, connection] of this.#connections) if (!connections.has(server)) connection.close();
    this.#connections = connections;
  }

  #resubscribe(connection: Connection): void {
    for (const channel of this.#listeners.eventNames())
      connection.call((redis) => redis.subscribe(String(channel))).catch(() => {});
  }

  #open({ address }: Connection): Connection {
    const connection: Connection = new Connection(address, this.topology.settings, {
      onReady: () => this.#resubscribe(connection),
    });
    connection.redis.on('message', (channel, text) => {
      if (connection === [...this.#connections.values()].find(({ isReady }) => isReady))
        this.#listeners.emit(channel, text);
    });
    return connection;
  }
}

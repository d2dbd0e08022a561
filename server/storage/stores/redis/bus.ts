import { EventEmitter } from 'node:events';
import type { Bus } from '../../bus.ts';
import { gather } from './gather.ts';
import { BUS_CHANNEL, CONNECTED_CHANNEL } from './keys.ts';
import type { Leases } from './leases.ts';
import { Link } from './link.ts';
import type { Topology } from './topology.ts';

/** A subscriber is owed nothing, so it takes a ping to tell a quiet link from a dead one. */
const PING_MS = 500;

/**
 * Subscribes on each primary that holds the leases, on links of its own, because Redis drops a subscriber that it owes
 * a large reply. A Cluster passes each message to every node, so only the first link that works is listened to.
 */
export class RedisBus implements Bus {
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  /** By the server that each is meant to reach. */
  #links = new Map<string, Link>();
  readonly #pings: NodeJS.Timeout;
  /** Channels are common to all databases of a server. */
  readonly #prefix: string;
  #isClosed = false;

  constructor(
    private readonly topology: Topology,
    private readonly leases: Leases,
  ) {
    this.#prefix = `${BUS_CHANNEL}${topology.settings.database}:`;
    topology.on('connected', () => this.#dial());
    this.#pings = setInterval(() => {
      for (const link of this.#links.values()) link.call((redis) => redis.ping()).catch(() => {});
    }, PING_MS).unref();
  }

  publish(channel: string, text: string): void {
    const primary = [...this.leases.holders.keys()].find(({ link }) => link.isReady);
    primary?.link.call((redis) => redis.publish(this.#prefix + channel, text), text.length).catch(() => {});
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
    clearInterval(this.#pings);
    for (const link of this.#links.values()) link.close();
  }

  async #subscribe(channel: string, listener: (text: string) => void): Promise<() => void> {
    const end = () => {
      if (this.#listeners.off(channel, listener).listenerCount(channel) > 0) return;
      for (const link of this.#links.values())
        link.call((redis) => redis.unsubscribe(channel)).catch(() => {});
    };
    this.#listeners.on(channel, listener);
    this.#dial();
    const subscribe = async (link: Link) => {
      await link.opened.catch(() => {});
      return link.call((redis) => redis.subscribe(channel));
    };
    try {
      await gather([...this.#links.values()].map(subscribe));
    } catch (error) {
      end();
      throw error;
    }
    return end;
  }

  #dial(): void {
    if (this.#isClosed || this.#listeners.eventNames().length + this.#links.size === 0) return;
    const links = new Map<string, Link>();
    for (const { link, runId } of this.leases.holders.keys()) {
      const server = `${link.place} ${runId}`;
      links.set(server, this.#links.get(server) ?? this.#open(link));
    }
    for (const [server, link] of this.#links) if (!links.has(server)) link.close();
    this.#links = links;
  }

  #open({ address }: Link): Link {
    const link: Link = new Link(address, this.topology.settings, {
      onReady: () => {
        for (const channel of this.#listeners.eventNames())
          link.call((redis) => redis.subscribe(String(channel))).catch(() => {});
      },
    });
    link.redis.on('message', (channel, text) => {
      if (link === [...this.#links.values()].find(({ isReady }) => isReady))
        this.#listeners.emit(channel, text);
    });
    return link;
  }
}

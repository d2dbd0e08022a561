import { EventEmitter } from 'node:events';
import type { Bus } from '../../bus.ts';
import type { Connection } from './connection.ts';

type Link = Pick<Connection, 'query'>;

/** A notification holds under 8,000 bytes. */
const PART_LENGTH = 7900;
const PREFIX = 'tk:';
const NOTIFY = {
  name: 'tidekeep.notify',
  text: 'select count(pg_notify($1, part)) from unnest($2::text[]) part',
};

const quote = (channel: string) => `"${channel.replaceAll('"', '""')}"`;

/**
 * A text goes as base64, which any database can carry, in numbered parts. They are sent in one transaction, so they
 * arrive together and in order. The numbers also keep Postgres from folding equal parts into one.
 */
export class PostgresBus implements Bus {
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  #parts: string[] = [];

  constructor(private readonly link: Link) {}

  publish(channel: string, text: string): void {
    const encoded = Buffer.from(text).toString('base64');
    const count = Math.ceil(encoded.length / PART_LENGTH) || 1;
    const parts = Array.from(
      { length: count },
      (_, i) => `${i + 1} ${count} ${encoded.slice(i * PART_LENGTH, (i + 1) * PART_LENGTH)}`,
    );
    this.link.query(NOTIFY, [PREFIX + channel, parts]).catch(() => {});
  }

  async subscribe(name: string, listener: (text: string) => void): Promise<() => void> {
    const channel = PREFIX + name;
    const unsubscribe = () => {
      if (this.#listeners.off(channel, listener).listenerCount(channel) > 0) return;
      this.link.query({ text: `unlisten ${quote(channel)}` }).catch(() => {});
    };
    this.#listeners.on(channel, listener);
    try {
      await this.link.query({ text: `listen ${quote(channel)}` });
      return unsubscribe;
    } catch (error) {
      unsubscribe();
      throw error;
    }
  }

  async subscribeAgain(session: Link): Promise<void> {
    const channels = this.#listeners.eventNames() as string[];
    await Promise.all(channels.map((channel) => session.query({ text: `listen ${quote(channel)}` })));
  }

  receive(channel: string, payload: string): void {
    const [number, count, part = ''] = payload.split(' ');
    if (number === '1') this.#parts = [];
    this.#parts.push(part);
    if (number !== count) return;
    const text = Buffer.from(this.#parts.splice(0).join(''), 'base64').toString();
    // A listener that throws must not stop the driver halfway through what it has received.
    queueMicrotask(() => this.#listeners.emit(channel, text));
  }
}

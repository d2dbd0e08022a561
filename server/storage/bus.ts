import { EventEmitter } from 'node:events';

/**
 * Carries texts between the processes that serve one store. A text of any length arrives whole and at most once, and
 * those from one process to one channel arrive in order. It is lost if a link is down, so whoever sends one that
 * matters waits for an answer. A channel's name is at most 60 letters, digits, colons, hyphens and underscores.
 */
export interface Bus {
  /** Never throws, and waits for nothing. */
  publish(channel: string, text: string): void;
  /**
   * Resolves, once the listener hears what is published, to a function that ends the subscription. The bus
   * subscribes again by itself after a lost link. It rejects if the store allows no subscription.
   */
  subscribe(channel: string, listener: (text: string) => void): Promise<() => void>;
}

/** The bus of a store that admits one server. It reaches only this process, unless that server has workers. */
export class LocalBus implements Bus {
  readonly #channels = new EventEmitter();
  /** Reaches the server's other workers. Set it before anything subscribes. */
  toSiblings: Bus | undefined;

  publish(channel: string, text: string): void {
    queueMicrotask(() => this.#channels.emit(channel, text));
    this.toSiblings?.publish(channel, text);
  }

  async subscribe(channel: string, listener: (text: string) => void): Promise<() => void> {
    this.#channels.on(channel, listener);
    const leaveSiblings = await this.toSiblings?.subscribe(channel, listener);
    return () => {
      this.#channels.off(channel, listener);
      leaveSiblings?.();
    };
  }
}

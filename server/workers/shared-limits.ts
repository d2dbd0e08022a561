// Limits that hold for a whole server, however many workers it has.
import { type RateLimiterAbstract, RateLimiterCluster, RateLimiterMemory } from 'rate-limiter-flexible';
import { limits } from '../../shared/protocol/limits.ts';
import { type ParentLink, parent } from './parent-link.ts';

/** In a worker, the parent does the counting. Limiters with the same name count together. */
export function rateLimiter(name: string, rate: { points: number; duration: number }): RateLimiterAbstract {
  return parent
    ? new RateLimiterCluster({ ...rate, keyPrefix: name, timeoutMs: limits.requestMs })
    : new RateLimiterMemory(rate);
}

/** A worker's counts that have changed. A new worker `asks` the others for all of theirs. */
interface Counts {
  pid: number;
  counts: [key: string, count: number][];
  asks?: boolean;
}

function setCount(counts: Map<string, number>, key: string, count: number): void {
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}

/**
 * Counts what is held at once under each key, such as an address's sockets. Workers tell each other of every change
 * and wait for no answer, so those that take at the very same moment can pass a limit by a few.
 */
export class CountByKey {
  readonly #held = new Map<string, number>();
  /** By the other workers' pids. */
  readonly #heldElsewhere = new Map<number, Map<string, number>>();

  constructor(private readonly name: string) {
    if (parent) this.#follow(parent);
  }

  of(key: string): number {
    let count = this.#held.get(key) ?? 0;
    for (const held of this.#heldElsewhere.values()) count += held.get(key) ?? 0;
    return count;
  }

  /** Returns what gives it back, which counts only once. */
  take(key: string): () => void {
    let isHeld = true;
    this.#add(key, 1);
    return () => {
      if (isHeld) this.#add(key, -1);
      isHeld = false;
    };
  }

  #add(key: string, change: number): void {
    const count = (this.#held.get(key) ?? 0) + change;
    setCount(this.#held, key, count);
    this.#tell([[key, count]]);
  }

  #tell(counts: Counts['counts'], asks?: boolean): void {
    parent?.bus.publish(`counts:${this.name}`, JSON.stringify({ pid: process.pid, counts, asks }));
  }

  #follow(link: ParentLink): void {
    link.on('gone', ({ pid }) => this.#heldElsewhere.delete(pid));
    void link.bus.subscribe(`counts:${this.name}`, (text) => {
      const { pid, counts, asks }: Counts = JSON.parse(text);
      const held = this.#heldElsewhere.get(pid) ?? new Map();
      this.#heldElsewhere.set(pid, held);
      for (const [key, count] of counts) setCount(held, key, count);
      if (asks) this.#tell([...this.#held]);
    });
    this.#tell([], true);
  }
}

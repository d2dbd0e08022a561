import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../../shared/protocol/limits.ts';
import { TICK_MS } from '../../shared/protocol/time.ts';
import type { JournalWrite, Store, Verdict } from '../storage/store.ts';
import { Cost } from './cost.ts';

export interface Looped {
  /** Runs up to this many ticks, and returns what must be stored before anyone sees it. */
  advance(ticks: number): JournalWrite | undefined;
  /** Its next `advance` should ask the store whether it is still ours, even if there is nothing to store. */
  checkSoon?(): void;
  committed(verdict: Verdict): void;
  /** The write may or may not have landed, and will be made again. */
  commitFailed(error: unknown): void;
}

/** One pass over every world. */
export interface Turn {
  worlds: number;
  ticks: number;
  /** Ticks given up because the loop was further behind than it catches up. */
  droppedTicks: number;
  lateMs: number;
  stepMs: number;
  commitMs: number;
  publishMs: number;
}

export interface LoopListener {
  turned(turn: Turn): void;
  storeLost(error: unknown): void;
  storeBack(): void;
}

const RETRY_MS = 100;
/** Sleeping worlds must find out whether they are still ours. So many of them ask this often, one lot after another. */
const SLEEPERS_PER_CHECK = 100;
export const TICKS_PER_CHECK = 5;
/** Each commit costs the same CPU and disk flush however little it holds, so worlds in a hurry share one this often. */
const HURRIED_GAP_MS = 10;

/** Drives every world of a process: take what has happened in each, store it all in one write, and then show it. */
export class Loop {
  readonly #worlds = new Set<Looped>();
  /** The one that has waited longest for its check comes first. */
  readonly #sleepers = new Set<Looped>();
  #ticksRun = 0;
  #hurried = new Set<Looped>();
  #running = false;
  #abandoned = false;
  #commitStarted: number | undefined;
  #lastCommitAt = Number.NEGATIVE_INFINITY;
  #failing = false;
  /** Set while the loop waits for a tick. */
  #wakeEarly: (() => void) | undefined;

  constructor(
    private readonly store: Pick<Store, 'commit'>,
    private readonly listener: LoopListener,
  ) {}

  /** True from a commit's first failure, or once it has taken long enough for players to notice. */
  get waitingForStore(): boolean {
    const slow = this.#commitStarted !== undefined && performance.now() - this.#commitStarted > 20 * TICK_MS;
    return this.#failing || slow;
  }

  /** The share of the last second, 0 to 1, for which the process's main thread was busy. */
  get load(): number {
    return Cost.processLoad;
  }

  /** A world that `sleeps` is not ticked, and so costs nothing until it hurries. */
  add(world: Looped, { sleeps = false } = {}): void {
    (sleeps ? this.#sleepers : this.#worlds).add(world);
    if (!this.#running) void this.#run();
  }

  remove(world: Looped): void {
    this.#worlds.delete(world);
    this.#sleepers.delete(world);
    this.#hurried.delete(world);
  }

  /** Gives a world that keeps its own time a turn of no ticks, without waiting for the next tick. */
  hurry(world: Looped): void {
    if (!this.#worlds.has(world) && !this.#sleepers.has(world)) return;
    this.#hurried.add(world);
    this.#wakeEarly?.();
  }

  /** Gives up on a store that is not coming back. Nothing that it did not store was shown. */
  abandon(): void {
    this.#abandoned = true;
  }

  async #run(): Promise<void> {
    this.#running = true;
    // Ticks are due at fixed times on the monotonic clock, so neither slow ticks nor the date make them drift.
    let dueAt = performance.now();
    while (this.#worlds.size + this.#sleepers.size > 0 && !this.#abandoned) {
      const isTick = await this.#wait(dueAt);
      const hurried = this.#hurried;
      this.#hurried = new Set();
      if (!isTick) {
        await this.#turn(hurried, 0);
        continue;
      }
      const lateMs = Math.max(0, performance.now() - dueAt);
      const due = 1 + Math.floor(lateMs / TICK_MS);
      dueAt += due * TICK_MS;
      const ticks = Math.min(due, limits.catchUpTicks);
      const timings = await this.#turn(this.#dueWorlds(hurried), ticks);
      this.listener.turned({ ticks, droppedTicks: due - ticks, lateMs, ...timings });
    }
    this.#running = false;
  }

  /** Those that tick, and the sleepers that are in a hurry or are next to be checked. */
  #dueWorlds(hurried: Set<Looped>): Iterable<Looped> {
    if (this.#sleepers.size === 0) return this.#worlds;
    const due = new Set([...this.#worlds, ...hurried]);
    let checks =
      ++this.#ticksRun % TICKS_PER_CHECK === 0 ? Math.min(SLEEPERS_PER_CHECK, this.#sleepers.size) : 0;
    for (const world of this.#sleepers) {
      if (checks-- === 0) break;
      this.#sleepers.delete(world);
      this.#sleepers.add(world);
      world.checkSoon?.();
      due.add(world);
    }
    return due;
  }

  /** Resolves to true when the tick is due, or to false when a world is in a hurry before that. */
  #wait(dueAt: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (isTick: boolean) => {
        this.#wakeEarly = undefined;
        resolve(isTick);
      };
      const tick = setTimeout(end, Math.max(1, Math.ceil(dueAt - performance.now())), true);
      this.#wakeEarly = () => {
        this.#wakeEarly = undefined;
        const now = performance.now();
        const at = Math.max(now, this.#lastCommitAt + HURRIED_GAP_MS);
        if (at >= dueAt) return;
        clearTimeout(tick);
        if (at > now) setTimeout(end, at - now, false);
        else setImmediate(end, false);
      };
      if (this.#hurried.size > 0) this.#wakeEarly();
    });
  }

  async #turn(worlds: Iterable<Looped>, ticks: number) {
    const started = performance.now();
    const writers: Looped[] = [];
    const writes: JournalWrite[] = [];
    for (const world of worlds) {
      const write = world.advance(ticks);
      if (!write) continue;
      writers.push(world);
      writes.push(write);
    }
    const stepped = performance.now();
    const verdicts = writes.length > 0 ? await this.#commit(writes) : [];
    const committed = performance.now();
    for (const [index, verdict] of verdicts.entries()) writers[index]?.committed(verdict);
    return {
      worlds: writes.length,
      stepMs: stepped - started,
      commitMs: committed - stepped,
      publishMs: performance.now() - committed,
    };
  }

  /** An error leaves the outcome unknown, so the same bytes go again until the store gives its verdicts. */
  async #commit(writes: JournalWrite[]): Promise<Verdict[]> {
    this.#commitStarted = this.#lastCommitAt = performance.now();
    while (!this.#abandoned) {
      try {
        const verdicts = await this.store.commit(writes);
        if (this.#failing) this.listener.storeBack();
        this.#failing = false;
        this.#commitStarted = undefined;
        return verdicts;
      } catch (error) {
        if (!this.#failing) this.listener.storeLost(error);
        this.#failing = true;
        for (const world of [...this.#worlds, ...this.#sleepers]) world.commitFailed(error);
        await sleep(RETRY_MS);
      }
    }
    return [];
  }
}

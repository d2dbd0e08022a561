import { limits } from '../../shared/protocol/limits.ts';
import { TICK_MS } from '../../shared/protocol/time.ts';
import type { JournalWrite, Store, Verdict } from '../storage/store.ts';
import { CommitPipeline } from './commit-pipeline.ts';
import { Cost } from './cost.ts';

export interface Looped {
  readonly id: string;
  readonly cost: Cost;
  /** False once it is closing, which is never put off. */
  readonly isOpen: boolean;
  /** False while it must have the verdict on its last write before it goes on. */
  readonly canAdvance: boolean;
  /** Called on each tick before any world advances, unless it sleeps. */
  beforeTick?(): void;
  /** Runs up to this many ticks, and returns what must be stored before anyone sees it. */
  advance(ticks: number): JournalWrite | undefined;
  /**
   * Follows an `advance` that returned a write. If it can, the world makes that write's output now and holds it, since
   * by the time the store answers, other worlds will have pushed this one out of the CPU's cache.
   */
  showAhead(): void;
  /** Its next `advance` should ask the store whether it is still ours, even if there is nothing to store. */
  checkSoon(): void;
  /** Called once for each write, in order. */
  committed(verdict: Verdict): void;
  /** Its writes may or may not have landed, and will be made again. */
  commitFailed(error: unknown): void;
}

/** All that the loop did from one of its ticks to the next, for worlds of any tick rate. */
export interface Turn {
  /** How many writes were answered. */
  worlds: number;
  ticks: number;
  /** Ticks given up because the loop or the store was further behind than worlds catch up. */
  droppedTicks: number;
  lateMs: number;
  stepMs: number;
  /** How long the slowest commit waited for its answer. */
  commitMs: number;
  publishMs: number;
}

export interface LoopListener {
  turned(turn: Turn): void;
  storeLost(error: unknown): void;
  storeBack(): void;
}

/** The part of the store that fails as one, and the worlds in it. */
interface Shard {
  commits: CommitPipeline<Looped>;
  members: Set<Member>;
  /** Those that were passed over for want of a verdict, and go on as soon as one comes. */
  passedOver: Set<Member>;
}

interface Member {
  world: Looped;
  shard: Shard;
  sleeps: boolean;
  /** Ticks that came while it was passed over. */
  owedTicks: number;
}

/** Sleeping worlds must find out whether they are still ours. So many of them ask this often, one lot after another. */
const SLEEPERS_PER_CHECK = 100;
export const TICKS_PER_CHECK = 5;
/** Each commit costs the same CPU and disk flush however little it holds, so worlds in a hurry share one this often. */
const HURRIED_GAP_MS = 10;
/** Worlds that are held to a share stop taking turns after this long, so that the next tick is not late. */
const SHARED_SLICE_MS = 0.8 * TICK_MS;

const newTurn = (ticks: number, droppedTicks: number, lateMs: number): Turn => ({
  worlds: 0,
  ticks,
  droppedTicks,
  lateMs,
  stepMs: 0,
  commitMs: 0,
  publishMs: 0,
});

/** Drives every world of a process: take what has happened in each, store it in one write for each shard, and then show it. */
export class Loop {
  readonly #members = new Map<Looped, Member>();
  readonly #shards = new Map<ReturnType<Store['shardOf']>, Shard>();
  readonly #ticking = new Set<Member>();
  /** The one that has waited longest for its check comes first. */
  readonly #sleepers = new Set<Member>();
  #hurried = new Set<Member>();
  /** Sleepers that were in a hurry but had to rest. They are asked again at the next tick. */
  readonly #resting = new Set<Member>();
  #turn = newTurn(0, 0, 0);
  #ticksRun = 0;
  #running = false;
  #abandoned = false;
  #lastCommitAt = Number.NEGATIVE_INFINITY;
  #isStoreLost = false;
  /** Set while the loop waits for a tick. */
  #wakeEarly: (() => void) | undefined;

  constructor(
    private readonly store: Pick<Store, 'commit' | 'shardOf'>,
    private readonly listener: LoopListener,
  ) {}

  /** True while no world of this process can play, because each one's shard fails or is slow to answer. */
  get waitingForStore(): boolean {
    const used = [...this.#shards.values()].filter(
      ({ members, commits }) => members.size > 0 || commits.isWaiting,
    );
    return used.length > 0 && used.every(({ commits }) => commits.isWaiting);
  }

  /** True while a store that is all one shard fails or is slow. One with several may still take other worlds. */
  get isStoreDown(): boolean {
    return this.#shards.get('')?.commits.isWaiting ?? false;
  }

  /** The share of the last second, 0 to 1, for which the process's main thread was busy. */
  get load(): number {
    return Cost.processLoad;
  }

  /** The most ticks that a world makes up at once. Time that a slowed world took from the others is made up in full. */
  get catchUpTicks(): number {
    return limits.catchUpTicks + Math.ceil(Cost.justBlockedMs / TICK_MS);
  }

  /** The commits among which this world's go. */
  commitsOf(worldId: string): Pick<CommitPipeline<Looped>, 'isWaiting'> {
    return this.#shardOf(worldId).commits;
  }

  /** A world that `sleeps` is not ticked, and so costs nothing until it hurries. */
  add(world: Looped, { sleeps = false } = {}): void {
    const member = { world, shard: this.#shardOf(world.id), sleeps, owedTicks: 0 };
    this.#members.set(world, member);
    member.shard.members.add(member);
    (sleeps ? this.#sleepers : this.#ticking).add(member);
    if (!this.#running) void this.#run();
  }

  remove(world: Looped): void {
    const member = this.#members.get(world);
    if (!member) return;
    this.#members.delete(world);
    const { members, passedOver } = member.shard;
    for (const set of [members, passedOver, this.#ticking, this.#sleepers, this.#hurried, this.#resting])
      set.delete(member);
  }

  /** Advances a world by no ticks, without waiting for the next one. */
  hurry(world: Looped): void {
    const member = this.#members.get(world);
    if (!member) return;
    this.#hurried.add(member);
    this.#wakeEarly?.();
  }

  /** Gives up on a store that is not coming back. Nothing that it did not store was shown. */
  abandon(): void {
    this.#abandoned = true;
    for (const { commits } of this.#shards.values()) commits.abandon();
  }

  #shardOf(worldId: string): Shard {
    const name = this.store.shardOf(worldId);
    const shard: Shard = this.#shards.get(name) ?? {
      members: new Set(),
      passedOver: new Set(),
      commits: new CommitPipeline(this.store, {
        answered: (worlds, verdicts, elapsedMs) => this.#answered(shard, worlds, verdicts, elapsedMs),
        failed: (error) => this.#failed(shard, error),
      }),
    };
    this.#shards.set(name, shard);
    return shard;
  }

  async #run(): Promise<void> {
    this.#running = true;
    // Ticks are due at fixed times on the monotonic clock, so neither slow ticks nor the date make them drift.
    // They are the times of `onEvery`, so that a heartbeat or a pulse shares its wake-up with a tick.
    let dueAt = Math.ceil(performance.now() / TICK_MS) * TICK_MS;
    while (this.#members.size > 0) {
      const isTick = await this.#wait(dueAt);
      if (this.#abandoned) break;
      const lateMs = Math.max(0, performance.now() - dueAt);
      if (isTick) for (const { world } of this.#ticking) world.beforeTick?.();
      const hurried = this.#hurried;
      this.#hurried = new Set();
      if (!isTick) {
        this.#advanceAll(hurried, 0);
        continue;
      }
      const due = 1 + Math.floor(lateMs / TICK_MS);
      dueAt += due * TICK_MS;
      const ticks = Math.min(due, this.catchUpTicks);
      this.listener.turned(this.#turn);
      this.#turn = newTurn(ticks, due - ticks, lateMs);
      this.#advanceAll(this.#dueAtTick(hurried), ticks);
    }
    this.#running = false;
  }

  /** Those that tick, and the sleepers that are in a hurry or are next to be checked. */
  #dueAtTick(hurried: Set<Member>): Iterable<Member> {
    if (this.#sleepers.size === 0) return this.#ticking;
    const due = new Set([...this.#ticking, ...hurried, ...this.#resting]);
    this.#resting.clear();
    let checks =
      ++this.#ticksRun % TICKS_PER_CHECK === 0 ? Math.min(SLEEPERS_PER_CHECK, this.#sleepers.size) : 0;
    for (const member of this.#sleepers) {
      if (checks-- === 0) break;
      this.#sleepers.delete(member);
      this.#sleepers.add(member);
      member.world.checkSoon();
      due.add(member);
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
        if (at > now) setTimeout(end, Math.ceil(at - now), false);
        else setImmediate(end, false);
      };
      if (this.#hurried.size > 0) this.#wakeEarly();
    });
  }

  #advanceAll(members: Iterable<Member>, ticks: number): void {
    const startedAt = performance.now();
    const { catchUpTicks } = this;
    const sharers: Member[] = [];
    let mostOwed = 0;
    for (const member of members) {
      const { world, shard } = member;
      const owed = member.owedTicks + ticks;
      if (owed > mostOwed) mostOwed = owed;
      member.owedTicks = Math.min(owed, catchUpTicks);
      if (!shard.commits.takesWritesAt(startedAt) || !world.canAdvance) shard.passedOver.add(member);
      else if (world.cost.hasShare && world.isOpen) sharers.push(member);
      else this.#advance(member);
    }
    if (sharers.length > 0) this.#advanceSharers(sharers);
    const steppedAt = performance.now();
    this.#turn.stepMs += steppedAt - startedAt;
    this.#turn.droppedTicks += Math.max(0, mostOwed - catchUpTicks);
    for (const { commits } of this.#shards.values()) if (commits.send()) this.#lastCommitAt = steppedAt;
  }

  /** The one that has rested longest goes first. Those that get no turn lose its ticks, which is what slows them. */
  #advanceSharers(sharers: Member[]): void {
    const endsAt = performance.now() + SHARED_SLICE_MS;
    for (const member of sharers.sort((a, b) => a.world.cost.restsUntil - b.world.cost.restsUntil)) {
      const { cost } = member.world;
      if (performance.now() < endsAt && !cost.mustRest()) {
        this.#advance(member);
        continue;
      }
      cost.putOff();
      member.owedTicks = 0;
      if (member.sleeps) this.#resting.add(member);
    }
  }

  #advance(member: Member): void {
    const { world } = member;
    const write = world.advance(member.owedTicks);
    member.owedTicks = 0;
    if (!write) return;
    member.shard.commits.add(world, write);
    const { totalMs } = world.cost;
    world.showAhead();
    const shownMs = world.cost.totalMs - totalMs;
    this.#turn.publishMs += shownMs;
    // Our caller counts all of its time as stepping.
    this.#turn.stepMs -= shownMs;
  }

  #answered({ passedOver }: Shard, worlds: Looped[], verdicts: Verdict[], elapsedMs: number): void {
    if (this.#isStoreLost && ![...this.#shards.values()].some(({ commits }) => commits.isFailing)) {
      this.#isStoreLost = false;
      this.listener.storeBack();
    }
    const startedAt = performance.now();
    for (let index = 0; index < worlds.length; index++) worlds[index]?.committed(verdicts[index] as Verdict);
    const turn = this.#turn;
    turn.worlds += worlds.length;
    turn.commitMs = Math.max(turn.commitMs, elapsedMs);
    turn.publishMs += performance.now() - startedAt;
    if (passedOver.size === 0) return;
    for (const { world } of passedOver) this.hurry(world);
    passedOver.clear();
  }

  #failed({ members }: Shard, error: unknown): void {
    if (!this.#isStoreLost) this.listener.storeLost(error);
    this.#isStoreLost = true;
    for (const { world } of members) world.commitFailed(error);
  }
}

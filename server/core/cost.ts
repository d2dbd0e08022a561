// All worlds of a process share its main thread. This measures what each one takes of it and, when some take so
// much that the others would suffer, gives those a share and has them rest for the remainder of the time.
import { performance as nodePerformance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { clamp } from '../../shared/math/clamp.ts';
import { LEASE_MS, TICK_MS } from '../../shared/protocol/time.ts';

const REVIEW_MS = 1000;
/** What all worlds together may take of the thread. The remainder is for sockets, joins and the store. */
const WORLDS_SHARE = 0.85;
/** Below this a world is never slowed. If such worlds overload a process, there are too many, and none is to blame. */
const MODEST_SHARE = 0.05;
/** Every world misses patches while one holds the thread for longer than a tick. All that do so divide this share. */
const BLOCKING_SHARE = 0.15;
/**
 * A run that is longer than a tick adds its milliseconds to a world's score, and a shorter one takes its own off.
 * One run adds too little to make the world count as blocking, since it may have met a pause of the whole process.
 */
const SCORE = { mostPerRun: 200, blocking: 500, most: 1000, lostPerReview: 25 };
/** A world may use what it left unused of its share in this much time, so that a single spike costs it no rest. */
const BURST_MS = 1000;
const LONGEST_REST_MS = 20_000;
/** A world counts as slowed until it has needed no rest for this many reviews. */
const CALM_REVIEWS = 2;
const JUST_NOW_MS = 2 * TICK_MS;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** The largest share that every world can be allowed, if those that want less leave the rest to the others. */
export function fairShare(wanted: readonly number[], total: number): number {
  let left = total;
  for (const [index, share] of wanted.toSorted((a, b) => a - b).entries()) {
    const even = left / (wanted.length - index);
    if (share > even) return even;
    left -= share;
  }
  return UNLIMITED;
}

/** One world's use of the main thread. */
export class Cost {
  /** The share of the last second, 0 to 1, for which the main thread was busy with anything at all. */
  static processLoad = 0;
  static readonly #all = new Set<Cost>();
  static #block = { ms: 0, endedAt: Number.NEGATIVE_INFINITY };
  static #reviews: NodeJS.Timeout | undefined;

  /** Milliseconds of the main thread that it took in the last second. */
  msPerSecond = 0;
  /** It has lately had to rest, and so runs slower than its game asks. */
  isSlowed = false;
  onSlowedChange = () => {};
  /** Loading takes all the time that there is, and so does not count as overload. */
  isLoading = true;
  /** All the time that it has taken. */
  totalMs = 0;
  /** When the time that is being measured began, on the monotonic clock. */
  startedAt = 0;
  #depth = 0;
  #reviewedMs = 0;
  #score = 0;
  #share = UNLIMITED;
  #restsUntil = 0;
  #calmReviews = 0;

  constructor() {
    Cost.#all.add(this);
    Cost.#reviews ??= Cost.#startReviews();
  }

  /** For how long worlds that are held to a share have just kept every other from running. */
  static get justBlockedMs(): number {
    return performance.now() - Cost.#block.endedAt < JUST_NOW_MS ? Cost.#block.ms : 0;
  }

  get hasShare(): boolean {
    return this.#share !== UNLIMITED;
  }

  /** On the monotonic clock. */
  get restsUntil(): number {
    return this.#restsUntil;
  }

  /** The time from here to `end` is the world's. Pairs may nest. */
  begin(): void {
    if (this.#depth++ === 0) this.startedAt = performance.now();
  }

  end(): void {
    if (--this.#depth === 0) this.#charge(performance.now() - this.startedAt);
  }

  /** Ask before the world's code runs, and put that off while this is true. */
  mustRest(): boolean {
    if (this.#share === UNLIMITED || performance.now() >= this.#restsUntil) return false;
    this.putOff();
    return true;
  }

  /** Resolves once `mustRest` is false. */
  async rested(): Promise<void> {
    while (this.mustRest()) await sleep(Math.min(this.#restsUntil - performance.now(), REVIEW_MS));
  }

  /** Notes that the world was kept from running. */
  putOff(): void {
    this.#calmReviews = 0;
    this.#setSlowed(true);
  }

  close(): void {
    Cost.#all.delete(this);
    this.#share = UNLIMITED;
  }

  get #isBlocking(): boolean {
    return this.#score > SCORE.blocking;
  }

  #charge(ms: number): void {
    this.totalMs += ms;
    if (ms <= TICK_MS && this.#score === 0 && this.#share === UNLIMITED) return;
    const wasBlocking = this.#isBlocking;
    this.#score = clamp(this.#score + (ms > TICK_MS ? Math.min(ms, SCORE.mostPerRun) : -ms), 0, SCORE.most);
    if (this.#isBlocking && !wasBlocking) Cost.#allot();
    const now = performance.now();
    if (ms > TICK_MS && this.hasShare) {
      const followsAnother = now - ms - Cost.#block.endedAt < JUST_NOW_MS;
      Cost.#block = { ms: Math.min(LEASE_MS, ms + (followsAnother ? Cost.#block.ms : 0)), endedAt: now };
    }
    const earnedAt = Math.max(this.#restsUntil, now - BURST_MS) + ms / this.#share;
    this.#restsUntil = Math.min(earnedAt, now + LONGEST_REST_MS);
  }

  #setSlowed(isSlowed: boolean): void {
    if (isSlowed === this.isSlowed) return;
    this.isSlowed = isSlowed;
    this.onSlowedChange();
  }

  #review(elapsedMs: number): void {
    this.msPerSecond = Math.round(((this.totalMs - this.#reviewedMs) / elapsedMs) * 1e6) / 1000;
    this.#reviewedMs = this.totalMs;
    if (!this.isSlowed) this.#score = Math.max(0, this.#score - SCORE.lostPerReview);
    else if (this.#calmReviews++ >= CALM_REVIEWS) this.#setSlowed(false);
  }

  static #startReviews(): NodeJS.Timeout {
    let before = nodePerformance.eventLoopUtilization();
    let beforeAt = performance.now();
    return setInterval(() => {
      const [after, afterAt] = [nodePerformance.eventLoopUtilization(), performance.now()];
      Cost.processLoad = nodePerformance.eventLoopUtilization(after, before).utilization;
      for (const cost of Cost.#all) cost.#review(afterAt - beforeAt);
      Cost.#allot();
      [before, beforeAt] = [after, afterAt];
    }, REVIEW_MS).unref();
  }

  static #allot(): void {
    const blocking = [...Cost.#all].filter((cost) => cost.#isBlocking);
    const others = [...Cost.#all].filter((cost) => !cost.#isBlocking);
    const forBlocking = others.length > 0 ? BLOCKING_SHARE : WORLDS_SHARE;
    for (const cost of blocking) cost.#share = forBlocking / blocking.length;
    // What a slowed world would take at full speed is unknown, so it is taken to want all that it can get.
    const wantedBy = (cost: Cost) => (cost.isLoading ? 0 : cost.isSlowed ? 1 : cost.msPerSecond / 1000);
    const forOthers = WORLDS_SHARE - (blocking.length > 0 ? BLOCKING_SHARE : 0);
    const most = Math.max(MODEST_SHARE, fairShare(others.map(wantedBy), forOthers));
    for (const cost of others) cost.#share = wantedBy(cost) > most ? most : UNLIMITED;
  }
}

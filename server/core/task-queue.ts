import { setTimeout as sleep } from 'node:timers/promises';
import { HEARTBEAT_MS, MINUTE_MS } from '../../shared/protocol/time.ts';
import { newId } from '../storage/ids.ts';
import { onEvery } from '../storage/shared-timer.ts';
import type { Store, Task, TaskChange, TaskKind } from '../storage/store.ts';
import { sharedPoll } from './shared-poll.ts';

/** Polls then go to the store together with the heartbeat. */
const POLL_MS = HEARTBEAT_MS;
/** If the process that claimed a task dies, the task is due again after this long. */
const CLAIM_MS = 3000;
const RENEW_MS = 1000;
const STOP_PATIENCE_MS = 2000;

/** Resolves to the task as it should wait for its next run, or to nothing if it is done. It must not reject. */
export type RunTask = (task: Task) => Promise<Task | undefined>;

interface Claimed {
  task: Task;
  claim: string;
  /** On the monotonic clock. */
  startedAt: number;
  renewedAt: number;
  finished: Promise<void>;
  /** Set once it has run, until that is stored. */
  outcome?: TaskChange;
}

/** When to try again after this many failures in a row: from half a second on, doubling up to five minutes. */
export const retryAt = (failures: number): number =>
  Date.now() + Math.min(250 * 2 ** failures, 5 * MINUTE_MS);

/** Runs the store's tasks of one kind as they fall due. Any number of processes can share the work. */
export class TaskQueue {
  readonly #id = newId();
  #claimCount = 0;
  readonly #claimed = new Map<string, Claimed>();
  readonly #isPollDue = sharedPoll(() => this.store.processCount);
  readonly #stopPolls = onEvery(POLL_MS, () => (this.#claimed.size > 0 || this.#isPollDue()) && this.poll());
  #polling: Promise<void> | undefined;
  #isWanted = false;
  #isStopping = false;

  constructor(
    private readonly store: Store,
    private readonly kind: TaskKind,
    private readonly atOnce: number,
    private readonly run: RunTask,
    /** A task that has run for this long no longer counts among those `atOnce`, so that it holds up no others. */
    private readonly slowMs = Number.POSITIVE_INFINITY,
  ) {}

  /** Looks for work now, without waiting for the timer. */
  poll(): void {
    this.#isWanted = true;
    this.#polling ??= this.#pollWhileWanted();
  }

  /** Gives running tasks a moment to finish. One that does not is run again, here or elsewhere. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    const finish = async () => {
      await this.#polling;
      await Promise.all([...this.#claimed.values()].map(({ finished }) => finished));
      await this.#polling;
    };
    await Promise.race([finish(), sleep(STOP_PATIENCE_MS, undefined, { ref: false })]);
    this.#stopPolls();
  }

  async #pollWhileWanted(): Promise<void> {
    do {
      this.#isWanted = false;
      // A store that is away is reported by the loop, and the next poll makes the same calls again.
      await this.#storeOutcomes();
      await this.#claim().catch(() => {});
    } while (this.#isWanted);
    this.#polling = undefined;
  }

  /** Also renews the claims on tasks that are still running. */
  async #storeOutcomes(): Promise<void> {
    const now = Date.now();
    const changed = [...this.#claimed.values()].filter(
      ({ outcome, renewedAt }) => outcome || Math.abs(now - renewedAt) >= RENEW_MS,
    );
    if (changed.length === 0) return;
    // If they fail together, each is tried alone, so that a shard which is away holds up only its own tasks.
    await this.#storeChanges(changed, now).catch(() =>
      Promise.allSettled(changed.map((each) => this.#storeChanges([each], now))),
    );
  }

  async #storeChanges(changed: Claimed[], now: number): Promise<void> {
    const done = changed.filter(({ outcome }) => outcome);
    await this.store.changeTasks(
      changed.map(({ task, claim, outcome }) => ({
        ...(outcome ?? { ...task, dueAt: now + CLAIM_MS }),
        claim,
      })),
    );
    for (const each of changed) each.renewedAt = now;
    for (const { task } of done) this.#claimed.delete(task.id);
  }

  async #claim(): Promise<void> {
    const { store, kind } = this;
    const slowIfBefore = performance.now() - this.slowMs;
    const most =
      this.atOnce - [...this.#claimed.values()].filter(({ startedAt }) => startedAt > slowIfBefore).length;
    if (most === 0 || this.#isStopping) return;
    const [claim, now] = [`${this.#id}-${++this.#claimCount}`, Date.now()];
    // Effects that are asked for within one millisecond are kept in order by fractions of it.
    const tasks = await store.claimTasks(kind, { claim, dueBy: now + 1, until: now + CLAIM_MS, most });
    for (const task of tasks.filter(({ id }) => !this.#claimed.has(id))) {
      const finished = this.run(task).then((next) => {
        claimed.outcome = next ?? { kind, id: task.id };
        this.poll();
      });
      const claimed: Claimed = { task, claim, startedAt: performance.now(), renewedAt: now, finished };
      this.#claimed.set(task.id, claimed);
    }
  }
}

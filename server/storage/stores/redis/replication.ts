// Holds back the answer to a write until the replicas have it.
//
// Any replica may be the one that is promoted, so a write waits for all that are in step. `WAIT` makes them report at
// once, but it only counts them and it blocks the connection. So it is kept short, and the offsets in `INFO` decide.
import { setTimeout as sleep } from 'node:timers/promises';
import type { TidekeepError } from '../../../../shared/protocol/errors.ts';
import type { Connection } from './connection.ts';
import { unavailable } from './errors.ts';
import { type Info, infoLines, onlineReplicas, parseInfo } from './info.ts';

/** A replica that has not confirmed a write after this long is left behind. */
export const REPLICA_PATIENCE_MS = 10_000;
/** The same for one whose connection has closed, while another has confirmed the write. */
const CLOSED_PATIENCE_MS = 1000;
/** One that was left behind is in step again once it is no further back than this. Replicas report each second. */
const IN_STEP_MS = 2000;
const WAIT_MS = 20;
const POLL_MS = 2;
const RETRY_MS = 100;
/** `INFO` comes with every write, so only these of its lines are read. */
const USED_FIELDS = infoLines(/role|master_repl_offset|connected_slaves|slave\d+/);

export interface ReplicationHooks {
  /** So many replicas must confirm every write, however long that takes. At 0, none is waited for. */
  replicas?: number;
  /**
   * Whether those who would replace this primary still count on it, and have heard from it within this time. If they
   * have not, its replica may be silent because it is being promoted, and what the primary took alone would be lost.
   */
  vouch(withinMs: number): Promise<boolean>;
  /** Sends a write that means nothing. */
  touch(): void;
  onChange(): void;
}

interface Batch {
  /** The primary's offset after the batch's writes. */
  offset: number;
  /** When the primary said so. The time that the writes took to reach it is not the replicas' fault. */
  appliedAt: number;
  resolve(): void;
  reject(error: unknown): void;
}

export class Replication {
  /** The replicas for which writes wait. */
  readonly inStep = new Set<string>();
  /** For each of the others that is connected, the offset that it must reach soon to be in step again. */
  readonly leftBehind = new Map<string, { offset: number; setAt: number }>();
  /** Set while writes can neither be confirmed nor safely go on alone. */
  refusal: TidekeepError | undefined;
  /** False until a replica is in step, or the primary has been vouched for. */
  #isTrusted = false;
  #confirmed = new Map<string, number>();
  /** Oldest first. A batch stays after it is rejected, so that a new connection does not start the wait afresh. */
  #unconfirmed: Batch[] = [];
  #next: Promise<void> | undefined;
  #isPolling = false;
  #isClosed = false;

  constructor(
    private readonly connection: Connection,
    private readonly hooks: ReplicationHooks,
    info: Info,
  ) {
    for (const replica of onlineReplicas(info).keys()) this.inStep.add(replica);
    this.#isTrusted = this.inStep.size > 0;
  }

  /** Whether some write has waited for longer than a healthy replica takes. */
  get isLagging(): boolean {
    return this.#isPolling;
  }

  /** How long the oldest write has waited for a replica. */
  get lagMs(): number {
    const [batch] = this.#unconfirmed;
    return batch ? performance.now() - batch.appliedAt : 0;
  }

  /**
   * Resolves once all that was sent on the connection in this pass of the event loop is safe. It adds no round trip.
   */
  confirm(): Promise<void> {
    if (this.hooks.replicas === 0) return Promise.resolve();
    this.#next ??= new Promise((resolve, reject) =>
      this.connection.beforeFlush(() => {
        this.#next = undefined;
        this.#send({ resolve, reject }).catch(reject);
      }),
    );
    return this.#next;
  }

  close(): void {
    this.#isClosed = true;
    this.#rejectAll(unavailable(this.connection.place, 'is no longer the primary'));
  }

  async #send(batch: Pick<Batch, 'resolve' | 'reject'>): Promise<void> {
    const noted = this.#readInfo().then((info) => {
      this.#unconfirmed.push({
        offset: Number(info.master_repl_offset),
        appliedAt: performance.now(),
        ...batch,
      });
      this.#observe(info);
    });
    try {
      await Promise.all([noted, this.inStep.size > 0 && !this.#isPolling && this.#askReplicas()]);
    } finally {
      if (this.#unconfirmed.some(({ resolve }) => resolve === batch.resolve)) void this.#poll();
    }
  }

  async #readInfo(): Promise<Info> {
    const info = parseInfo(await this.connection.call((redis) => redis.info('replication')), USED_FIELDS);
    if (info.role === 'master' && !this.#isClosed) return info;
    const error = unavailable(this.connection.place, 'is no longer the primary');
    if (!this.#isClosed) this.connection.drop(error);
    throw error;
  }

  async #askReplicas(): Promise<void> {
    const count = Math.max(this.inStep.size, this.hooks.replicas ?? 0);
    const waited = this.connection.call((redis) => redis.wait(count, WAIT_MS));
    const [answered] = await Promise.all([waited, this.#readInfo().then((info) => this.#observe(info))]);
    // From Redis 7.2 on, `WAIT` asks the replicas nothing unless this connection has a write that they lack.
    const [batch] = this.#unconfirmed;
    if (answered >= count && batch && this.#late(batch).length > 0) this.hooks.touch();
  }

  #observe(info: Info): void {
    const [offset, now] = [Number(info.master_repl_offset), performance.now()];
    const [inStep, leftBehind] = [this.inStep.size, this.leftBehind.size];
    this.#confirmed = onlineReplicas(info);
    for (const replica of this.leftBehind.keys())
      if (!this.#confirmed.has(replica)) this.leftBehind.delete(replica);
    for (const [replica, confirmed] of this.#confirmed) {
      const goal = this.leftBehind.get(replica);
      // A new replica confirms nothing while it loads its first copy, and play does not stop for that.
      if (confirmed >= (goal?.offset ?? 1)) {
        this.leftBehind.delete(replica);
        this.inStep.add(replica);
        this.#isTrusted = true;
      } else if (goal && now - goal.setAt > IN_STEP_MS) this.leftBehind.set(replica, { offset, setAt: now });
    }
    if (this.inStep.size !== inStep || this.leftBehind.size !== leftBehind) this.hooks.onChange();
    this.#release();
  }

  #release(): void {
    for (let [batch] = this.#unconfirmed; batch; [batch] = this.#unconfirmed) {
      const isSafe = this.#late(batch).length === 0 && this.inStep.size >= (this.hooks.replicas ?? 0);
      if (!isSafe || !this.#isTrusted) return;
      this.#unconfirmed.shift();
      this.#refuse(undefined);
      batch.resolve();
    }
  }

  #late({ offset }: Batch): string[] {
    return [...this.inStep].filter((replica) => (this.#confirmed.get(replica) ?? -1) < offset);
  }

  async #poll(): Promise<void> {
    if (this.#isPolling) return;
    this.#isPolling = true;
    while (this.#unconfirmed[0] && !this.#isClosed) {
      try {
        await this.#askReplicas();
        if (this.#unconfirmed[0]) await this.#giveUpIfDue(this.#unconfirmed[0]);
        if (this.#unconfirmed[0]) await sleep(POLL_MS);
      } catch (error) {
        this.#rejectAll(error);
        await sleep(RETRY_MS);
      }
    }
    this.#isPolling = false;
  }

  async #giveUpIfDue(batch: Batch): Promise<void> {
    const { replicas: needed = 0, vouch } = this.hooks;
    const [waitedMs, late] = [performance.now() - batch.appliedAt, this.#late(batch)];
    const count = this.inStep.size - late.length;
    const areClosed = count > 0 && !late.some((replica) => this.#confirmed.has(replica));
    const patienceMs = late.length === 0 ? 0 : areClosed ? CLOSED_PATIENCE_MS : REPLICA_PATIENCE_MS;
    if (waitedMs < patienceMs) return;
    if (count >= needed && (await vouch(waitedMs))) return this.#leaveBehind(this.#late(batch), batch.offset);
    if (waitedMs >= REPLICA_PATIENCE_MS && this.#unconfirmed[0] === batch) {
      const cause =
        count < needed
          ? `has ${count} of the ${needed} replicas that must confirm each write`
          : 'has lost touch with a replica, which may be taking its place';
      this.#refuse(unavailable(this.connection.place, cause));
      this.#rejectAll(this.refusal);
    }
    await sleep(RETRY_MS);
  }

  #leaveBehind(replicas: string[], offset: number): void {
    for (const replica of replicas) {
      this.inStep.delete(replica);
      this.leftBehind.set(replica, { offset, setAt: performance.now() });
    }
    this.#isTrusted = true;
    this.hooks.onChange();
    this.#release();
  }

  #refuse(refusal: TidekeepError | undefined): void {
    if (refusal === this.refusal) return;
    this.refusal = refusal;
    this.hooks.onChange();
  }

  #rejectAll(error: unknown): void {
    for (const batch of this.#unconfirmed) batch.reject(error);
  }
}

import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { matchMaker } from '@colyseus/core';
import type { OpsInfo, ProcessReport, Second, StoreSize } from '../../shared/protocol/ops.ts';
import type { Core } from '../core/core.ts';
import type { Usage } from '../storage/store.ts';
import { Metrics } from './metrics.ts';
import { Seconds } from './seconds.ts';

const STORE_PATIENCE_MS = 2000;

const monitors = new WeakMap<Core, Monitor>();

/** Watches a core, whichever kinds of world it runs, and tells operators what it is doing. */
export class Monitor extends EventEmitter<{ second: [Second] }> {
  readonly metrics: Metrics;
  /** Only `createServer` limits its rooms and its store. */
  isFull = (): boolean => false;
  storeLimitBytes: ((usage: Usage) => number) | undefined;
  readonly #seconds = new Seconds((second) => this.emit('second', second));
  #droppedTicks = 0;

  private constructor(private readonly core: Core) {
    super();
    this.metrics = new Metrics(core, {
      report: () => this.report(),
      isFull: () => this.isFull(),
      store: () => this.#ifStoreAnswers(() => this.#storeSize()),
    });
    core.on('turn', (turn) => {
      this.#seconds.add(turn);
      this.#droppedTicks += turn.droppedTicks;
    });
    core.once('stopped', () => this.#seconds.stop());
    core.report = () => this.report();
  }

  static of(core: Core): Monitor {
    const monitor = monitors.get(core) ?? new Monitor(core);
    monitors.set(core, monitor);
    return monitor;
  }

  report(): ProcessReport {
    const { leases, effects, store, worker } = this.core;
    const alerts = store.alerts.map(({ message }) => message);
    return {
      rooms: leases.size,
      players: matchMaker.stats.local.ccu,
      state: this.#state(),
      second: this.#seconds.last,
      droppedTicks: this.#droppedTicks,
      slowedWorlds: [...leases.values()].filter(({ cost }) => cost.isSlowed).length,
      worker: worker?.number,
      storeAlerts: alerts.length > 0 ? alerts : undefined,
      failingEffects: effects.failing(),
    };
  }

  async info(): Promise<OpsInfo> {
    const [others, store] = (await this.#ifStoreAnswers(() =>
      Promise.all([this.#others(), this.#storeSize()]),
    )) ?? [[]];
    const processes = [{ id: this.core.processId, ...this.report() }, ...others];
    return { processes: processes.sort((a, b) => a.id.localeCompare(b.id)), store };
  }

  /** Tools hold leases too, but report nothing. */
  async #others(): Promise<OpsInfo['processes']> {
    return (await this.core.processes())
      .filter(({ id, report }) => report && id !== this.core.processId)
      .map(({ id, report }) => ({ id, ...(report as ProcessReport) }));
  }

  #state(): ProcessReport['state'] {
    const { stopping, loop, placement } = this.core;
    if (stopping) return 'stopping';
    if (loop.waitingForStore) return 'waiting for the store';
    if (placement.isDrained) return 'drained';
    return this.isFull() ? 'full' : 'open';
  }

  /** What an operator is shown matters most while the store is away, so it never depends on it. */
  async #ifStoreAnswers<Answer>(ask: () => Promise<Answer>): Promise<Answer | undefined> {
    if (this.core.loop.waitingForStore) return undefined;
    return Promise.race([ask().catch(() => undefined), sleep(STORE_PATIENCE_MS, undefined, { ref: false })]);
  }

  async #storeSize(): Promise<StoreSize> {
    const usage = await this.core.store.usage();
    return { usedBytes: usage.usedBytes, limitBytes: this.storeLimitBytes?.(usage) };
  }
}

import { matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { OpsInfo, ProcessReport, StoreSize } from '../../shared/protocol/ops.ts';
import type { Host } from '../define-game/host.ts';
import { Capacity, type CapacityOptions } from './capacity.ts';
import { createMetrics } from './metrics.ts';
import { Seconds } from './seconds.ts';

/** Watches a host: tells operators what it is doing, and tells it when it is full. */
export class Ops {
  readonly metrics: Registry;
  readonly #capacity: Capacity;
  readonly #seconds: Seconds;

  constructor(
    private readonly host: Host,
    private readonly log: Logger,
    options: CapacityOptions,
  ) {
    const capacity = new Capacity(options);
    const isFull = () => capacity.isFull(host.worldCount);
    let wasFull = false;
    let loaded = false;
    this.#capacity = capacity;
    this.#seconds = new Seconds((second) => {
      const rooms = host.worldCount;
      capacity.record(second, rooms, loaded || host.loadingCount > 0);
      loaded = false;
      if (isFull() === wasFull) return;
      wasFull = !wasFull;
      if (wasFull) log.warn({ rooms, load: second.load }, 'the process is full, and takes no new rooms');
      else log.info({ rooms, load: second.load }, 'the process takes new rooms again');
    });
    this.metrics = createMetrics(host, {
      report: () => this.report(),
      store: () => this.#ifStoreAnswers(() => this.#storeSize()),
    });
    host.core.on('turn', (turn) => this.#seconds.add(turn));
    host.on('loaded', () => {
      loaded = true;
    });
    host.core.report = () => this.report();
    host.core.isStoreNearlyFull = async () => capacity.isStoreNearlyFull(await host.store.usage());
    host.admission = { isFull };
  }

  report(): ProcessReport {
    const players = matchMaker.stats.local.ccu;
    const failingEffects = this.host.core.effects.failing();
    return {
      rooms: this.host.worldCount,
      players,
      state: this.#state(),
      second: this.#seconds.last,
      failingEffects,
    };
  }

  async info(): Promise<OpsInfo> {
    const [others, store] = (await this.#ifStoreAnswers(() =>
      Promise.all([this.#others(), this.#storeSize()]),
    )) ?? [[]];
    const processes = [{ id: this.host.core.processId, ...this.report() }, ...others];
    return { processes: processes.sort((a, b) => a.id.localeCompare(b.id)), store };
  }

  async requireRoomInStore(): Promise<void> {
    const size = await this.#storeSize();
    if (size.usedBytes < size.limitBytes) return;
    this.log.warn(size, 'a new world was refused: prune worlds, add space or raise --max-store-mb');
    throw new TidekeepError('store_full', 'The server has no space for new worlds. Saved ones still play');
  }

  stop(): void {
    this.#seconds.stop();
  }

  #state(): ProcessReport['state'] {
    const { draining, core, admission } = this.host;
    if (draining) return 'stopping';
    if (core.loop.waitingForStore) return 'waiting for the store';
    return admission.isFull() ? 'full' : 'open';
  }

  /** What an operator is shown matters most while the store is away, so it never depends on it. */
  async #ifStoreAnswers<Answer>(ask: () => Promise<Answer>): Promise<Answer | undefined> {
    return this.host.core.loop.waitingForStore ? undefined : ask().catch(() => undefined);
  }

  async #storeSize(): Promise<StoreSize> {
    const usage = await this.host.store.usage();
    return { usedBytes: usage.usedBytes, limitBytes: this.#capacity.storeLimitBytes(usage) };
  }

  /** Tools hold leases too, but report nothing. */
  async #others(): Promise<OpsInfo['processes']> {
    return (await this.host.store.listProcesses())
      .filter(({ id, report }) => report && id !== this.host.core.processId)
      .map(({ id, report }) => ({ id, ...(report as ProcessReport) }));
  }
}

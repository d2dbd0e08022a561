import { AggregatorRegistry, type Registry } from 'prom-client';
import { Calls } from '../core/calls.ts';
import type { Core, CoreProcess } from '../core/core.ts';

/** Longer than a worker waits for the store's size. */
const ASK_MS = 3000;

type Readings = Awaited<ReturnType<Registry['getMetricsAsJSON']>>;

const labelled = (readings: Readings, worker: number) =>
  readings.map((metric) => ({
    ...metric,
    // JSON has turned NaN into null.
    values: metric.values.map((each) => ({
      ...each,
      value: each.value ?? Number.NaN,
      labels: { ...each.labels, worker },
    })),
  }));

/** Workers share one port, so whichever of them is scraped answers for all, with a `worker` label. */
export class WorkerMetrics {
  readonly #calls: Calls<{ read(): Promise<Readings> }>;

  constructor(
    private readonly core: Core,
    private readonly own: Registry,
  ) {
    this.#calls = new Calls('metrics', core, { read: () => own.getMetricsAsJSON() });
  }

  async listen(): Promise<void> {
    if (this.core.worker) await this.#calls.listen();
  }

  async gather(): Promise<Registry> {
    const { worker, processId, loop } = this.core;
    if (!worker) return this.own;
    const known: CoreProcess[] = loop.waitingForStore ? [] : await this.core.processes().catch(() => []);
    const ids = new Map([[worker.number, processId]]);
    for (const other of known) {
      if (other.worker?.parentId !== worker.parentId) continue;
      // During an upgrade two workers have the same number, and the old one is drained.
      if (!ids.has(other.worker.number) || !other.placement?.isDrained)
        ids.set(other.worker.number, other.id);
    }
    const read = async ([number, id]: [number, string]) =>
      labelled((await this.#calls.call(id, ASK_MS, 'read')) ?? [], number);
    return AggregatorRegistry.aggregate(await Promise.all([...ids].map(read)));
  }
}

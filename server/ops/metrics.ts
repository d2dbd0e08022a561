import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { ProcessReport, StoreSize } from '../../shared/protocol/ops.ts';
import type { Core } from '../core/core.ts';
import type { Turn } from '../core/loop.ts';
import { WorkerMetrics } from './worker-metrics.ts';

interface Sources {
  report(): ProcessReport;
  isFull(): boolean;
  store(): Promise<StoreSize | undefined>;
}

/** From 0.4 ms to 3.2 s, with an edge at one tick. */
const BUCKETS = exponentialBuckets(0.05 / 128, 2, 14);

/** Counting each turn as it ends would take several times as long, since that code has left the CPU's cache by then. */
const TURNS_AT_ONCE = 100;

/** No label holds a player's or a world's name or id. The loop touches them once a turn, not a room. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #workers: WorkerMetrics;

  constructor(core: Core, sources: Sources) {
    this.#workers = new WorkerMetrics(core, this.#registry);
    this.#addPlay(core, sources);
    this.#addStore(core, sources);
    this.#addProcess();
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  listen(): Promise<void> {
    return this.#workers.listen();
  }

  async text(): Promise<string> {
    return (await this.#workers.gather()).metrics();
  }

  counter(name: string, help: string, collect?: (this: Counter) => void): Counter {
    return new Counter({ name, help, registers: [this.#registry], collect });
  }

  timer(name: string, help: string): (elapsedMs: number) => void {
    const histogram = new Histogram({ name, help, registers: [this.#registry], buckets: BUCKETS });
    return (elapsedMs) => histogram.observe(elapsedMs / 1000);
  }

  #gauge(name: string, help: string, read: () => number | Promise<number>): void {
    new Gauge({
      name,
      help,
      registers: [this.#registry],
      async collect() {
        this.set(await read());
      },
    });
  }

  #addPlay(core: Core, { report, isFull }: Sources): void {
    this.#gauge('tidekeep_rooms', 'Worlds that this process runs', () => report().rooms);
    this.#gauge('tidekeep_players', 'Players connected to this process', () => report().players);
    this.#gauge('tidekeep_slowed_worlds', 'Worlds that overrun, and are slowed', () => report().slowedWorlds);
    this.#gauge(
      'tidekeep_load_ratio',
      'Share of the last second with no time to spare',
      () => report().second.load,
    );
    this.#gauge('tidekeep_full', '1 while it takes no new rooms', () => Number(isFull()));
    this.#gauge(
      'tidekeep_failing_effects',
      'Effects that keep failing here',
      () => report().failingEffects?.count ?? 0,
    );

    // Metrics are read in the order in which they were made, so this one brings the others up to date.
    const ticks = this.counter('tidekeep_ticks_total', 'Ticks of the loop', () => countTurns());
    const dropped = this.counter(
      'tidekeep_dropped_ticks_total',
      'Ticks given up because the loop was far behind',
    );
    const tick = this.timer('tidekeep_tick_seconds', 'Time to step and publish every room once');
    const commit = this.timer('tidekeep_commit_seconds', "Time to store every room's tick");
    const late = this.timer('tidekeep_tick_late_seconds', 'How long after it was due a tick began');
    const turns: Turn[] = [];
    function countTurns(): void {
      for (const turn of turns.splice(0)) {
        ticks.inc(turn.ticks);
        dropped.inc(turn.droppedTicks);
        late(turn.lateMs);
        if (turn.worlds === 0) continue;
        tick(turn.stepMs + turn.publishMs);
        commit(turn.commitMs);
      }
    }
    core.on('turn', (turn) => {
      if (turns.push(turn) === TURNS_AT_ONCE) countTurns();
    });
    core.on(
      'saved',
      this.timer('tidekeep_world_save_seconds', 'Time from capturing a snapshot until it is stored'),
    );

    const effects = this.counter('tidekeep_effects_total', 'Effects that succeeded');
    const effectFailures = this.counter('tidekeep_effect_failures_total', 'Tries of an effect that failed');
    core.effects.on('succeeded', () => effects.inc()).on('failed', () => effectFailures.inc());
  }

  #addStore(core: Core, { store }: Sources): void {
    const bytes = async (field: keyof StoreSize) => (await store())?.[field] ?? Number.NaN;
    this.#gauge('tidekeep_waiting_for_store', '1 while play is held', () =>
      Number(core.loop.waitingForStore),
    );
    this.#gauge('tidekeep_store_used_bytes', 'Size of the store', () => bytes('usedBytes'));
    this.#gauge('tidekeep_store_limit_bytes', 'Size from which it takes no new worlds', () =>
      bytes('limitBytes'),
    );
    this.#gauge(
      'tidekeep_store_without_replica',
      '1 while play goes on though no replica has its ticks',
      () => Number(core.store.alerts.some(({ name }) => name === 'no_replica')),
    );
    const alerts = new Gauge({
      name: 'tidekeep_store_alert',
      help: '1 while the store is in a state that its operator should know of',
      labelNames: ['name', 'shard'],
      registers: [this.#registry],
    });
    core.store.watch(({ name, shard = '', isActive }) => alerts.set({ name, shard }, Number(isActive)));
  }

  #addProcess(): void {
    this.#gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());
    this.#gauge(
      'nodejs_heap_size_used_bytes',
      'JavaScript heap in use',
      () => process.memoryUsage().heapUsed,
    );
    this.#gauge(
      'process_start_time_seconds',
      'When it started, since 1970',
      () => performance.timeOrigin / 1000,
    );
    this.counter('process_cpu_seconds_total', 'User and system time of all threads', function () {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    });
  }
}

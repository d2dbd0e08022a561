import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { ProcessReport, StoreSize } from '../../shared/protocol/ops.ts';
import type { Host } from '../define-game/host.ts';

interface Sources {
  report(): ProcessReport;
  store(): Promise<StoreSize | undefined>;
}

/** From 0.4 ms to 3.2 s, with an edge at one tick. */
const BUCKETS = exponentialBuckets(0.05 / 128, 2, 14);

/** No metric has a label, so none can hold a name or an id. The loop touches them once a turn, not a room. */
export function createMetrics(host: Host, { report, store }: Sources): Registry {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, collect?: (this: Counter) => void) =>
    new Counter({ name, help, registers, collect });
  const timer = (name: string, help: string) => {
    const histogram = new Histogram({ name, help, registers, buckets: BUCKETS });
    return (elapsedMs: number) => histogram.observe(elapsedMs / 1000);
  };
  const gauge = (name: string, help: string, read: () => number | Promise<number>) =>
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        this.set(await read());
      },
    });
  const storeBytes = async (field: keyof StoreSize) => (await store())?.[field] ?? Number.NaN;

  gauge('tidekeep_rooms', 'Worlds that this process runs', () => report().rooms);
  gauge('tidekeep_players', 'Players connected to this process', () => report().players);
  gauge('tidekeep_load_ratio', 'Share of the last second with no time to spare', () => report().second.load);
  gauge('tidekeep_full', '1 while it takes no new rooms', () => Number(host.admission.isFull()));
  gauge('tidekeep_waiting_for_store', '1 while play is held', () => Number(host.core.loop.waitingForStore));
  gauge('tidekeep_store_used_bytes', 'Size of the store', () => storeBytes('usedBytes'));
  gauge('tidekeep_store_limit_bytes', 'Size from which it takes no new worlds', () =>
    storeBytes('limitBytes'),
  );
  gauge(
    'tidekeep_failing_effects',
    'Effects that keep failing here',
    () => report().failingEffects?.count ?? 0,
  );
  gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());
  gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use', () => process.memoryUsage().heapUsed);
  gauge('process_start_time_seconds', 'When it started, since 1970', () => performance.timeOrigin / 1000);
  counter('process_cpu_seconds_total', 'User and system time of all threads', function () {
    const { user, system } = process.cpuUsage();
    this.reset();
    this.inc((user + system) / 1e6);
  });

  const ticks = counter('tidekeep_ticks_total', 'Ticks of the loop');
  const dropped = counter('tidekeep_dropped_ticks_total', 'Ticks given up because the loop was far behind');
  const refused = counter('tidekeep_refused_rooms_total', 'Joins refused because every process was full');
  const tick = timer('tidekeep_tick_seconds', 'Time to step and publish every room once');
  const commit = timer('tidekeep_commit_seconds', "Time to store every room's tick");
  const late = timer('tidekeep_tick_late_seconds', 'How long after it was due a tick began');
  host.on('loaded', timer('tidekeep_world_load_seconds', 'Time to take, load and replay a world'));
  host.core.on(
    'saved',
    timer('tidekeep_world_save_seconds', 'Time from capturing a snapshot until it is stored'),
  );
  const effects = counter('tidekeep_effects_total', 'Effects that succeeded');
  const effectFailures = counter('tidekeep_effect_failures_total', 'Tries of an effect that failed');
  host.core.effects.on('succeeded', () => effects.inc()).on('failed', () => effectFailures.inc());
  host.on('refused', () => refused.inc());
  host.core.on('turn', (turn) => {
    ticks.inc(turn.ticks);
    dropped.inc(turn.droppedTicks);
    late(turn.lateMs);
    if (turn.worlds === 0) return;
    tick(turn.stepMs + turn.publishMs);
    commit(turn.commitMs);
  });
  return registry;
}

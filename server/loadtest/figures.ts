import { build, type Histogram } from 'hdr-histogram-js';
import type { ServerSample } from './server-probe.ts';
import type { Reading, RoomReading, TimingName } from './tally.ts';

export interface Timing {
  count: number;
  median: number;
  p99: number;
  worst: number;
}

/** Over rooms. */
export interface Rate {
  mean: number;
  slowest: number;
}

/** What was seen over a stretch of time. A figure that nothing was seen of is left out. */
export interface Figures {
  ticksPerSecond?: Rate;
  patchesPerSecond?: Rate;
  /** `tick` and `commit` are the server's own times for one turn of its loop. */
  timingsMs: Partial<Record<TimingName | 'tick' | 'commit', Timing>>;
  bytesPerClientPerSecond?: { received: number; sent: number };
  /** The bots' pace. */
  messagesPerClientPerSecond?: number;
  /** The size of each collection in a room's state. */
  entities: Record<string, { mean: number; fewest: number }>;
  server?: {
    cpuPercent: number;
    loadPercent: number;
    memoryBytes: number;
    heapBytes?: number;
    droppedTicks: number;
  };
  /** Of the busiest worker of bots. */
  botsLoadPercent: number;
  /** Of all workers, in percent of one core. */
  botsCpuPercent: number;
  errors: { message: string; count: number }[];
}

const rounded = (value: number) => Math.round(value * 100) / 100;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The figures that tell whether play keeps up, and so say nothing while rooms are still being opened. */
const OF_STEADY_PLAY: readonly TimingName[] = ['command', 'ping'];

/** Adds readings up. Its memory does not grow with their number. */
export class Stretch {
  /** One for each call of `add`. */
  seconds = 0;
  readonly #timings = new Map<keyof Figures['timingsMs'], Histogram>();
  readonly #rooms = new Map<number, Omit<RoomReading, 'counts' | 'index'>>();
  readonly #entities = new Map<string, { total: number; count: number; fewest: number }>();
  readonly #errors = new Map<string, number>();
  readonly #busy: number[] = [];
  readonly #server = { count: 0, cpu: 0, load: 0, memoryBytes: 0, heapBytes: 0, droppedTicks: 0 };
  #botsCpuMs = 0;
  #bytesIn = 0;
  #bytesOut = 0;
  #messagesOut = 0;

  constructor(private readonly players: number) {}

  /** Takes only the errors, joins, loads and saves. */
  addEvents(readings: readonly Reading[]): void {
    for (const { timings, errors } of readings) {
      for (const [name, elapsedMs] of timings)
        if (!OF_STEADY_PLAY.includes(name)) this.#time(name, elapsedMs);
      for (const [message, count] of errors) this.fail(message, count);
    }
  }

  add(readings: readonly Reading[], sample: ServerSample | undefined): void {
    this.addEvents(readings);
    this.seconds++;
    for (const [
      worker,
      { busy, cpuMs, timings, rooms, bytesIn, bytesOut, messagesOut },
    ] of readings.entries()) {
      this.#busy[worker] = (this.#busy[worker] ?? 0) + busy;
      this.#botsCpuMs += cpuMs;
      this.#bytesIn += bytesIn;
      this.#bytesOut += bytesOut;
      this.#messagesOut += messagesOut;
      for (const [name, elapsedMs] of timings) if (OF_STEADY_PLAY.includes(name)) this.#time(name, elapsedMs);
      for (const room of rooms) this.#addRoom(room);
    }
    if (sample) this.#addSample(sample);
  }

  fail(message: string, count = 1): void {
    this.#errors.set(message, (this.#errors.get(message) ?? 0) + count);
  }

  figures(): Figures {
    const clientSeconds = (sum([...this.#rooms.values()].map((room) => room.playedMs)) * this.players) / 1000;
    const perClient = (bytes: number) => Math.round(bytes / clientSeconds);
    const { count, cpu, load, memoryBytes, heapBytes, droppedTicks } = this.#server;
    const [cpuPercent, loadPercent] = [rounded((100 * cpu) / count), rounded((100 * load) / count)];
    return {
      ticksPerSecond: this.#rate('ticks'),
      patchesPerSecond: this.#rate('patches'),
      timingsMs: Object.fromEntries([...this.#timings].map(([name, times]) => [name, timingOf(times)])),
      ...(clientSeconds > 0 && {
        bytesPerClientPerSecond: { received: perClient(this.#bytesIn), sent: perClient(this.#bytesOut) },
        messagesPerClientPerSecond: rounded(this.#messagesOut / clientSeconds),
      }),
      entities: Object.fromEntries(
        [...this.#entities].map(([name, { total, count, fewest }]) => [
          name,
          { mean: rounded(total / count), fewest },
        ]),
      ),
      ...(count > 0 && {
        server: { cpuPercent, loadPercent, memoryBytes, heapBytes: heapBytes || undefined, droppedTicks },
      }),
      botsLoadPercent: rounded((100 * Math.max(0, ...this.#busy)) / Math.max(1, this.seconds)),
      botsCpuPercent: rounded(this.#botsCpuMs / 10 / Math.max(1, this.seconds)),
      errors: [...this.#errors].map(([message, count]) => ({ message, count })),
    };
  }

  #addRoom({ index, playedMs, patches, ticks, counts }: RoomReading): void {
    const room = this.#rooms.get(index) ?? { playedMs: 0, patches: 0 };
    this.#rooms.set(index, room);
    room.playedMs += playedMs;
    room.patches += patches;
    if (ticks !== undefined) room.ticks = (room.ticks ?? 0) + ticks;
    for (const [name, size] of Object.entries(counts)) {
      const { total, count, fewest } = this.#entities.get(name) ?? { total: 0, count: 0, fewest: size };
      this.#entities.set(name, { total: total + size, count: count + 1, fewest: Math.min(fewest, size) });
    }
  }

  #addSample(sample: ServerSample): void {
    const server = this.#server;
    server.count++;
    server.cpu += sample.cpu;
    server.load += sample.load;
    server.droppedTicks += sample.droppedTicks;
    server.memoryBytes = Math.max(server.memoryBytes, sample.memoryBytes);
    server.heapBytes = Math.max(server.heapBytes, sample.heapBytes ?? 0);
    for (const elapsedMs of sample.ticksMs) this.#time('tick', elapsedMs);
    for (const elapsedMs of sample.commitsMs) this.#time('commit', elapsedMs);
  }

  #time(name: keyof Figures['timingsMs'], elapsedMs: number): void {
    const times = this.#timings.get(name) ?? build({ numberOfSignificantValueDigits: 3 });
    this.#timings.set(name, times);
    times.recordValue(Math.round(elapsedMs * 1000));
  }

  #rate(field: 'ticks' | 'patches'): Rate | undefined {
    const rooms = [...this.#rooms.values()].filter((room) => room[field] !== undefined && room.playedMs > 0);
    if (rooms.length === 0) return undefined;
    const rateOf = (some: typeof rooms) =>
      rounded((1000 * sum(some.map((room) => room[field] ?? 0))) / sum(some.map((room) => room.playedMs)));
    // One tick more or less would swing the rate of a room that spent most of the time unloaded.
    const longestMs = Math.max(...rooms.map((room) => room.playedMs));
    const lasting = rooms.filter((room) => room.playedMs >= longestMs / 2);
    return { mean: rateOf(rooms), slowest: Math.min(...lasting.map((room) => rateOf([room]))) };
  }
}

function timingOf(times: Histogram): Timing {
  const at = (percent: number) => rounded(times.getValueAtPercentile(percent) / 1000);
  return { count: times.totalCount, median: at(50), p99: at(99), worst: at(100) };
}

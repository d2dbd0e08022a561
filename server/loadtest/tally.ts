import { Metadata, Schema } from '@colyseus/schema';
import type { Room } from '@colyseus/sdk';
import { messageOf } from '../../shared/protocol/errors.ts';

const timingNames = ['command', 'ping', 'join', 'load', 'save'] as const;
export type TimingName = (typeof timingNames)[number];

export interface RoomReading {
  index: number;
  playedMs: number;
  patches: number;
  /** Absent if its state shows no tick. */
  ticks?: number;
  /** The size of each collection in its state. */
  counts: Record<string, number>;
}

/** What one worker's bots saw since the last reading. */
export interface Reading {
  /** The share of the time for which the worker had work to do. */
  busy: number;
  cpuMs: number;
  rooms: RoomReading[];
  timings: [TimingName, number][];
  bytesIn: number;
  bytesOut: number;
  messagesOut: number;
  errors: [message: string, count: number][];
}

const KINDS_OF_ERROR = 20;
const MASK_BYTES = 4;
export const framed = (bytes: number) => bytes + (bytes < 126 ? 2 : bytes < 65_536 ? 4 : 10);

function countsOf(state: unknown): Record<string, number> {
  if (!(state instanceof Schema)) return {};
  const sizes = Object.keys(Metadata.getFields(state.constructor)).map((name) => {
    const field = Reflect.get(state, name);
    const isCollection = typeof field === 'object' && typeof field?.forEach === 'function';
    return [name, isCollection ? (field.size ?? field.length) : undefined];
  });
  return Object.fromEntries(sizes.filter(([, size]) => Number.isInteger(size)));
}

/** Follows one room through one of its clients. Its time runs only while its bots mean to be playing. */
export class RoomMeter {
  #since: number | undefined;
  #playedMs = 0;
  #patches = 0;
  #ticks: number | undefined;
  #lastTick: number | undefined;
  #state: unknown;

  start(): void {
    this.#since = performance.now();
    this.#lastTick = undefined;
  }

  stop(): void {
    this.#settle();
    this.#since = this.#state = undefined;
  }

  patched(state: unknown, tick: unknown): void {
    if (this.#since === undefined) return;
    this.#state = state;
    this.#patches++;
    if (typeof tick !== 'number') return;
    this.#ticks = (this.#ticks ?? 0) + Math.max(0, tick - (this.#lastTick ?? tick - 1));
    this.#lastTick = tick;
  }

  take(index: number): RoomReading {
    this.#settle();
    const counts = countsOf(this.#state);
    const reading = { index, playedMs: this.#playedMs, patches: this.#patches, ticks: this.#ticks, counts };
    this.#playedMs = this.#patches = 0;
    this.#ticks &&= 0;
    return reading;
  }

  #settle(): void {
    if (this.#since === undefined) return;
    const now = performance.now();
    this.#playedMs += now - this.#since;
    this.#since = now;
  }
}

/** Counts what the bots of one worker see. */
export class Tally {
  readonly #meters = new Map<number, RoomMeter>();
  readonly #timings: Reading['timings'] = [];
  readonly #errors = new Map<string, number>();
  #bytesIn = 0;
  #bytesOut = 0;
  #messagesOut = 0;
  #cpu = process.cpuUsage();
  #use = performance.eventLoopUtilization();

  meter(index: number): RoomMeter {
    const meter = new RoomMeter();
    this.#meters.set(index, meter);
    return meter;
  }

  record(name: TimingName, elapsedMs: number): void {
    this.#timings.push([name, elapsedMs]);
  }

  async time<Result>(name: TimingName, action: () => Promise<Result>): Promise<Result> {
    const started = performance.now();
    const result = await action();
    this.record(name, performance.now() - started);
    return result;
  }

  fail(error: unknown): void {
    const own = messageOf(error);
    const message = this.#errors.has(own) || this.#errors.size < KINDS_OF_ERROR ? own : 'Other errors';
    this.#errors.set(message, (this.#errors.get(message) ?? 0) + 1);
  }

  /** Counts a socket's WebSocket frames. Unless it `decodes`, it drops patches, which the server cannot tell. */
  tap(room: Room, decodes: boolean): void {
    const { connection } = room;
    const { onmessage } = connection.events;
    const send = connection.send.bind(connection);
    connection.events.onmessage = (event: { data: ArrayBuffer }) => {
      this.#bytesIn += framed(event.data.byteLength);
      onmessage?.(event);
    };
    connection.send = (bytes) => {
      this.#bytesOut += framed(bytes.byteLength) + MASK_BYTES;
      this.#messagesOut++;
      send(bytes);
    };
    if (!decodes) room.serializer.patch = () => [];
  }

  take(): Reading {
    const use = performance.eventLoopUtilization();
    const { user, system } = process.cpuUsage(this.#cpu);
    const reading = {
      cpuMs: (user + system) / 1000,
      busy: performance.eventLoopUtilization(use, this.#use).utilization || 0,
      rooms: [...this.#meters].map(([index, meter]) => meter.take(index)),
      timings: this.#timings.splice(0),
      bytesIn: this.#bytesIn,
      bytesOut: this.#bytesOut,
      messagesOut: this.#messagesOut,
      errors: [...this.#errors],
    };
    this.#use = use;
    this.#cpu = process.cpuUsage();
    this.#bytesIn = this.#bytesOut = this.#messagesOut = 0;
    this.#errors.clear();
    return reading;
  }
}

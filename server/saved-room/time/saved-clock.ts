import { Delayed, type Room } from '@colyseus/core';

/** Private methods are no keys of a type, so any name is let through and checked when it is set. */
type MethodOf<Room> = (keyof Room & string) | (string & {});

/**
 * Timers that are saved with their time left. A closure cannot be saved, so each names a method of the room.
 * A timer is known by its method and arguments, and setting it again starts it again.
 */
export interface SavedClock<Room> {
  /** What this returns works like a timer of `this.clock`, and can be kept in a field. */
  setTimeout(method: MethodOf<Room>, ms: number, ...args: unknown[]): Delayed;
  setInterval(method: MethodOf<Room>, ms: number, ...args: unknown[]): Delayed;
  clear(method: MethodOf<Room>, ...args: unknown[]): void;
  /** In milliseconds. Nothing, if no such timer is set. */
  timeLeft(method: MethodOf<Room>, ...args: unknown[]): number | undefined;
  /** Says of a timer on `this.clock`, or a global one, that a restart is meant to lose it. Returns the timer. */
  ignore<Timer>(timer: Timer): Timer;
}

interface RoomNow {
  nowMs: number;
}

const clocks = new WeakMap<object, RoomNow>();

/** It holds the time at which it is due rather than the time left, so that a waiting timer does not change. */
export class SavedTimer {
  active = true;
  paused = false;
  /** In the room's time. While it is paused, it has `leftMs` instead. */
  dueMs: number | undefined = undefined;
  leftMs: number | undefined = undefined;

  constructor(
    readonly method: string,
    readonly args: unknown[],
    public time: number,
    /** Set for an interval. */
    readonly everyMs: number | undefined,
  ) {}

  get elapsedTime(): number {
    return this.time - leftOf(this);
  }

  clear(): void {
    this.active = false;
  }

  reset(): void {
    Object.assign(this, this.paused ? { leftMs: this.time } : { dueMs: nowOf(this) + this.time });
  }

  pause(): void {
    Object.assign(this, { paused: true, leftMs: leftOf(this), dueMs: undefined });
  }

  resume(): void {
    Object.assign(this, { paused: false, dueMs: nowOf(this) + leftOf(this), leftMs: undefined });
  }
}

// Rooms keep timers in fields that are typed as Colyseus's, and may test for that class.
Object.setPrototypeOf(SavedTimer.prototype, Delayed.prototype);

const nowOf = (timer: SavedTimer) => clocks.get(timer)?.nowMs ?? 0;
const leftOf = (timer: SavedTimer) =>
  timer.dueMs === undefined ? (timer.leftMs ?? 0) : timer.dueMs - nowOf(timer);

/** A timer as a migration sees it, and as version 0.1 saved it. */
export interface PlainTimer {
  method: string;
  args: unknown[];
  leftMs?: number;
  everyMs?: number;
  dueMs?: number;
}

/** Gives a saved timer the form that migrations know. */
export function withTimeLeft(timer: PlainTimer, nowMs: number): void {
  if (timer.dueMs !== undefined) Object.assign(timer, { leftMs: timer.dueMs - nowMs, dueMs: undefined });
}

export class NamedTimers implements SavedClock<unknown> {
  pending: SavedTimer[] = [];

  constructor(
    private readonly room: Room,
    private readonly clock: RoomNow,
    readonly ignore: <Timer>(timer: Timer) => Timer,
  ) {}

  setTimeout(method: string, ms: number, ...args: unknown[]): Delayed {
    return this.#set(new SavedTimer(method, args, ms, undefined));
  }

  setInterval(method: string, ms: number, ...args: unknown[]): Delayed {
    return this.#set(new SavedTimer(method, args, ms, ms));
  }

  clear(method: string, ...args: unknown[]): void {
    this.#find(method, args)?.clear();
  }

  timeLeft(method: string, ...args: unknown[]): number | undefined {
    const timer = this.#find(method, args);
    return timer && Math.max(leftOf(timer), 0);
  }

  /** Each stays the same object, since a field of the room may hold it too. */
  restore(timers: PlainTimer[]): void {
    this.pending = timers.map((saved) => {
      this.#requireMethod(saved.method, 'Add a migration that changes savedClock');
      const { method, args, leftMs = 0, everyMs } = saved;
      Object.assign(saved, { ...new SavedTimer(method, args, everyMs ?? leftMs, everyMs), ...saved });
      const timer: SavedTimer = Object.setPrototypeOf(saved, SavedTimer.prototype);
      clocks.set(timer, this.clock);
      if (!timer.paused && timer.dueMs === undefined) timer.resume();
      return timer;
    });
  }

  /** Each is wound on before it runs, so that a save made by its method does not run it again. */
  runDue(run: (timer: SavedTimer) => void): void {
    if (this.pending.every((timer) => timer.active && leftOf(timer) > 0)) return;
    const isDue = (timer: SavedTimer) => timer.active && !timer.paused && leftOf(timer) <= 0;
    for (const timer of this.pending.filter(isDue).sort((a, b) => leftOf(a) - leftOf(b))) {
      if (!isDue(timer)) continue;
      if (timer.everyMs === undefined) timer.clear();
      else timer.dueMs = (timer.dueMs as number) + timer.everyMs;
      run(timer);
    }
    this.dropFinished();
  }

  dropFinished(): void {
    if (this.pending.some(({ active }) => !active))
      this.pending = this.pending.filter(({ active }) => active);
  }

  #set(timer: SavedTimer): Delayed {
    this.#requireMethod(timer.method, "Pass a method's name, as in savedClock.setTimeout('endTurn', 5000)");
    if (!Number.isFinite(timer.time))
      throw new Error(`The timer "${timer.method}" needs a number of milliseconds`);
    this.clear(timer.method, ...timer.args);
    clocks.set(timer, this.clock);
    timer.dueMs = this.clock.nowMs + timer.time;
    this.pending.push(timer);
    return timer as unknown as Delayed;
  }

  #requireMethod(method: string, advice: string): void {
    if (typeof method === 'string' && typeof Reflect.get(this.room, method) === 'function') return;
    const name = typeof method === 'string' ? `"${method}"` : `for a ${typeof method}`;
    throw new Error(`${this.room.constructor.name} has no method ${name} for a timer to call. ${advice}`);
  }

  #find(method: string, args: unknown[]): SavedTimer | undefined {
    return this.pending.find(
      (timer) =>
        timer.active &&
        timer.method === method &&
        timer.args.length === args.length &&
        timer.args.every((arg, at) => arg === args[at]),
    );
  }
}

import type { Loose } from './graph/graph.ts';

export interface SavedTimer {
  method: string;
  args: unknown[];
  leftMs: number;
  /** Set for an interval. */
  everyMs?: number;
}

/** Private methods are no keys of a type, so any name is let through and checked when it is set. */
type MethodOf<Room> = (keyof Room & string) | (string & {});

/**
 * Timers that are saved with their time left. A closure cannot be saved, so each names a method of the room.
 * A timer is known by its method and arguments, and setting it again starts it again.
 */
export interface SavedClock<Room> {
  setTimeout(method: MethodOf<Room>, ms: number, ...args: unknown[]): void;
  setInterval(method: MethodOf<Room>, ms: number, ...args: unknown[]): void;
  clear(method: MethodOf<Room>, ...args: unknown[]): void;
  /** In milliseconds. Nothing, if no such timer is set. */
  timeLeft(method: MethodOf<Room>, ...args: unknown[]): number | undefined;
}

export class Timers implements SavedClock<unknown> {
  pending: SavedTimer[] = [];

  constructor(private readonly room: Loose) {}

  setTimeout(method: string, ms: number, ...args: unknown[]): void {
    this.#set({ method, args, leftMs: ms });
  }

  setInterval(method: string, ms: number, ...args: unknown[]): void {
    this.#set({ method, args, leftMs: ms, everyMs: ms });
  }

  clear(method: string, ...args: unknown[]): void {
    const timer = this.#find(method, args);
    if (timer) this.pending.splice(this.pending.indexOf(timer), 1);
  }

  timeLeft(method: string, ...args: unknown[]): number | undefined {
    const timer = this.#find(method, args);
    return timer && Math.max(timer.leftMs, 0);
  }

  restore(timers: SavedTimer[]): void {
    for (const { method } of timers) this.#requireMethod(method, 'Add a migration that changes savedClock');
    this.pending = timers;
  }

  /** Each is wound on before it runs, so that a save made by its method does not run it again. */
  advance(elapsedMs: number, run: (timer: SavedTimer) => void): void {
    for (const timer of this.pending) timer.leftMs -= elapsedMs;
    for (const timer of this.pending
      .filter(({ leftMs }) => leftMs <= 0)
      .sort((a, b) => a.leftMs - b.leftMs)) {
      const at = this.pending.indexOf(timer);
      if (at < 0) continue;
      if (timer.everyMs === undefined) this.pending.splice(at, 1);
      else timer.leftMs += timer.everyMs;
      run(timer);
    }
  }

  #set(timer: SavedTimer): void {
    this.#requireMethod(timer.method, "Pass a method's name, as in savedClock.setTimeout('endTurn', 5000)");
    if (!Number.isFinite(timer.leftMs))
      throw new Error(`The timer "${timer.method}" needs a number of milliseconds`);
    this.clear(timer.method, ...timer.args);
    this.pending.push(timer);
  }

  #requireMethod(method: string, advice: string): void {
    if (typeof method === 'string' && typeof this.room[method] === 'function') return;
    const name = typeof method === 'string' ? `"${method}"` : `for a ${typeof method}`;
    throw new Error(`${this.room.constructor.name} has no method ${name} for a timer to call. ${advice}`);
  }

  #find(method: string, args: unknown[]): SavedTimer | undefined {
    return this.pending.find(
      (timer) =>
        timer.method === method &&
        timer.args.length === args.length &&
        timer.args.every((arg, at) => arg === args[at]),
    );
  }
}

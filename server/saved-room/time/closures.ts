// Finds the closures that a room leaves waiting on a timer. No save can hold one, so a restart would lose it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { fileURLToPath } from 'node:url';
import { Delayed, type Room } from '@colyseus/core';
import { wrap } from '../../colyseus/wrap.ts';

type Timer = Delayed | NodeJS.Timeout;

/** One call of a room's hook, handler or step, with the global timers that it has set. */
interface Call {
  timers?: Map<Timer, string>;
  isOver?: boolean;
}

const OWN_FOLDER = fileURLToPath(new URL('../..', import.meta.url));
/** Following calls across `await` slows every promise of the process, so it is on only while it is in use. */
const FOLLOW_FOR_MS = 1000;

let syncCall: Call | undefined;
const asyncCall = new AsyncLocalStorage<Call>();
let asyncCalls = 0;
let stopFollowing: NodeJS.Timeout | undefined;

const isLibrary = (frame: string) =>
  /node_modules|[( ]node:|<anonymous>\)/.test(frame) || frame.includes(OWN_FOLDER);

function framesAbove(callee: (...args: never[]) => unknown): string[] {
  const trace = { stack: '' };
  Error.captureStackTrace(trace, callee);
  return trace.stack.split('\n').slice(1);
}

const placeOf = (frame = '') => frame.replace(/^.*\(|^\s*at (async )?|\)$/g, '').replace('file://', '');

let areGlobalsWatched = false;

/** A library's own timers, such as a database driver's time-outs, are no part of the game and are passed over. */
function watchGlobalTimers(): void {
  if (areGlobalsWatched) return;
  areGlobalsWatched = true;
  function apply(set: typeof setTimeout, self: unknown, args: unknown[]): NodeJS.Timeout {
    const timer: NodeJS.Timeout = Reflect.apply(set, self, args);
    const call = syncCall ?? (asyncCalls > 0 ? asyncCall.getStore() : undefined);
    const caller = call && !call.isOver && framesAbove(apply)[0];
    if (call && caller && !isLibrary(caller))
      call.timers = (call.timers ?? new Map()).set(timer, placeOf(caller));
    return timer;
  }
  for (const name of ['setTimeout', 'setInterval'] as const)
    Reflect.set(globalThis, name, new Proxy(globalThis[name] as typeof setTimeout, { apply }));
}

export const isGlobalTimer = (object: object): object is NodeJS.Timeout => '_idleTimeout' in object;

const isPending = (timer: Timer) =>
  timer instanceof Delayed ? timer.active : !Reflect.get(timer, '_destroyed');

export class Closures {
  /** While `onCreate` or `onLoad` runs. A resumed room runs those again, so what they set is not lost. */
  isSettingUp = true;
  /** With the place in the room's code that set each. */
  readonly #unchecked = new Map<Timer, string>();
  readonly #ignored = new WeakSet<object>();
  readonly #globalTimers = new Set<NodeJS.Timeout>();

  constructor({ clock }: Room) {
    watchGlobalTimers();
    for (const name of ['setTimeout', 'setInterval', 'duration'] as const) {
      const note = (set: (...args: never[]) => unknown, ...args: unknown[]) => {
        const result = set(...(args as never[]));
        if (this.isSettingUp) return result;
        const caller = framesAbove(note).find((frame) => !isLibrary(frame));
        this.#unchecked.set(clock.delayed.at(-1) as Delayed, placeOf(caller));
        return result;
      };
      wrap(clock, name, note);
    }
  }

  ignore<Value>(timer: Value): Value {
    if (typeof timer === 'object' && timer !== null) this.#ignored.add(timer);
    return timer;
  }

  /**
   * Runs some of the room's code. Its global timers are judged once it has finished, since one that it only awaited
   * is like any other wait for the world outside.
   */
  watch<Result>(run: () => Result, isAsync: boolean): Result {
    const call: Call = {};
    const outer = syncCall;
    syncCall = call;
    try {
      if (!isAsync) return run();
      asyncCalls++;
      const result = asyncCall.run(call, run);
      const finish = () => this.#finishAsync(call);
      Promise.resolve(result).then(finish, finish);
      return result;
    } finally {
      syncCall = outer;
      if (!isAsync) this.#finish(call);
    }
  }

  /** Says what is wrong with each closure that has been left waiting since this was last asked. */
  takeProblems(): string[] {
    if (this.#unchecked.size === 0) return [];
    const waiting = [...this.#unchecked].filter(([timer]) => isPending(timer) && !this.#ignored.has(timer));
    this.#unchecked.clear();
    return waiting.map(([timer, place]) => {
      const what = timer instanceof Delayed ? 'a timer on this.clock' : 'a global timer';
      const mend = "Name a method of the room instead: this.savedClock.setTimeout('method', ms, ...args)";
      return `${what} cannot be saved (${place}). ${mend}. Or, if a restart may lose it, pass it to this.savedClock.ignore()`;
    });
  }

  /** For a room that goes on elsewhere, into whose dead copy they would otherwise fire. */
  clearGlobalTimers(): void {
    for (const timer of this.#globalTimers) clearTimeout(timer);
  }

  #finish(call: Call): void {
    call.isOver = true;
    if (!call.timers) return;
    for (const timer of this.#globalTimers) if (!isPending(timer)) this.#globalTimers.delete(timer);
    for (const [timer, place] of call.timers) {
      this.#unchecked.set(timer, place);
      this.#globalTimers.add(timer as NodeJS.Timeout);
    }
  }

  #finishAsync(call: Call): void {
    this.#finish(call);
    asyncCalls--;
    stopFollowing ??= setTimeout(() => asyncCalls === 0 && asyncCall.disable(), FOLLOW_FOR_MS).unref();
    stopFollowing.refresh();
  }
}

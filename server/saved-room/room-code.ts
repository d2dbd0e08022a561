// Runs a room's own code: what it throws does not stop the process, and what it leaves waiting is noticed.
import { logger, type Room } from '@colyseus/core';
import { handlesMessage } from '../colyseus/room.ts';
import { wrap } from '../colyseus/wrap.ts';
import type { Watch } from '../core/watchdog.ts';
import type { Loose } from './graph/graph.ts';
import { Closures } from './time/closures.ts';

export type Callback = (...args: Loose[]) => Loose;

const isAsync = (callback: Callback) => callback.constructor.name === 'AsyncFunction';

export class RoomCode {
  readonly closures: Closures;
  /** Hooks and handlers that have begun and not finished. */
  readonly unfinished = new Set<Promise<unknown>>();
  /** Hears of a handler or a timestep that is set up where a resumed room would not set it up again. */
  setUpLate = (_what: string): void => {};
  /** Set once the room is live. Its calls then count towards its cost, and may not hang. */
  timing: Watch | undefined;

  // Defining onUncaughtException would do much of this, but it also breaks plugins and makes a failed request resolve.
  constructor(private readonly room: Room) {
    this.closures = new Closures(room);
    for (const name of ['onMessage', 'onMessageBytes'] as const) {
      wrap(room as unknown as Record<typeof name, Callback>, name, (register, type, ...rest) => {
        const isNew = !handlesMessage(room, name === 'onMessage' ? String(type) : `_$b${type}`);
        if (isNew && !this.closures.isSettingUp) this.setUpLate(`The handler of "${type}"`);
        const handler = this.#handler(type, rest.pop());
        return register(type, ...rest, handler);
      });
    }
    for (const name of ['setTimestep', 'setFixedTimestep'] as const) {
      wrap(room as Record<typeof name, Callback>, name, (start, step, ...rest) => {
        if (step && !this.closures.isSettingUp) this.setUpLate('The timestep');
        return start(step && this.guard(name, step), ...rest);
      });
    }
    for (const name of ['setTimeout', 'setInterval'] as const)
      wrap(room.clock, name, (set, callback, ms, ...args) =>
        set(this.guard(name, callback as Callback), ms, ...args),
      );
  }

  /** The same function, whose timers are watched. What it throws is still thrown. */
  watch(callback: Callback): Callback {
    const { closures, unfinished } = this;
    const waits = isAsync(callback);
    const code = this;
    return function (this: unknown, ...args) {
      const call = () => closures.watch(() => callback.apply(this, args), waits);
      const result: unknown = code.timing ? code.timing.run(call) : call();
      if (!(result instanceof Promise)) return result;
      const finish = () => unfinished.delete(result);
      unfinished.add(result);
      result.then(finish, finish);
      return result;
    };
  }

  /** As `watch`, but what it throws is reported. */
  guard(method: string, callback: Callback): Callback {
    return this.#catching(callback, (error) => this.#report(error, method));
  }

  #handler(type: string | number, callback: Callback): Callback {
    return this.#catching(callback, (error, [, , context]) => {
      const isRequest = type !== '*' && context?.id !== undefined;
      if (isRequest) context.reject({ message: error?.message });
      if (isRequest || this.room.onUncaughtException) throw error;
      this.#report(error, 'onMessage');
    });
  }

  #catching(callback: Callback, onError: (error: Loose, args: Loose[]) => void): Callback {
    const watched = this.watch(callback);
    return function (this: unknown, ...args) {
      try {
        const result = watched.apply(this, args);
        return result instanceof Promise ? result.catch((error) => onError(error, args)) : result;
      } catch (error) {
        return onError(error, args);
      }
    };
  }

  #report(error: Loose, method: Loose): void {
    const { room } = this;
    // Colyseus has told the room's own handler already of what a hook throws.
    if (!room.onUncaughtException) logger.error(`${room.constructor.name}: ${method} failed`, error);
    else if (!/^on(Leave|Drop)$/.test(method)) room.onUncaughtException(error, method);
  }
}

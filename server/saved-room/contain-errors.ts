// Keeps what a room's own code throws from stopping the process.
import { logger } from '@colyseus/core';
import type { Loose } from './graph/graph.ts';
import { type Method, wrap } from './internals.ts';

function catching(callback: Method, onError: (error: Loose, args: Loose[]) => void): Method {
  return function (this: unknown, ...args) {
    try {
      const result = callback.apply(this, args);
      return result instanceof Promise ? result.catch((error) => onError(error, args)) : result;
    } catch (error) {
      return onError(error, args);
    }
  };
}

function reportError(room: Loose, error: unknown, method: string): void {
  if (room.onUncaughtException) room.onUncaughtException(error, method);
  else logger.error(`${room.constructor.name}: ${method} failed`, error);
}

export const guarded = (room: Loose, method: string, callback: Method): Method =>
  catching(callback, (error) => reportError(room, error, method));

// Defining onUncaughtException would do much of this, but it also breaks plugins and makes a failed request resolve.
export function containErrors(room: Loose): void {
  for (const name of ['onMessage', 'onMessageBytes']) {
    wrap(room, name, (register, type, ...rest) => {
      const handler = catching(rest.pop(), (error, [, , context]) => {
        const isRequest = type !== '*' && context?.id !== undefined;
        if (isRequest) context.reject({ message: error?.message });
        if (isRequest || room.onUncaughtException) throw error;
        reportError(room, error, 'onMessage');
      });
      return register(type, ...rest, handler);
    });
  }
  if (room.onBeforePatch) room.onBeforePatch = guarded(room, 'onBeforePatch', room.onBeforePatch);
  if (room.onUncaughtException) return;
  const schedulers = [
    [room, 'setTimestep'],
    [room, 'setFixedTimestep'],
    [room.clock, 'setTimeout'],
    [room.clock, 'setInterval'],
  ];
  for (const [owner, name] of schedulers)
    wrap(owner, name, (schedule, callback, ...rest) =>
      schedule(callback && guarded(room, name, callback), ...rest),
    );
}

import { type Clock, Delayed } from '@colyseus/core';

const TIMEOUT = 1;

/** Colyseus's clock reads the date, so correcting that would fire or stall every timer. */
export function useMonotonicTime(clock: Clock): void {
  Object.assign(clock, { now: monotonicNow });
}

/** Whole milliseconds that start at the date, and never jump. */
export const monotonicNow = (): number => Math.floor(performance.timeOrigin + performance.now());

export const isInterval = (timer: Delayed): boolean => Reflect.get(timer, 'type') === 0;

/** What a field that held a timer gets, when that timer has fired or was cleared. */
export const finishedTimer = (): Delayed =>
  Object.assign(new Delayed(() => {}, [], 0, TIMEOUT), { active: false });

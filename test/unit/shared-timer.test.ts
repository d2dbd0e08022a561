import { beforeEach, expect, test, vi } from 'vitest';
import { onEvery } from '../../server/storage/shared-timer.ts';

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

test('listeners that begin at any time are called at the multiples of their period', () => {
  const calls = [];
  const listen = (name, periodMs) => onEvery(periodMs, () => calls.push([name, performance.now()]));
  vi.advanceTimersByTime(70);
  const stops = [listen('a', 250)];
  vi.advanceTimersByTime(230);
  stops.push(listen('b', 250), listen('c', 500));
  vi.advanceTimersByTime(200);
  expect(calls.sort()).toEqual([
    ['a', 250],
    ['a', 500],
    ['b', 500],
    ['c', 500],
  ]);
  for (const stop of stops) stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('a period that is no whole number of milliseconds does not drift', () => {
  const listener = vi.fn();
  const stop = onEvery(1000 / 60, listener);
  vi.advanceTimersByTime(10_005);
  stop();
  expect(listener).toHaveBeenCalledTimes(600);
});

test('the last listener can stop the timer from within its call', () => {
  const stop = onEvery(100, () => stop());
  vi.advanceTimersByTime(100);
  expect(vi.getTimerCount()).toBe(0);
});

import { expect, test } from 'vitest';
import { Capacity } from '../../server/ops/capacity.ts';

const second = (load, tickMs, { cpu = load, rooms = 200, loading = false } = {}) => [
  { load, cpu, ticksMs: Array(20).fill(tickMs) },
  rooms,
  loading,
];
const times = (count, one) => Array(count).fill(one);
const EASY = second(0.3, 10);
const HARD = second(0.9, 33);

test.each([
  ['sustained load', true, times(8, HARD)],
  ['load with a lull in it', true, [...times(5, HARD), EASY, ...times(3, HARD)]],
  ['load that has fallen', false, [...times(60, HARD), ...times(3, EASY)]],
  ['a stall', false, [...times(10, EASY), ...times(4, second(1, 200))]],
  [
    'a long failover',
    false,
    [...times(10, EASY), ...times(30, second(1, 15, { loading: true })), ...times(3, HARD)],
  ],
  ['a rush whose rooms fill it', true, times(8, second(1, 35, { loading: true }))],
  ['a slow store', true, times(8, second(0.95, 5, { cpu: 0.2 }))],
  ['a few rooms on a busy machine', false, times(60, second(1, 40, { cpu: 0.2, rooms: 10 }))],
  ['a few heavy rooms', true, times(8, second(0.9, 40, { rooms: 3 }))],
])('after %s, full is %s', (_history, full, seconds) => {
  const capacity = new Capacity({});
  for (const each of seconds) capacity.record(...each);
  expect(capacity.isFull(1)).toBe(full);
});

test('a maximum load of 100 is never passed', () => {
  const capacity = new Capacity({ maxLoad: 100 });
  for (const each of times(20, second(1, 50))) capacity.record(...each);
  expect(capacity.isFull(1000)).toBe(false);
});

test("a store's limit is the lesser of the option and most of its space", () => {
  const limit = (options, usage) => new Capacity(options).storeLimitBytes(usage);
  expect(limit({}, { usedBytes: 5 })).toBe(1e9);
  expect(limit({ maxStoreMb: 7 }, { usedBytes: 5, freeBytes: 1e12 })).toBe(7e6);
  expect(limit({}, { usedBytes: 600, freeBytes: 400 })).toBe(800);
});

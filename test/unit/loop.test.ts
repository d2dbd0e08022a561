import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Loop } from '../../server/core/loop.ts';
import { limits } from '../../shared/protocol/limits.ts';

vi.mock('node:timers/promises', () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());

const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

function start(commit) {
  const world = { ticks: 0, batches: [], verdicts: [], failures: 0 };
  const loop = new Loop({ commit }, { turned() {}, storeLost() {}, storeBack() {} });
  loop.add({
    advance(ticks) {
      world.batches.push(ticks);
      const from = world.ticks;
      world.ticks += ticks;
      return { from, to: world.ticks };
    },
    committed: (verdict) => world.verdicts.push(verdict),
    commitFailed: () => world.failures++,
  });
  return { loop, world };
}

test.each([20, 70])('game time does not drift when a turn takes %i ms', async (turnMs) => {
  const { world } = start(() => after(turnMs, ['stored']));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(Math.abs(world.ticks - 1200)).toBeLessThanOrEqual(2);
});

test('after a long write it catches up by a few ticks in one write, and gives up the rest', async () => {
  const commit = vi.fn(() => after(1, ['stored'])).mockImplementationOnce(() => after(3000, ['stored']));
  const { loop, world } = start(commit);
  await vi.advanceTimersByTimeAsync(2000);
  expect([world.batches, loop.waitingForStore]).toEqual([[1], true]);
  await vi.advanceTimersByTimeAsync(1140);
  expect([world.batches, loop.waitingForStore]).toEqual([[1, limits.catchUpTicks, 1, 1], false]);
});

test('a failed write is made again unchanged, and nothing steps meanwhile', async () => {
  const commit = vi.fn(async () => ['duplicate']);
  for (let count = 0; count < 3; count++) commit.mockRejectedValueOnce(new Error('No reply'));
  const { world } = start(commit);
  await vi.advanceTimersByTimeAsync(301);
  expect(commit.mock.calls).toEqual(Array(4).fill([[{ from: 0, to: 1 }]]));
  expect(world).toMatchObject({ ticks: 1, failures: 3, verdicts: ['duplicate'] });
});

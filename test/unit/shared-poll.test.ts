import { expect, onTestFinished, test, vi } from 'vitest';
import { TaskQueue } from '../../server/core/task-queue.ts';

test.each([
  [1, 160],
  [31, 160],
  [64, 40],
  [1280, 2],
])('one of %d processes asks for due tasks %d times in 40 s', async (processCount, polls) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const store = { processCount, claimTasks: vi.fn(async () => []) };
  const queue = new TaskQueue(store, 'wake', 1, async () => {});
  await vi.advanceTimersByTimeAsync(40_000);
  expect(store.claimTasks).toHaveBeenCalledTimes(polls);
  await queue.stop();
});

test('a task that is running has its claim renewed, however many processes there are', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const due = [{ kind: 'wake', id: 'a', dueAt: 0, data: '' }];
  const store = {
    processCount: 1280,
    claimTasks: async () => due.splice(0),
    changeTasks: vi.fn(async () => {}),
  };
  new TaskQueue(store, 'wake', 1, () => new Promise(() => {})).poll();
  await vi.advanceTimersByTimeAsync(5100);
  expect(store.changeTasks).toHaveBeenCalledTimes(5);
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { patchAfterStep } from '../../server/saved-room/time/patch-after-step.ts';

/** Plays ten seconds of a room whose timers are Colyseus's. Gives each patch's time since the step before it. */
async function waitsOf(stepMs, patchMs, firstStepMs = 3) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const waits = [];
  let steppedAt = 0;
  let timer;
  const room = {
    broadcastPatch: () => waits.push(performance.now() - steppedAt),
    get patchRate() {
      return patchMs;
    },
    set patchRate(ms) {
      clearInterval(timer);
      if (ms) timer = setInterval(() => room.broadcastPatch(), ms);
    },
  };
  room.patchRate = patchMs;
  const stepped = patchAfterStep(room);
  await vi.advanceTimersByTimeAsync(firstStepMs);
  setInterval(() => {
    steppedAt = performance.now();
    stepped(stepMs);
  }, stepMs);
  await vi.advanceTimersByTimeAsync(10_000);
  return waits;
}

test.each([
  [50, 1],
  [25, 15],
  [10, 7],
])('a patch follows a step of %d ms at once, as often as before', async (stepMs, firstStepMs) => {
  const waits = await waitsOf(stepMs, 50, firstStepMs);
  expect(Math.abs(waits.length - 200)).toBeLessThanOrEqual(1);
  expect(new Set(waits.slice(3))).toEqual(new Set([0]));
});

test.each([
  [30, 50, 200],
  [100, 50, 200],
  [50, null, 0],
])('with steps of %d ms and a patch rate of %s, the timer is left alone', async (stepMs, patchMs, count) => {
  expect(await waitsOf(stepMs, patchMs)).toHaveLength(count);
});

// Colyseus steps and patches on two timers, and by default the patch comes just before a step. What that step changes
// then waits a whole period, and has left the CPU's cache by the time it is encoded and journalled.
import type { Room } from '@colyseus/core';
import { isClosing } from '../../colyseus/room.ts';
import { wrap } from '../../colyseus/wrap.ts';

/** Colyseus's default step is 16.6 ms, which is not quite a third of its 50 ms between patches. */
const TOLERANCE_STEPS = 0.05;

/**
 * Returns a function to call after each step. If a patch is due within half a step, it is sent at once and its timer
 * starts again. Where a patch is not a whole number of steps, that would change the rate of patches, so it is not done.
 */
export function patchAfterStep(room: Room): (stepMs: number) => void {
  let patchedAt = 0;
  let isQueued = false;
  wrap(room, 'broadcastPatch', (broadcast) => {
    patchedAt = performance.now();
    return broadcast();
  });
  const patch = () => {
    isQueued = false;
    const { patchRate } = room;
    if (!patchRate || isClosing(room)) return;
    room.patchRate = patchRate;
    room.broadcastPatch();
  };
  return (stepMs) => {
    const patchMs = room.patchRate ?? 0;
    const steps = patchMs / stepMs;
    if (isQueued || steps < 1 || Math.abs(steps - Math.round(steps)) > TOLERANCE_STEPS) return;
    if (performance.now() - patchedAt < patchMs - stepMs / 2 && steps > 1) return;
    isQueued = true;
    // A fixed timestep that has fallen behind makes several steps in one go, and one patch serves them all.
    queueMicrotask(patch);
  };
}

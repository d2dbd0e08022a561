// How a stopping process gives up its worlds.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lease } from './lease.ts';
import type { Placement } from './placement.ts';

const MOVES_AT_ONCE = 4;
/** Docker kills a process 10 s after it has asked it to stop, and the worlds that are left must be saved by then. */
const MOVING_MS = 5000;

/**
 * Moves worlds to the other processes no faster than those can load them, so each plays on here until its turn. If all
 * were let go at once, every player would wait for nearly all of the loads. It ends at the first move that fails.
 */
export async function moveAway(placement: Placement): Promise<void> {
  if (!placement.peers.all.some(({ takesWorlds }) => takesWorlds)) return;
  const left = placement.movable;
  const moveEach = async () => {
    for (let world = left.shift(); world; world = left.shift()) await placement.moveFromHere(world.id);
  };
  const moving = Promise.all(Array.from({ length: MOVES_AT_ONCE }, moveEach)).catch(() => {});
  await Promise.race([moving, sleep(MOVING_MS, undefined, { ref: false })]);
  left.length = 0;
}

const WAVES = { most: 12, leastWorlds: 8, gapMs: 15 };

/**
 * Worlds that all stopped at once would each wait until every snapshot was taken. In waves, the next process loads
 * the first while this one saves the rest, and those play on until their turn.
 */
export function handOverInWaves(leases: Lease[]): Promise<boolean[]> {
  const perWave = Math.max(WAVES.leastWorlds, Math.ceil(leases.length / WAVES.most));
  let wave: Promise<void> | undefined;
  return Promise.all(
    leases.map((lease, index) => {
      if (index > 0 && index % perWave === 0) wave = Promise.resolve(wave).then(() => sleep(WAVES.gapMs));
      return wave ? wave.then(() => lease.handOver()) : lease.handOver();
    }),
  );
}

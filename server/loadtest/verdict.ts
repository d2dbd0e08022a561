import type { Figures } from './figures.ts';

export interface Thresholds {
  /** Ticks a second, in the slowest room. A room whose state shows no tick is held to it in patches. */
  minTicks?: number;
  /** The 99th percentile of the delay from a command to its patch, and of pings. */
  maxDelayMs: number;
}

/** Above this, what the bots measure is mostly their own queue. */
const BOTS_SPENT_PERCENT = 85;
/** A server that is behind catches up with several ticks in one patch, and so would seem to be on time. */
const PATCHES_PER_TICK = 0.9;

/** Each threshold that the figures miss, in words. `usualPatches` is for a room that patches less than it ticks. */
export function missesOf(
  figures: Figures,
  { minTicks = 0, maxDelayMs }: Thresholds,
  usualPatches = Infinity,
): string[] {
  const { ticksPerSecond, patchesPerSecond, timingsMs } = figures;
  const misses: string[] = [];
  const slowest = (ticksPerSecond ?? patchesPerSecond)?.slowest ?? 0;
  const patches = patchesPerSecond?.mean ?? 0;
  const minPatches = Math.min(minTicks, usualPatches) * PATCHES_PER_TICK;
  if (slowest < minTicks) {
    misses.push(
      `The slowest room had ${slowest} ${ticksPerSecond ? 'ticks' : 'patches'} a second, under ${minTicks}`,
    );
  } else if (patches < minPatches) {
    misses.push(`Ticks came in bunches, in ${patches} patches a second`);
  }
  for (const name of ['command', 'ping'] as const) {
    const p99 = timingsMs[name]?.p99 ?? 0;
    if (p99 > maxDelayMs) misses.push(`The p99 of the ${name} delay was ${p99} ms, over ${maxDelayMs}`);
  }
  return misses;
}

export const botsWereTheLimit = ({ botsLoadPercent, server }: Figures): boolean =>
  botsLoadPercent >= BOTS_SPENT_PERCENT && botsLoadPercent > (server?.loadPercent ?? 0);

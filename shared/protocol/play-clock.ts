import { TICKS_PER_SECOND } from './time.ts';

const twoDigits = (count: number) => String(count).padStart(2, '0');

/** How long a world has been played, as `3:07` or `1:03:07`. */
export function formatPlayClock(ticks: number, tickRate = TICKS_PER_SECOND): string {
  const seconds = Math.floor(ticks / Math.max(1, tickRate));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds % 60)}`;
}

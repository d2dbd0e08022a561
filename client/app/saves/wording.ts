import { TICKS_PER_SECOND } from '../../../shared/protocol/time.ts';
import type { Summary } from '../../net/index.ts';
import { findGame } from '../server.ts';

export const describe = (gameId: string, summary: Summary): string[] =>
  findGame(gameId)?.describe(summary) ?? [];

export function formatPlaytime(ticks: number): string {
  const seconds = Math.floor(ticks / TICKS_PER_SECOND);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}\u00a0s`;
  return minutes < 60 ? `${minutes}\u00a0min` : `${Math.floor(minutes / 60)}\u00a0h ${minutes % 60}\u00a0min`;
}

export function formatMoment(epochMs: number, timeStyle: 'short' | 'medium' = 'short'): string {
  const moment = new Date(epochMs);
  const isToday = moment.toDateString() === new Date().toDateString();
  const day = isToday ? 'Today' : moment.toLocaleDateString(undefined, { dateStyle: 'medium' });
  return `${day}, ${moment.toLocaleTimeString(undefined, { timeStyle })}`;
}

export const listNames = (people: { name: string }[]): string =>
  // The isolates keep a right-to-left name from turning the sentence around it.
  new Intl.ListFormat('en-GB').format(people.map(({ name }) => `\u2068${name}\u2069`));

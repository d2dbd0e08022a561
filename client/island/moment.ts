import { type ClockReading, readClock } from '../../shared/island/clock.ts';
import type { IslandView, PlayerView } from '../../shared/island/view.ts';
import type { IslandSession } from './session.ts';

/** The view changes in place, so each patch is wrapped anew for the panels to notice. */
export interface Sight {
  view: IslandView;
  clock: ClockReading;
  /** A spectator has no character. */
  me?: PlayerView;
}

/** The same, for someone who has a character. */
export interface Moment extends Sight {
  me: PlayerView;
}

export const sightOf = (view: IslandView): Sight => ({ view, clock: readClock(view.clock, view.tick) });

export const momentOf = ({ view, character }: IslandSession): Moment => ({
  ...sightOf(view),
  me: view.players.get(character) as PlayerView,
});

/** How many of those present have called the night. */
export function countCalls({ players }: IslandView): { calls: number; present: number } {
  const present = [...players.values()].filter((player) => player.present);
  return { calls: present.filter((player) => player.callsNight).length, present: present.length };
}

/** False again once those who had not called have left, since the night then needs a new call. */
export function isWaitingForNight({ view, me }: Moment): boolean {
  const { calls, present } = countCalls(view);
  return me.callsNight && calls < present;
}

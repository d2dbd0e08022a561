import { type ClockReading, readClock } from '../../shared/island/clock.ts';
import type { IslandView, PlayerView } from '../../shared/island/view.ts';
import type { IslandSession } from './session.ts';

/** The view changes in place, so each patch is wrapped anew for the panels to notice. */
export interface Moment {
  view: IslandView;
  me: PlayerView;
  clock: ClockReading;
}

export const momentOf = ({ view, character }: IslandSession): Moment => ({
  view,
  me: view.players.get(character) as PlayerView,
  clock: readClock(view.clock, view.tick),
});

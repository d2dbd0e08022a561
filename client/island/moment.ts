import { type ClockReading, readClock } from '../../shared/island/clock.ts';
import { isCarried, tallyCalls } from '../../shared/island/party.ts';
import { keepersIn } from '../../shared/island/read-view.ts';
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

/** False again once those who had not called have left, since the night then needs a new call. */
export const isWaitingForNight = ({ view, me }: Moment): boolean =>
  me.callsNight && !isCarried(tallyCalls(keepersIn(view)));

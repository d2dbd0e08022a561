import type { ArcadeCommands, ArcadeEvent } from '../../shared/arcade/commands.ts';
import type { ArcadeView, PlayerView } from '../../shared/arcade/view.ts';
import { TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import type { Session } from '../net/index.ts';

export type ArcadeSession = Session<ArcadeView, ArcadeCommands, ArcadeEvent>;

/** A session's view always holds its own character. */
export const ownShip = ({ view, character }: ArcadeSession) => view.players.get(character) as PlayerView;

export const secondsUntil = (view: ArcadeView, tick: number): number =>
  Math.max(0, Math.ceil((tick - view.tick) / TICKS_PER_SECOND));

const isHalted = ({ clock, players }: ArcadeView): boolean =>
  clock.phase === 'playing' && ![...players.values()].some(({ present, health }) => present && health > 0);

/** Only wrecks are here, and the level waits for a survivor. A room that is closing shows nobody as here. */
export const isStranded = (view: ArcadeView): boolean =>
  isHalted(view) && [...view.players.values()].some(({ present }) => present);

/** Whether ships and enemies are moving on the server. */
export function isRunning({ view, link, status }: ArcadeSession): boolean {
  const isLive = link === 'connected' && !status.paused && !status.waitingForStore;
  return isLive && (view.clock.phase === 'countdown' || view.clock.phase === 'playing') && !isHalted(view);
}

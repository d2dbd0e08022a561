import { useLayoutEffect, useReducer } from 'preact/hooks';
import type { ArcadeCommands, ArcadeEvent } from '../../shared/arcade/commands.ts';
import type { EffectKind } from '../../shared/arcade/content.ts';
import { isFlying } from '../../shared/arcade/movement.ts';
import type { ArcadeView, EnemyView, PlayerView } from '../../shared/arcade/view.ts';
import { TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import type { Session } from '../net/index.ts';

export type ArcadeSession = Session<ArcadeView, ArcadeCommands, ArcadeEvent>;

/** What a player's session and a spectator's have in common. */
export type ShownSession = Pick<ArcadeSession, 'view' | 'playback' | 'on'> & { character?: string };

/** Draws a component again whenever its session has changed. */
export function useRedraws(session: ShownSession): void {
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  useLayoutEffect(() => {
    const stops = (['view', 'rejoined', 'status', 'playback'] as const).map((name) =>
      session.on(name, redraw),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }, [session]);
}

/** A session's view always holds its own character. */
export const ownShip = ({ view, character }: ArcadeSession) => view.players.get(character) as PlayerView;

/**
 * What the HUD shows, made anew for each redraw. A patch changes the view in place, and Preact skips a component that
 * reads a signal while its props are the same objects. So components take this, and never the view or session alone.
 */
export interface Moment {
  view: ArcadeView;
  character: string;
  ship: PlayerView;
  isPaused: boolean;
}

export const momentOf = (session: ArcadeSession): Moment => ({
  view: session.view,
  character: session.character,
  ship: ownShip(session),
  isPaused: session.status.paused,
});

export const secondsUntil = (view: ArcadeView, tick: number): number =>
  Math.max(0, Math.ceil((tick - view.tick) / TICKS_PER_SECOND));

/** 0 if it has no effect of this kind. */
export const endTickOf = ({ effects }: PlayerView | EnemyView, kind: EffectKind): number =>
  Math.max(0, ...effects.filter((effect) => effect.kind === kind).map(({ endTick }) => endTick));

const isHalted = ({ clock, players }: ArcadeView): boolean =>
  clock.phase === 'playing' && ![...players.values()].some(isFlying);

/** Only wrecks are here, and the level waits for a survivor. A room that is closing shows nobody as here. */
export const isStranded = (view: ArcadeView): boolean =>
  isHalted(view) && [...view.players.values()].some(({ present }) => present);

/** Whether ships and enemies are moving on the server. */
export function isRunning({ view, link, status }: ArcadeSession): boolean {
  const isLive = link === 'connected' && !status.paused && !status.waitingForStore;
  return isLive && (view.clock.phase === 'countdown' || view.clock.phase === 'playing') && !isHalted(view);
}

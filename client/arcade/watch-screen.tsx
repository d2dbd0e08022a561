import { useLayoutEffect, useRef } from 'preact/hooks';
import { levels } from '../../shared/arcade/levels.ts';
import type { ArcadeView } from '../../shared/arcade/view.ts';
import type { WatchProps } from '../ui/game-client.ts';
import { hueOf } from './art/looks.ts';
import { Clock, Scoreboard } from './hud/gauges.tsx';
import { Stage } from './play/stage.ts';
import { type ArcadeSession, useRedraws } from './session.ts';
import './screen.css';
import './hud/gauges.css';

/** What a player's panels would be saying, since between levels the field is empty. */
function captionOf({ clock: { phase, level } }: ArcadeView): string | undefined {
  if (phase === 'countdown') return levels[level - 1]?.name;
  if (phase === 'shop') return `Before level ${level}`;
  return phase === 'playing' ? undefined : phase === 'won' ? 'Victory!' : 'Game over';
}

export function ArcadeWatchScreen({ session }: WatchProps<ArcadeSession>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useRedraws(session);
  useLayoutEffect(() => {
    const stage = new Stage(session, canvas.current as HTMLCanvasElement);
    return () => stage.stop();
  }, [session]);

  const { view } = session;
  const moment = { view, character: session.playback?.character };
  const caption = captionOf(view);
  return (
    <div class="arcade watching" style={{ '--hue': hueOf(view.clock.level) }}>
      <Clock moment={moment} />
      <Scoreboard moment={moment} />
      <div class="arcade-field">
        <canvas ref={canvas} role="img" aria-label="The field" />
        {caption && <p class="arcade-call glass">{caption}</p>}
      </div>
    </div>
  );
}

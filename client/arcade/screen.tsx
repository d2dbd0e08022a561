import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { LEVEL_SECONDS } from '../../shared/arcade/content.ts';
import { levels } from '../../shared/arcade/levels.ts';
import type { Point } from '../../shared/arcade/movement.ts';
import type { ScreenProps } from '../ui/game-client.ts';
import { settings } from '../ui/settings.ts';
import { hueOf } from './art/looks.ts';
import { Clock, Legend, Scoreboard, ShipStatus } from './hud/gauges.tsx';
import { EndPanel, ShopPanel } from './hud/panels.tsx';
import { Stage } from './play/stage.ts';
import { Steering } from './play/steering.ts';
import {
  type ArcadeSession,
  isStranded,
  type Moment,
  momentOf,
  secondsUntil,
  useRedraws,
} from './session.ts';
import './screen.css';
import './hud/gauges.css';
import './hud/panels.css';

function Stick({ steering }: { steering: Steering }) {
  const stick = steering.stick.value;
  const at = ({ x, y }: Point) => ({ left: `${x}px`, top: `${y}px` });
  return stick ? (
    <>
      <span class="arcade-stick" style={at(stick.base)} />
      <span class="arcade-stick tip" style={at(stick.tip)} />
    </>
  ) : null;
}

function Announcement({ moment: { view, ship } }: { moment: Moment }) {
  const { phase, level, endTick } = view.clock;
  if (phase === 'playing' && ship.health === 0 && !isStranded(view)) {
    return (
      <p class="arcade-call glass">You are wrecked. A friend can revive you by flying over your ship.</p>
    );
  }
  if (phase !== 'countdown') return null;
  const seconds = secondsUntil(view, endTick);
  const steer = matchMedia('(pointer: coarse)').matches ? 'Drag anywhere' : 'Use WASD or the arrows';
  return (
    <div class="arcade-countdown">
      <h2>{levels[level - 1]?.name}</h2>
      <b key={seconds}>{seconds}</b>
      {level === 1 && settings.value.hints && (
        <p>
          Survive for {LEVEL_SECONDS} seconds. {steer} to steer.
        </p>
      )}
    </div>
  );
}

export function ArcadeScreen({ session, shell }: ScreenProps<ArcadeSession>) {
  const screen = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const steering = useMemo(() => new Steering(), []);
  useRedraws(session);
  useLayoutEffect(() => {
    if (!screen.current || !canvas.current) return;
    const stage = new Stage(session, canvas.current, { session, shell, steering, screen: screen.current });
    return () => stage.stop();
  }, [session]);

  const moment = momentOf(session);
  const { view } = moment;
  const { phase, level, endTick } = view.clock;
  // A new world begins in a shop that has already closed.
  const isShopping = phase === 'shop' && endTick > view.tick;
  const isOver = phase === 'won' || phase === 'lost' || isStranded(view);
  return (
    <div class="arcade" ref={screen} style={{ '--hue': hueOf(level) }}>
      <Clock moment={moment} />
      <ShipStatus moment={moment} />
      {settings.value.hints && <Legend />}
      <Scoreboard moment={moment} />
      <div class="arcade-field">
        <canvas ref={canvas} role="img" aria-label="The field" />
        <Announcement moment={moment} />
      </div>
      <Stick steering={steering} />
      {isShopping && <ShopPanel moment={moment} session={session} shell={shell} />}
      {isOver && <EndPanel moment={moment} session={session} shell={shell} />}
    </div>
  );
}

import { useEffect, useRef } from 'preact/hooks';
import { isWall } from '../../../shared/island/content.ts';
import { legPosition } from '../../../shared/island/legs.ts';
import { CENTRE, type Point } from '../../../shared/island/terrain.ts';
import { clamp } from '../../../shared/math/clamp.ts';
import { chartReach, drawChart } from '../chart.ts';
import type { Sight } from '../moment.ts';
import { colourOfPlayer } from '../player-colour.ts';
import { placeOf } from '../render/layers/layer.ts';
import { landings } from '../render/layers/markers.ts';
import type { ViewerProps } from './parts.tsx';

const PIXELS = 240;
const REDRAW_MS = 250;

function draw(context: CanvasRenderingContext2D, { view, clock }: Sight): void {
  const marks = [
    ...[...view.obstacles.values()].map(({ tile }) => ({ tile, mark: 'nature' as const })),
    ...[...view.structures.values()].map(({ tile, kind }) => ({
      tile,
      mark: isWall(kind) ? ('wall' as const) : ('building' as const),
    })),
  ];
  drawChart(context, { size: view.size, night: clock.phase === 'night', marks });
  context.fillStyle = '#ff4060';
  const at = { x: 0, y: 0 };
  view.enemies.forEach((enemy) => {
    const { x, y } = legPosition(enemy, view.tick, at);
    const reach = enemy.kind === 'boss' ? 1.3 : 0.45;
    context.fillRect(x - reach, y - reach, reach * 2, reach * 2);
  });
}

interface MinimapProps extends ViewerProps {
  /** What a press does, as in "press to ping". */
  deed: string;
  onPress(place: Point): void;
}

/** Players are pins that move in every frame, over a chart that is redrawn now and then. */
export function Minimap({ viewer, deed, onPress }: MinimapProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const pins = useRef(new Map<string, HTMLElement | null>());
  const { view, me } = viewer.moment.value;
  const positionOf = ({ x, y }: Point) => {
    const percent = (along: number) =>
      `${clamp(50 + ((along - CENTRE) / chartReach(viewer.view.size)) * 50, 0, 100)}%`;
    return { left: percent(x), top: percent(y) };
  };
  useEffect(() => {
    const context = canvas.current?.getContext('2d') as CanvasRenderingContext2D;
    let drawnMs = Number.NEGATIVE_INFINITY;
    let frame = requestAnimationFrame(function update(nowMs) {
      frame = requestAnimationFrame(update);
      for (const [id, pin] of pins.current)
        if (pin) Object.assign(pin.style, positionOf(viewer.motion.placeOf(id)));
      if (nowMs - drawnMs < REDRAW_MS) return;
      drawnMs = nowMs;
      draw(context, viewer.moment.peek());
    });
    return () => cancelAnimationFrame(frame);
  }, [viewer]);

  const press = ({ offsetX, offsetY, detail }: MouseEvent) => {
    const width = canvas.current?.clientWidth ?? 1;
    const along = (offset: number) => CENTRE + ((offset / width) * 2 - 1) * chartReach(view.size);
    // A key press has no position.
    onPress(detail ? { x: along(offsetX), y: along(offsetY) } : viewer.focus);
  };
  return (
    <button
      type="button"
      class="island-minimap"
      aria-label={`Map: press to ${deed}`}
      title={`Click to ${deed}`}
      onClick={press}
    >
      <canvas ref={canvas} width={PIXELS} height={PIXELS} />
      {landings(view).map((landing, index) => (
        <i key={index} class="island-pin landing" style={positionOf(landing)}>
          !
        </i>
      ))}
      {viewer.news.pings.value.map(({ id, tile }) => (
        <i key={id} class="island-pin ping" style={positionOf(placeOf(tile))} />
      ))}
      {[...view.players.entries()]
        .filter(([, player]) => player.present)
        .map(([id, player]) => (
          <i
            key={id}
            ref={(pin) => void pins.current.set(id, pin)}
            class={`island-pin ${player === me ? 'own' : ''}`}
            title={player.name}
            style={{ background: colourOfPlayer(player) }}
          >
            {player !== me && [...player.name][0]}
          </i>
        ))}
    </button>
  );
}

import { useState } from 'preact/hooks';
import type { Point } from '../../../shared/island/terrain.ts';
import type { Controls } from '../input/controls.ts';
import { Portrait } from './parts.tsx';

const KNOB_TRAVEL = 36;
const DEAD_ZONE = 10;
/** The sine of a sixteenth of a turn, which gives the eight directions equal shares. */
const DIAGONAL = 0.383;
const CENTRED = { x: 0, y: 0 };

function Stick({ controls }: { controls: Controls }) {
  const [knob, setKnob] = useState<Point>(CENTRED);
  const push = ({ x, y }: Point) => {
    const length = Math.hypot(x, y);
    const axis = (offset: number) =>
      length > DEAD_ZONE && Math.abs(offset) > length * DIAGONAL ? Math.sign(offset) : 0;
    const shown = Math.min(1, KNOB_TRAVEL / length);
    setKnob({ x: x * shown, y: y * shown });
    controls.direction = { x: axis(x), y: axis(y) };
    controls.apply();
  };
  const drag = (event: PointerEvent) => {
    const pad = event.currentTarget as HTMLElement;
    if (event.type === 'pointerdown') pad.setPointerCapture(event.pointerId);
    if (!pad.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = pad.getBoundingClientRect();
    push({ x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 });
  };
  return (
    <div
      class="island-stick"
      role="application"
      aria-label="Walk"
      onPointerDown={drag}
      onPointerMove={drag}
      onLostPointerCapture={() => push(CENTRED)}
    >
      <i style={{ translate: `${knob.x}px ${knob.y}px` }} />
    </div>
  );
}

export function TouchControls({ controls }: { controls: Controls }) {
  const { play } = controls;
  const swing = (event: PointerEvent) => {
    const held = event.type === 'pointerdown';
    if (held) (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    play.tool.value = undefined;
    controls.swinging = held ? 'button' : undefined;
    controls.apply();
  };
  return (
    <div class="island-touch">
      <Stick controls={controls} />
      <button
        type="button"
        class="island-swing"
        aria-label="Gather or fight"
        onPointerDown={swing}
        onLostPointerCapture={swing}
        onContextMenu={(event) => event.preventDefault()}
      >
        <Portrait of={play.moment.value.me.weapon || 'hands'} />
      </button>
    </div>
  );
}

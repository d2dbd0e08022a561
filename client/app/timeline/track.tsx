import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatPlayClock } from '../../../shared/protocol/play-clock.ts';
import type { Mark } from '../../net/index.ts';
import { Icon } from '../../ui/icon.tsx';
import { navigate } from '../route.ts';
import type { LookingBack, LookProps } from './looking-back.ts';
import { iconOf, kindOf, nameOf, spacedOut } from './marks.ts';
import type { Scale } from './scale.ts';

const ICON_PIXELS = 28;
const ARROW_SECONDS = 5;

const percent = (scale: Scale, place: number) => `${(100 * place) / Math.max(1, scale.length)}%`;

/** An autosave is worth a mark only where it is all that is left. */
export const marksOn = (scale: Scale): Mark[] =>
  scale.timeline.marks.filter(
    (mark) =>
      mark.kind !== 'automatic' ||
      !scale.timeline.stretches.some(
        ({ from, to, otherRules }) => !otherRules && from <= mark.position && mark.position <= to,
      ),
  );

/** To the next mark in this direction, or else to that end of the track. */
export function skip(look: LookingBack, direction: 1 | -1): void {
  const scale = look.scale.peek();
  // While it plays, the mark that it has just passed would otherwise be all that "previous" ever reached.
  const from = look.place.peek() - (direction < 0 ? look.speed.peek() * scale.timeline.tickRate : 0);
  const marks = direction > 0 ? marksOn(scale) : marksOn(scale).reverse();
  const mark = marks.find((each) => Math.sign(scale.placeOf(each) - from) === direction);
  if (mark) look.goToMark(mark);
  else look.goTo(direction > 0 ? scale.length : 0);
}

function Marks({ look }: LookProps) {
  const scale = look.scale.value;
  const row = useRef<HTMLOListElement>(null);
  const [width, setWidth] = useState(1);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 1));
    resizes.observe(row.current as Element);
    return () => resizes.disconnect();
  }, []);
  const marks = useMemo(() => marksOn(scale), [scale]);
  const shown = spacedOut(
    marks,
    (mark) => scale.placeOf(mark),
    (ICON_PIXELS * Math.max(1, scale.length)) / width,
  );
  const open = (mark: Mark) =>
    mark.revision && mark.kind === 'kept'
      ? navigate(`history/${look.world.id}/${mark.revision}`)
      : look.goToMark(mark);
  return (
    <ol ref={row} class="timeline-marks" aria-label="Marks">
      {marks.map((mark) => {
        const label = `${nameOf(mark)}, ${formatPlayClock(mark.tick, scale.timeline.tickRate)}`;
        return (
          <li
            key={`${mark.position} ${mark.revision} ${mark.name}`}
            class={`is-${kindOf(mark)}`}
            style={{ left: percent(scale, scale.placeOf(mark)) }}
          >
            {shown.has(mark) && (
              <button type="button" title={label} onClick={() => open(mark)}>
                <Icon svg={iconOf(mark)} label={label} />
              </button>
            )}
          </li>
        );
      })}
    </ol>
  );
}

function Handle({ look }: LookProps) {
  const scale = look.scale.value;
  const { tickRate } = scale.timeline;
  const frames = tickRate * ARROW_SECONDS || 1;
  const step = (by: number) => look.goTo(scale.stepFrom(look.place.peek(), by));
  const onKeyDown = (event: KeyboardEvent) => {
    const size = event.shiftKey ? 1 : frames;
    const act = {
      ArrowLeft: () => step(-size),
      ArrowDown: () => step(-size),
      ArrowRight: () => step(size),
      ArrowUp: () => step(size),
      PageDown: () => skip(look, -1),
      PageUp: () => skip(look, 1),
    }[event.key];
    if (!act || event.altKey || event.metaKey) return;
    event.preventDefault();
    act();
  };
  const handle = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => handle.current?.focus({ focusVisible: false } as FocusOptions), []);
  return (
    <input
      ref={handle}
      type="range"
      aria-label="Timeline"
      aria-valuetext={`${formatPlayClock(look.playback.value.tick, tickRate)} played`}
      min={0}
      max={scale.length}
      value={look.place.value}
      onKeyDown={onKeyDown}
      onPointerDown={() => look.pause()}
      onInput={({ currentTarget }) => look.goTo(currentTarget.valueAsNumber)}
    />
  );
}

/** The bar is solid where play can be watched, and dashed where there are only saves. */
export function Track({ look }: LookProps) {
  const scale = look.scale.value;
  const at = (position: number) => scale.placeOf({ position });
  return (
    <div class="timeline-track">
      <Marks look={look} />
      <div class="timeline-bar">
        {scale.timeline.stretches
          .filter(({ otherRules }) => !otherRules)
          .map(({ from, to }) => (
            <span
              key={from}
              style={{ left: percent(scale, at(from)), width: percent(scale, at(to) - at(from)) }}
            />
          ))}
      </div>
      <Handle look={look} />
    </div>
  );
}

import { FastForward, Moon, Sun, Sunrise, Sunset } from 'lucide-static';
import type { RenderableProps } from 'preact';
import type { Phase } from '../../../shared/island/clock.ts';
import { tallyCalls } from '../../../shared/island/party.ts';
import { keepersIn } from '../../../shared/island/read-view.ts';
import { Icon } from '../../ui/icon.tsx';
import { isWaitingForNight } from '../moment.ts';
import { formatDuration, type PlayProps, type ViewerProps } from './parts.tsx';

const phaseIcons: Record<Phase, string> = { dawn: Sunrise, day: Sun, dusk: Sunset, night: Moon };
const segments: Phase[] = ['dawn', 'day', 'day', 'day', 'day', 'dusk', 'night', 'night'];

function Dial({ segment, phase, hand }: { segment: number; phase: Phase; hand: number }) {
  return (
    <div class={`island-dial ${phase}`}>
      <svg
        viewBox="-32 -32 64 64"
        role="img"
        aria-label={`${phase}, part ${segment + 1} of ${segments.length}`}
      >
        {segments.map((each, index) => (
          <circle
            key={index}
            class={`${each} ${index === segment ? 'now' : index < segment ? 'past' : ''}`}
            r="25"
            pathLength={segments.length}
            stroke-dasharray="0.88 7.12"
            transform={`rotate(${index * 45 - 87.3})`}
          />
        ))}
        <path d="M0-22 4.5-14h-9z" transform={`rotate(${hand})`} />
      </svg>
      <Icon svg={phaseIcons[phase]} />
    </div>
  );
}

export function CallNight({ play }: PlayProps) {
  const moment = play.moment.value;
  const { count, needed } = tallyCalls(keepersIn(moment.view));
  const waiting = isWaitingForNight(moment);
  const { phase } = moment.clock;
  return (
    <button
      type="button"
      class="island-tool"
      title={waiting ? 'Take your call back (N)' : 'Ready? Call the night early (N)'}
      aria-label="Call the night"
      aria-pressed={waiting}
      disabled={phase === 'dusk' || phase === 'night' || moment.view.outcome !== 'playing'}
      onClick={() => play.toggleCall()}
    >
      {count > 0 && count < needed ? `${count}/${needed}` : <Icon svg={FastForward} />}
    </button>
  );
}

export function Clock({ viewer, children }: RenderableProps<ViewerProps>) {
  const { view, clock } = viewer.moment.value;
  const { day, phase, segment, phaseProgress } = clock;
  const night = phase === 'night';
  const [first, last] = [segments.indexOf(phase), segments.lastIndexOf(phase)];
  const hand = Math.round((first + phaseProgress * (last + 1 - first)) * 45);
  return (
    <section class="island-clock glass" aria-label="Clock">
      <Dial segment={segment} phase={phase} hand={hand} />
      <div>
        <h2>
          {night ? 'Night' : 'Day'} {day}
          {day <= view.days && <small> of {view.days}</small>}
        </h2>
        <p role="timer" class={phase === 'dusk' ? 'urgent' : ''}>
          {night
            ? `Dawn in ${formatDuration(clock.untilDawnMs)}`
            : `Night in ${formatDuration(clock.untilNightMs)}`}
        </p>
      </div>
      {children}
    </section>
  );
}

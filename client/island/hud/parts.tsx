import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Price, type Purse, resourceKinds } from '../../../shared/island/content.ts';
import type { Play } from '../play.ts';
import { PORTRAIT_PIXELS, portraitOf, type Subject } from '../render/portraits.ts';
import type { Viewer } from '../viewer.ts';

export interface PlayProps {
  play: Play;
}

/** For a panel that spectators have too. */
export interface ViewerProps {
  viewer: Viewer;
}

export function Portrait({ of }: { of: Subject }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d');
    context?.clearRect(0, 0, PORTRAIT_PIXELS, PORTRAIT_PIXELS);
    context?.drawImage(portraitOf(of), 0, 0);
  }, [of]);
  return <canvas ref={canvas} class="island-portrait" width={PORTRAIT_PIXELS} height={PORTRAIT_PIXELS} />;
}

/** With a `purse`, what it lacks is struck through. */
export function Cost({ price, purse }: { price: Price; purse?: Purse }) {
  return (
    <span class="island-cost">
      {resourceKinds.map((resource) => {
        const amount = price[resource];
        return amount ? (
          <span key={resource} class={purse && purse[resource] < amount ? 'lacking' : ''}>
            <Portrait of={resource} />
            {amount}
            <span class="unseen"> {resource}</span>
          </span>
        ) : null;
      })}
    </span>
  );
}

export function Meter({
  label,
  value,
  max,
  kind,
}: {
  label: string;
  value: number;
  max: number;
  kind: string;
}) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a meter element cannot hold text or be styled alike in every browser
    <div
      class={`island-meter ${kind}`}
      role="meter"
      aria-label={label}
      aria-valuenow={value}
      aria-valuemin={0}
      aria-valuemax={max}
    >
      <i style={{ width: `${(value / max) * 100}%` }} />
      <span>{label}</span>
      <span>
        {Math.ceil(value)} / {max}
      </span>
    </div>
  );
}

/** A clicked button must not keep the focus, or the space bar would press it again. */
export function keepFocus(event: MouseEvent): void {
  if ((event.target as Element).closest('button')) event.preventDefault();
}

export function formatDuration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

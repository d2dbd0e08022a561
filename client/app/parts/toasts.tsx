import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';

const SHOWN_MS = 4000;
const MOST_SHOWN = 3;

const toasts = signal<{ text: string }[]>([]);

export function toast(text: string): void {
  const added = { text };
  toasts.value = [...toasts.value.filter((each) => each.text !== text), added].slice(-MOST_SHOWN);
  setTimeout(() => {
    toasts.value = toasts.value.filter((each) => each !== added);
  }, SHOWN_MS);
}

export function Toasts() {
  const element = useRef<HTMLDivElement>(null);
  // Only a popover shows above a modal dialog, and only if it was opened after it.
  useLayoutEffect(() => {
    element.current?.hidePopover();
    element.current?.showPopover();
  });
  return (
    <div ref={element} class="toasts" popover="manual" aria-live="polite">
      {toasts.value.map(({ text }) => (
        <p key={text} class="glass">
          {text}
        </p>
      ))}
    </div>
  );
}

export const toastFailure = (error: Error) => toast(error.message);

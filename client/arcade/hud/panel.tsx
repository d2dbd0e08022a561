import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Shell } from '../../ui/game-client.ts';
import { isRepeatClick } from '../../ui/taps.ts';

interface PanelProps {
  shell: Shell;
  title: string;
  note: ComponentChildren;
  /** Enter presses the one whose class is `primary`. */
  buttons: ComponentChildren;
  children: ComponentChildren;
}

/** The second click of a double-click would undo the first, or press what the first has uncovered. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (isRepeatClick(event)) event.stopPropagation();
}

/** A clicked button must not take the focus, or Enter would press it again. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

/** Not a dialog, because saving and inviting should stay in reach. */
export function Panel({ shell, title, note, buttons, children }: PanelProps) {
  const footer = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const primary = () => footer.current?.querySelector<HTMLElement>('.primary');
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== 'Enter' || shell.covered.peek()) return;
      // A player who has tabbed to another button means that one.
      const focused = document.activeElement;
      if (focused !== primary() && focused?.matches('button:focus-visible')) return;
      event.preventDefault();
      if (!event.repeat) primary()?.click();
    };
    primary()?.focus();
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [shell]);
  return (
    <section
      class="arcade-panel"
      aria-label={title}
      onClickCapture={ignoreRepeatedClick}
      onMouseDown={keepFocus}
    >
      <h2>{title}</h2>
      <p>{note}</p>
      <div class="arcade-panel-body">{children}</div>
      <footer ref={footer}>{buttons}</footer>
    </section>
  );
}

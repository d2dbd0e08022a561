import { computed, signal } from '@preact/signals';
import { X } from 'lucide-static';
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from './icon.tsx';
import { isRepeatClick } from './taps.ts';

/** How many dialogs are open. */
export const openDialogs = signal(0);
/** A game takes no input while a dialog covers it. */
export const covered = computed(() => openDialogs.value > 0);

interface DialogProps {
  title: string;
  /** Called on Escape, the cross or a click outside. Without it only the dialog's own buttons lead on. */
  onClose?: () => void;
  wide?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. Focus goes to a child with `autofocus`. */
export function Dialog({ title, onClose, wide, class: extraClass = '', children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const pressedOutside = useRef(false);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    openDialogs.value++;
    return () => {
      openDialogs.value--;
      // Closing, unlike removing, gives focus back to whatever had it.
      dialog?.close();
    };
  }, []);
  const dismiss = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    onClose?.();
  };
  // Neither a drag that began inside nor the rest of the double click that opened it closes a dialog.
  const onClick = (event: MouseEvent) => {
    if (event.target === element.current && pressedOutside.current && !isRepeatClick(event)) dismiss(event);
  };
  return (
    <dialog
      ref={element}
      class={`dialog ${wide ? 'wide' : ''} ${extraClass}`}
      aria-labelledby={titleId}
      onCancel={(event) => event.target === element.current && dismiss(event)}
      onKeyDown={(event) => event.key === 'Escape' && dismiss(event)}
      onPointerDown={(event) => {
        pressedOutside.current = event.target === element.current;
      }}
      onClick={onClick}
    >
      <div class="dialog-sheet">
        <h2 id={titleId}>{title}</h2>
        <div class="dialog-body">{children}</div>
        {onClose && (
          <button type="button" class="button quiet square dialog-close" onClick={onClose}>
            <Icon svg={X} label="Close" />
          </button>
        )}
      </div>
    </dialog>
  );
}

// A browser makes a click of a tap only when no other finger is down, so no button would work while a thumb
// steers. Safari also counts no double taps. Importing this file makes both kinds of click for the whole page.

const CONTROLS = 'button, a[href], label, summary';
/** A finger that moves farther than this, in pixels, is dragging. Two taps this close are on one spot. */
const SLOP = 24;
const DOUBLE_TAP_MS = 400;

/** Where each finger came down, and whether another has been down at the same time. */
const fingers = new Map<number, { start: Touch; shared: boolean }>();
let lastTap: { touch: Touch; atMs: number } | undefined;

/** Whether a click is the second of a double click or a double tap, or a later one. */
export const isRepeatClick = (event: MouseEvent): boolean => event.detail > 1;

const areClose = (a: Touch, b: Touch) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= SLOP;

/** What a tap here presses. A dialog is itself the target only of a tap on its backdrop. */
function controlAt({ target }: Touch): Element | null {
  if (!(target instanceof Element) || target.closest(':disabled')) return null;
  return target instanceof HTMLDialogElement ? target : target.closest(CONTROLS);
}

function onTouchStart({ touches, changedTouches }: TouchEvent): void {
  for (const start of changedTouches) fingers.set(start.identifier, { start, shared: false });
  if (touches.length > 1) for (const finger of fingers.values()) finger.shared = true;
}

function onTouchEnd(event: TouchEvent): void {
  for (const touch of event.changedTouches) {
    const finger = fingers.get(touch.identifier);
    fingers.delete(touch.identifier);
    if (!finger || !areClose(finger.start, touch)) continue;
    const repeats =
      lastTap && event.timeStamp - lastTap.atMs < DOUBLE_TAP_MS && areClose(lastTap.touch, touch);
    lastTap = { touch, atMs: event.timeStamp };
    const control = controlAt(touch);
    if (!control || !(finger.shared || repeats)) continue;
    // This stops the browser from making a click of its own as well.
    if (event.cancelable) event.preventDefault();
    const { clientX, clientY } = touch;
    control.dispatchEvent(
      new MouseEvent('click', { bubbles: true, cancelable: true, clientX, clientY, detail: repeats ? 2 : 1 }),
    );
  }
}

addEventListener('touchstart', onTouchStart, { capture: true, passive: true });
addEventListener('touchend', onTouchEnd, { capture: true, passive: false });
// The browser has taken the fingers for scrolling or zooming, so lifting them presses nothing.
addEventListener('pointercancel', () => fingers.clear(), { capture: true });

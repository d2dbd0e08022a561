import type { Point } from '../../../shared/island/terrain.ts';
import type { Camera } from './camera.ts';
import { spread } from './easing.ts';
import { type Box, stackUnder } from './stacking.ts';

const MOST_FLOATING = 28;
const FLOAT_MS = 1000;
const MERGE_MS = 380;

/** Markers keep this far from each edge, in pixels, to clear the panels there. The sizes are those of `phone.css`. */
function insetFor(width: number, height: number): Point {
  if (height <= 520 && width > height) return { x: 165, y: 156 };
  return { x: 46, y: width <= 700 ? 220 : 156 };
}

export interface Label extends Point {
  text: string;
  /** Names a class: `island-label-<kind>`. */
  kind: string;
  height?: number;
  colour?: string;
  /** Off the screen, it stays at the edge and points the way. With `only`, it shows only then. */
  edge?: 'also' | 'only';
}

export const asLoss = (sum: number): string => `−${sum}`;

/** Text that follows places in the world. It moves in every frame, so it goes round Preact. */
export class Labels {
  readonly element = Object.assign(document.createElement('div'), { className: 'island-labels' });
  readonly #elements = new Map<unknown, HTMLElement>();
  readonly #shown = new Set<unknown>();
  /** The names that this frame has shown so far. */
  #names: Box[] = [];
  /** Measuring a name in each frame would make the browser lay out the page again each time. */
  readonly #sizes = new WeakMap<Element, DOMRectReadOnly>();
  readonly #measurer = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) this.#sizes.set(target, contentRect);
  });
  #floating: (Label & { source: unknown; sum: number; startedMs: number })[] = [];

  constructor(private readonly camera: Camera) {}

  /**
   * A number that rises and goes. One that soon follows another of the same `source` is added to it, rather
   * than written over it. Damage to enemies is dropped when the screen is full of it.
   */
  float(
    source: unknown,
    amount: number,
    { format, ...label }: Omit<Label, 'text'> & { format(sum: number): string },
  ): void {
    const startedMs = performance.now();
    this.#floating = this.#floating.filter((other) => startedMs - other.startedMs < FLOAT_MS);
    const recent = this.#floating.find(
      (other) => other.source === source && startedMs - other.startedMs < MERGE_MS,
    );
    if (recent) {
      recent.sum += amount;
      recent.text = format(Math.round(recent.sum));
    } else if (label.kind !== 'damage' || this.#floating.length < MOST_FLOATING) {
      const text = format(Math.round(amount));
      this.#floating.push({ ...label, x: label.x + spread(0.2), text, source, sum: amount, startedMs });
    }
  }

  /** Shows it for this frame. */
  show(key: unknown, { x, y, height, text, kind, colour = '', edge }: Label): void {
    const { width: screenWidth, height: screenHeight } = this.camera;
    const at = this.camera.toScreen(x, y, height);
    const [dx, dy] = [at.x - screenWidth / 2, at.y - screenHeight / 2];
    const inset = insetFor(screenWidth, screenHeight);
    const outside = Math.max(
      Math.abs(dx) / Math.max(60, screenWidth / 2 - inset.x),
      Math.abs(dy) / Math.max(45, screenHeight / 2 - inset.y),
    );
    const offScreen = Math.abs(dx) > screenWidth / 2 || Math.abs(dy) > screenHeight / 2;
    if (edge === 'only' && !offScreen) return;
    const pinned = edge !== undefined && (kind === 'wave' ? outside > 1 : offScreen);
    const pull = pinned ? 1 / outside : 1;

    const element = this.#elementFor(key);
    const className = `island-label island-label-${kind}${pinned ? ' pinned' : ''}`;
    if (element.className !== className) element.className = className;
    if (element.textContent !== text) element.textContent = text;
    const wanted = { x: screenWidth / 2 + dx * pull, y: screenHeight / 2 + dy * pull };
    const place = kind === 'name' ? this.#placeName(element, wanted) : wanted;
    element.style.translate = `${place.x.toFixed(1)}px ${place.y.toFixed(1)}px`;
    element.style.setProperty('--colour', colour);
    if (pinned) element.style.setProperty('--bearing', `${Math.atan2(dy, dx).toFixed(2)}rad`);
  }

  /** Ends the frame, and removes what was not shown in it. */
  flush(): void {
    const nowMs = performance.now();
    for (const label of this.#floating) if (nowMs - label.startedMs < FLOAT_MS) this.show(label, label);
    for (const [key, element] of this.#elements) {
      if (this.#shown.has(key)) continue;
      this.#measurer.unobserve(element);
      element.remove();
      this.#elements.delete(key);
    }
    this.#shown.clear();
    this.#names = [];
  }

  /** Players arrive side by side and fight side by side, where one name would cover another. */
  #placeName(element: HTMLElement, wanted: Point): Point {
    const size = this.#sizes.get(element);
    if (!size) {
      this.#measurer.observe(element);
      return wanted;
    }
    const box = stackUnder(this.#names, { ...wanted, width: size.width, height: size.height });
    this.#names.push(box);
    return box;
  }

  #elementFor(key: unknown): HTMLElement {
    const element = this.#elements.get(key) ?? this.element.appendChild(document.createElement('span'));
    this.#elements.set(key, element);
    this.#shown.add(key);
    return element;
  }
}

import { signal } from '@preact/signals';
import { heading, type Point } from '../../../shared/arcade/movement.ts';
import { lengthOf } from '../../../shared/math/length.ts';
import { walkKeys } from '../../ui/walk-keys.ts';

const steeringKeys = new Set(Object.values(walkKeys).flat());
const DEAD_PIXELS = 8;
const REACH_PIXELS = 44;
/** A stick's direction is rounded to this many steps an axis, so that a trembling thumb sends little. */
const STICK_STEPS = 3;

/** The direction that the player holds on the screen: by keys, or by a stick that appears under the thumb. */
export class Steering {
  readonly stick = signal<{ pointer: number; base: Point; tip: Point } | undefined>(undefined);
  readonly #held = new Set<string>();

  get way(): Point {
    const stick = this.stick.peek();
    if (stick) {
      const [x, y] = [stick.tip.x - stick.base.x, stick.tip.y - stick.base.y];
      const { dx, dy } = heading(x, y, lengthOf(x, y) < DEAD_PIXELS ? 0 : STICK_STEPS);
      return { x: Math.round(dx), y: Math.round(dy) };
    }
    const held = (codes: string[]) => codes.filter((code) => this.#held.has(code)).length;
    const { north, west, south, east } = walkKeys;
    return { x: Math.sign(held(east) - held(west)), y: Math.sign(held(south) - held(north)) };
  }

  listen(surface: HTMLElement, onChange: () => void, signal: AbortSignal): void {
    const on = <Name extends keyof WindowEventMap>(
      name: Name,
      use: (event: WindowEventMap[Name]) => void,
    ) => {
      const listener = (event: WindowEventMap[Name]) => {
        use(event);
        onChange();
      };
      addEventListener(name, listener, { signal });
    };
    on('keydown', ({ code, ctrlKey, metaKey, altKey }) => {
      if (steeringKeys.has(code) && !ctrlKey && !metaKey && !altKey) this.#held.add(code);
    });
    on('keyup', ({ code }) => this.#held.delete(code));
    on('blur', () => {
      this.#held.clear();
      this.stick.value = undefined;
    });
    on('pointerdown', ({ target, button, pointerId, clientX: x, clientY: y }) => {
      const isOnGame =
        target instanceof Element && surface.contains(target) && !target.closest('.arcade-panel');
      if (isOnGame && button === 0)
        this.stick.value ??= { pointer: pointerId, base: { x, y }, tip: { x, y } };
    });
    on('pointermove', (event) => this.#drag(event));
    for (const name of ['pointerup', 'pointercancel'] as const) {
      on(name, ({ pointerId }) => {
        if (this.stick.peek()?.pointer === pointerId) this.stick.value = undefined;
      });
    }
  }

  /** The base follows a thumb that goes past its reach, so turning back is always a short move. */
  #drag({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
    const stick = this.stick.peek();
    if (stick?.pointer !== pointerId) return;
    const [offsetX, offsetY] = [x - stick.base.x, y - stick.base.y];
    const { dx, dy } = heading(offsetX, offsetY, Math.min(REACH_PIXELS, lengthOf(offsetX, offsetY)));
    this.stick.value = { pointer: pointerId, base: { x: x - dx, y: y - dy }, tip: { x, y } };
  }
}

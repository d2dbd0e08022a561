import type { ReadonlySignal } from '@preact/signals';
import type { Point } from '../../../shared/island/terrain.ts';
import { walkKeys } from '../../ui/walk-keys.ts';
import type { Camera } from '../render/camera.ts';
import type { Spectator } from '../spectator.ts';
import { directionOf, toggleSound } from './keyboard.ts';
import { wheelFactor, zoomed } from './zoom.ts';

const FARTHEST_ZOOM = 2.2;
const TILES_PER_SECOND = 16;
const panKeys = new Set(Object.values(walkKeys).flat());
const zoomKeys: Record<string, number> = { '+': 0.8, '=': 0.8, '-': 1.25 };

/** The middle of the pointers that are down, and how far they are from it. */
function spanOf(pointers: Point[]): Point & { radius: number } {
  const mean = (of: (pointer: Point) => number) =>
    pointers.reduce((sum, pointer) => sum + of(pointer), 0) / pointers.length;
  const [x, y] = [mean(({ x }) => x), mean(({ y }) => y)];
  return { x, y, radius: mean((pointer) => Math.hypot(pointer.x - x, pointer.y - y)) };
}

/** Moves a spectator's camera: by a drag or the walking keys, and nearer by the wheel, a pinch or the plus key. */
export class FreeCamera {
  readonly #keys = new Set<string>();
  readonly #pointers = new Map<number, Point>();

  constructor(
    private readonly spectator: Spectator,
    private readonly camera: Camera,
    private readonly covered: ReadonlySignal<boolean>,
  ) {}

  listen(surface: HTMLElement, signal: AbortSignal): void {
    const options = { signal, passive: false };
    const release = ({ pointerId }: PointerEvent) => this.#pointers.delete(pointerId);
    const press = ({ pointerId, clientX: x, clientY: y }: PointerEvent) => {
      surface.setPointerCapture(pointerId);
      this.#pointers.set(pointerId, { x, y });
    };
    const turnWheel = (event: WheelEvent) => {
      event.preventDefault();
      this.#zoomBy(wheelFactor(event));
    };
    surface.addEventListener('pointerdown', press, options);
    surface.addEventListener('pointermove', (event) => this.#drag(event), options);
    surface.addEventListener('pointerup', release, options);
    surface.addEventListener('pointercancel', release, options);
    surface.addEventListener('wheel', turnWheel, options);
    surface.addEventListener('contextmenu', (event) => event.preventDefault(), options);
    addEventListener('keydown', (event) => this.#pressKey(event), options);
    addEventListener('keyup', ({ code }) => this.#keys.delete(code), options);
    addEventListener('blur', () => this.#keys.clear(), options);
  }

  /** Call it in every frame, for the keys that are held. */
  glide(seconds: number): void {
    const { x, y } = directionOf(this.#keys);
    const tiles = TILES_PER_SECOND * this.spectator.zoom * seconds;
    if (x || y) this.#moveBy(x * tiles, y * tiles);
  }

  #pressKey(event: KeyboardEvent): void {
    const { code, key, target } = event;
    const isTaken = event.defaultPrevented || this.covered.peek() || target instanceof HTMLInputElement;
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = zoomKeys[key];
    if (panKeys.has(code)) this.#keys.add(code);
    else if (factor) this.#zoomBy(factor);
    else if (code === 'KeyM' && !event.repeat) toggleSound();
    else return;
    event.preventDefault();
  }

  /** The ground that was under the pointers stays under them. */
  #drag({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
    if (!this.#pointers.has(pointerId)) return;
    const before = spanOf([...this.#pointers.values()]);
    this.#pointers.set(pointerId, { x, y });
    const after = spanOf([...this.#pointers.values()]);
    const [from, to] = [this.camera.toGround(before), this.camera.toGround(after)];
    this.#moveBy(from.x - to.x, from.y - to.y);
    if (before.radius > 0 && after.radius > 0) this.#zoomBy(before.radius / after.radius);
  }

  #moveBy(dx: number, dy: number): void {
    const { x, y } = this.spectator.focus;
    this.spectator.lookAt({ x: x + dx, y: y + dy });
  }

  #zoomBy(factor: number): void {
    this.spectator.zoom = zoomed(this.spectator.zoom, factor, FARTHEST_ZOOM);
  }
}

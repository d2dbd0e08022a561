import { WebGLRenderer } from 'three';
import type { Brush } from './brush.ts';

export type Tier = 'high' | 'low';

/** The most pixels that each tier draws. A larger canvas is drawn smaller and stretched. */
const PIXELS: Record<Tier, number> = { high: 3_700_000, low: 930_000 };
const SLOW_FRAME_MS = 36;
/** How much more time must go in slow frames than in quick ones before the tier counts as too much. */
const PATIENCE_MS = 2500;
/** A longer gap is a hidden tab or a stall. */
const LONGEST_FRAME_MS = 500;

/** Puts frames on one canvas at one tier. Smoothing is fixed when a canvas is first used, so another tier needs another. */
export class Painter {
  readonly #renderer: WebGLRenderer;
  readonly #observer = new ResizeObserver(() => {
    this.#resized = true;
  });
  #resized = true;
  #countedMs = 0;
  #strainMs = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly brush: Brush,
    private readonly tier: Tier,
  ) {
    this.#renderer = new WebGLRenderer({
      canvas,
      antialias: tier === 'high',
      powerPreference: 'high-performance',
    });
    this.#renderer.setClearAlpha(0);
    this.#renderer.shadowMap.enabled = brush.sky.sun.castShadow = tier === 'high';
    this.#observer.observe(canvas);
  }

  get isStruggling(): boolean {
    return this.#strainMs > PATIENCE_MS;
  }

  /** Fits the camera and the canvas to the size that the page gives it. */
  fit(): void {
    // Reading a size forces a layout, so it is not done in every frame.
    if (!this.#resized) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width * height === 0) return;
    this.#resized = false;
    Object.assign(this.brush.camera, { width, height });
    const density = Math.min(devicePixelRatio, 2, Math.sqrt(PIXELS[this.tier] / (width * height)));
    this.#renderer.setDrawingBufferSize(width, height, density);
  }

  paint(): void {
    const { scene, camera, lampMap } = this.brush;
    lampMap.render(this.#renderer, camera.lens, camera.centre);
    this.#renderer.render(scene, camera.lens);
  }

  /** Call it in every frame of the page, painted or not. */
  countFrame(nowMs: number): void {
    const frameMs = Math.min(LONGEST_FRAME_MS, nowMs - this.#countedMs);
    this.#countedMs = nowMs;
    this.#strainMs = Math.max(0, this.#strainMs + (frameMs > SLOW_FRAME_MS ? frameMs : -frameMs));
  }

  dispose(): void {
    this.#observer.disconnect();
    this.#renderer.dispose();
    this.#renderer.forceContextLoss();
  }
}

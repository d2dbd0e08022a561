import type { Point } from '../../../shared/island/terrain.ts';
import { clamp } from '../../../shared/math/clamp.ts';
import { playSound, type Sound } from '../../ui/sound.ts';
import type { Camera } from './camera.ts';
import { Labels } from './labels.ts';
import { Particles } from './particles.ts';
import { Shots } from './shots.ts';

const HEARING_TILES = 22;

/** What the world's changes set off. It lasts for a moment, and only in this page. */
export class Effects {
  readonly particles = new Particles();
  readonly shots = new Shots();
  readonly labels: Labels;
  /** How far the camera shakes, in tiles. */
  tremor = 0;

  constructor(private readonly camera: Camera) {
    this.labels = new Labels(camera);
  }

  get seconds(): number {
    return performance.now() / 1000;
  }

  sees({ x, y }: Point): boolean {
    return this.camera.sees(x, y);
  }

  sound(sound: Sound, { x, y }: Point, rate = 1): void {
    const { centre } = this.camera;
    const volume = 1 - Math.hypot(x - centre.x, y - centre.y) / HEARING_TILES;
    playSound(sound, { volume, pan: clamp((x - centre.x) / HEARING_TILES, -1, 1), rate });
  }

  shake(tiles: number): void {
    this.tremor = Math.max(this.tremor, tiles);
  }
}

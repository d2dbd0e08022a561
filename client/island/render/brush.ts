import { type Material, Scene } from 'three';
import { inland, TILE_COUNT, tileAt } from '../../../shared/island/terrain.ts';
import { Camera } from './camera.ts';
import { BEACH_TILES, Ground } from './ground.ts';
import { LampMap } from './lamp-map.ts';
import { ModelBatch, modelMaterial, type Pose } from './model-batch.ts';
import type { Model } from './models/kit.ts';
import { Sky } from './sky.ts';
import { Bars, Glows, Rings } from './sprites.ts';

const REVEAL_SECONDS = 0.3;

/** What a frame is drawn with, and the moment that it shows. Nothing drawn lasts beyond the frame. */
export class Brush {
  readonly scene = new Scene();
  readonly camera = new Camera();
  readonly sky = new Sky();
  readonly lampMap = new LampMap();
  readonly ground = new Ground(this.lampMap.uniforms);
  readonly lamps = this.lampMap.lamps;
  readonly glows = new Glows();
  readonly rings = new Rings();
  readonly bars = new Bars();

  seconds = 0;
  /** Since the last frame. */
  elapsed = 0;
  /** Runs like `seconds`, but stands still under reduced motion. For what moves only to look alive. */
  idleSeconds = 0;
  /** The playhead. */
  tick = 0;
  /** Fractional while the island grows or sinks. */
  islandSize = 0;

  readonly #solid = { material: modelMaterial(this.lampMap.uniforms), batches: new Map<Model, ModelBatch>() };
  readonly #faded = {
    material: modelMaterial(this.lampMap.uniforms, 0.55),
    batches: new Map<Model, ModelBatch>(),
  };
  readonly #revealedUntil = new Float32Array(TILE_COUNT);

  constructor() {
    const { sky, ground, glows, rings, bars } = this;
    this.scene.add(sky.sun, sky.sun.target, sky.ambient, ground.group, glows.mesh, rings.mesh, bars.mesh);
  }

  model(model: Model, pose: Pose, faded = false): void {
    this.#batch(model, faded ? this.#faded : this.#solid).add(pose);
  }

  /** A contact shadow, and where the sun casts none, a soft stand-in for its shadow too. */
  shadow(x: number, y: number, radius: number, height: number): void {
    this.lamps.shade(x, y, radius * 1.25, 0.45);
    if (this.sky.sun.castShadow || height < 0.6) return;
    const slope = this.sky.shadowSlope;
    this.lamps.shade(x + slope.x * height * 0.45, y + slope.y * height * 0.45, radius * 1.4, 0.55);
  }

  /** How far out to sea a place is, in tiles. Negative on land. */
  depthAt(x: number, y: number): number {
    return -inland(this.islandSize, x, y) - BEACH_TILES;
  }

  /** Asks whatever stands between this place and the camera to fade. */
  reveal(x: number, y: number): void {
    const eye = this.camera.lens.position;
    const slant = (eye.x - x) / (eye.z - y);
    for (let south = 0.6; south < 2; south += 0.9) {
      for (let side = -0.45; side < 0.5; side += 0.9) {
        this.#revealedUntil[tileAt(x + slant * south + side, y + south)] = this.seconds + REVEAL_SECONDS;
      }
    }
  }

  isInTheWay(tile: number): boolean {
    return (this.#revealedUntil[tile] ?? 0) > this.seconds - this.elapsed;
  }

  flush(): void {
    const models = [...this.#solid.batches.values(), ...this.#faded.batches.values()];
    for (const instances of [this.glows, this.rings, this.bars, ...models]) instances.flush();
  }

  #batch(model: Model, { material, batches }: { material: Material; batches: Map<Model, ModelBatch> }) {
    let batch = batches.get(model);
    if (!batch) {
      batch = new ModelBatch(model, material);
      batches.set(model, batch);
      this.scene.add(batch.mesh);
    }
    return batch;
  }
}

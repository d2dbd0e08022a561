import { type Camera, Scene, Vector3, type WebGLRenderer, WebGLRenderTarget } from 'three';
import { Lamps } from './sprites.ts';

const SPAN_TILES = 80;
const TEXELS = 400;

export const lampShader = /* glsl */ `
  uniform sampler2D lampMap;
  uniform vec3 lampArea;
  // Colour is light, and alpha is shade.
  vec4 lampsAt(vec2 place) {
    return texture2D(lampMap, (place - lampArea.xy) / lampArea.z + 0.5);
  }`;

/**
 * Every small light and contact shadow near the camera, drawn from above into one texture. Materials read it
 * once, so a hundred torches cost what one does.
 */
export class LampMap {
  readonly #target = new WebGLRenderTarget(TEXELS, TEXELS, { depthBuffer: false });
  readonly #scene = new Scene();
  readonly uniforms = {
    lampMap: { value: this.#target.texture },
    lampArea: { value: new Vector3(0, 0, SPAN_TILES) },
  };
  readonly lamps = new Lamps(this.uniforms);

  constructor() {
    this.#scene.add(this.lamps.mesh);
  }

  render(renderer: WebGLRenderer, camera: Camera, centre: { x: number; y: number }): void {
    // Moving by whole tiles keeps the texels still on the ground.
    this.uniforms.lampArea.value.set(Math.round(centre.x), Math.round(centre.y), SPAN_TILES);
    this.lamps.flush();
    renderer.setRenderTarget(this.#target);
    renderer.render(this.#scene, camera);
    renderer.setRenderTarget(null);
  }
}

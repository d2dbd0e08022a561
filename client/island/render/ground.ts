import { createNoise4D } from 'simplex-noise';
import {
  DataTexture,
  DataUtils,
  HalfFloatType,
  type IUniform,
  LinearFilter,
  Mesh,
  MeshLambertMaterial,
  PlaneGeometry,
  RepeatWrapping,
  RGBAFormat,
  Vector3,
  Vector4,
} from 'three';
import { CENTRE, inland, MAP_SIZE, type Point, tileX, tileY } from '../../../shared/island/terrain.ts';
import { random } from '../../../shared/math/random.ts';
import { groundShader } from './ground-shader.ts';

/** How far beyond the coast the beach is drawn, so that all of every land tile is dry. */
export const BEACH_TILES = 1;
const NOISE_TEXELS = 256;
/** From broad to fine, one for each channel. */
const NOISE_SCALES = [0.4, 0.9, 1.5, 3.4];

function texture(size: number, valueAt: (texel: number, channel: number) => number): DataTexture {
  const values = new Uint16Array(size * size * 4).map((_, index) =>
    DataUtils.toHalfFloat(valueAt(index >> 2, index & 3)),
  );
  const map = new DataTexture(values, size, size, RGBAFormat, HalfFloatType);
  map.minFilter = map.magFilter = LinearFilter;
  map.needsUpdate = true;
  return map;
}

/** Sampled round a torus, so that it repeats without a seam. */
function noiseMap(): DataTexture {
  const seed = { rng: 7 };
  const noise = createNoise4D(() => random(seed));
  const turn = (Math.PI * 2) / NOISE_TEXELS;
  const map = texture(NOISE_TEXELS, (texel, channel) => {
    const [u, v] = [(texel % NOISE_TEXELS) * turn, Math.floor(texel / NOISE_TEXELS) * turn];
    const scale = NOISE_SCALES[channel] as number;
    return (
      0.5 + 0.5 * noise(Math.cos(u) * scale, Math.sin(u) * scale, Math.cos(v) * scale, Math.sin(v) * scale)
    );
  });
  map.wrapS = map.wrapT = RepeatWrapping;
  return map;
}

export class Ground {
  readonly mesh: Mesh;
  readonly #uniforms = {
    // A channel for each size of the island.
    shoreMap: {
      value: texture(MAP_SIZE, (tile, size) => inland(size, tileX(tile), tileY(tile)) + BEACH_TILES),
    },
    noiseMap: { value: noiseMap() },
    sizeWeights: { value: new Vector4() },
    seconds: { value: 0 },
    darkness: { value: 0 },
    grid: { value: new Vector3() },
  };

  constructor(lampUniforms: Record<string, IUniform>) {
    const material = new MeshLambertMaterial();
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, lampUniforms, this.#uniforms);
      shader.vertexShader = `varying vec2 place;\n${shader.vertexShader}`.replace(
        '#include <color_vertex>',
        'place = position.xz;',
      );
      shader.fragmentShader = `${groundShader}\n${shader.fragmentShader}`.replace(
        '#include <color_fragment>',
        'diffuseColor.rgb = ground(totalEmissiveRadiance);',
      );
    };
    const plane = new PlaneGeometry(MAP_SIZE * 3, MAP_SIZE * 3, 12, 12)
      .rotateX(-Math.PI / 2)
      .translate(CENTRE, 0, CENTRE);
    this.mesh = new Mesh(plane, material);
    this.mesh.receiveShadow = true;
    // After the models, so that nothing is painted where they stand.
    this.mesh.renderOrder = 1;
  }

  /** `size` may be fractional. The tiles show round `gridAt`. */
  update(size: number, seconds: number, darkness: number, gridAt?: Point): void {
    const uniforms = this.#uniforms;
    uniforms.sizeWeights.value.fromArray([0, 1, 2, 3].map((each) => Math.max(0, 1 - Math.abs(size - each))));
    uniforms.seconds.value = seconds;
    uniforms.darkness.value = darkness;
    uniforms.grid.value.set(gridAt?.x ?? 0, gridAt?.y ?? 0, gridAt ? 1 : 0);
  }
}

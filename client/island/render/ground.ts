import { createNoise4D } from 'simplex-noise';
import {
  BufferAttribute,
  type BufferGeometry,
  DataTexture,
  Group,
  type IUniform,
  LinearFilter,
  Mesh,
  MeshLambertMaterial,
  RepeatWrapping,
  RingGeometry,
  Vector3,
} from 'three';
import { CENTRE, coastRadius, type Point } from '../../../shared/island/terrain.ts';
import { random } from '../../../shared/math/random.ts';
import { groundShader } from './ground-shader.ts';

/** How far beyond the coast the beach is drawn, so that all of every land tile is dry. */
export const BEACH_TILES = 1;
const NOISE_TEXELS = 256;
/** From broad to fine, one for each channel. */
const NOISE_SCALES = [0.4, 0.9, 1.5, 3.4];
const SPOKES = 160;

/**
 * Rings from the crystal outwards, each reaching to a radius that may depend on the shore's. Each is painted
 * with only the parts of the shader that it needs, which matters where there is no graphics card.
 */
const zones: { parts: string[]; reach(shore: number): number }[] = [
  { parts: ['PLAZA', 'LAND'], reach: () => 3.2 },
  { parts: ['LAND'], reach: (shore) => shore - 0.3 },
  { parts: ['LAND', 'SEA'], reach: (shore) => shore + 0.1 },
  { parts: ['SEA'], reach: (shore) => shore + 15 },
  { parts: ['SEA'], reach: () => 200 },
];

/** Sampled round a torus, so that it repeats without a seam. */
function noiseMap(): DataTexture {
  const seed = { rng: 7 };
  const noise = createNoise4D(() => random(seed));
  const turn = (Math.PI * 2) / NOISE_TEXELS;
  const values = new Uint8Array(NOISE_TEXELS * NOISE_TEXELS * 4).map((_, index) => {
    const texel = index >> 2;
    const [u, v] = [(texel % NOISE_TEXELS) * turn, Math.floor(texel / NOISE_TEXELS) * turn];
    const scale = NOISE_SCALES[index & 3] as number;
    return (
      128 + 127 * noise(Math.cos(u) * scale, Math.sin(u) * scale, Math.cos(v) * scale, Math.sin(v) * scale)
    );
  });
  const map = new DataTexture(values, NOISE_TEXELS, NOISE_TEXELS);
  map.minFilter = map.magFilter = LinearFilter;
  map.wrapS = map.wrapT = RepeatWrapping;
  map.needsUpdate = true;
  return map;
}

/** Moves the inner and then the outer edge of a ring to where its zone begins and ends. */
function fitToCoast(ring: BufferGeometry, zone: number, size: number): void {
  const [position, inland] = [ring.getAttribute('position'), ring.getAttribute('shoreDistance')];
  for (let vertex = 0; vertex < position.count; vertex++) {
    const angle = (((vertex % (SPOKES + 1)) % SPOKES) / SPOKES) * Math.PI * -2;
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const shore = coastRadius(size, dx, dy) + BEACH_TILES;
    const reach = zones[vertex > SPOKES ? zone : zone - 1]?.reach(shore) ?? 0;
    position.setXYZ(vertex, CENTRE + dx * reach, 0, CENTRE + dy * reach);
    inland.setX(vertex, shore - reach);
  }
  position.needsUpdate = inland.needsUpdate = true;
}

export class Ground {
  readonly group = new Group();
  readonly #rings: BufferGeometry[];
  readonly #uniforms = {
    noiseMap: { value: noiseMap() },
    seconds: { value: 0 },
    darkness: { value: 0 },
    grid: { value: new Vector3() },
  };
  #size = -1;

  constructor(lampUniforms: Record<string, IUniform>) {
    this.#rings = zones.map(({ parts }) => {
      const material = new MeshLambertMaterial();
      material.defines = Object.fromEntries(parts.map((part) => [part, '']));
      material.onBeforeCompile = (shader) => {
        Object.assign(shader.uniforms, lampUniforms, this.#uniforms);
        const header = 'attribute float shoreDistance; varying vec2 place; varying float inland;';
        shader.vertexShader = `${header}\n${shader.vertexShader}`.replace(
          '#include <color_vertex>',
          'place = position.xz; inland = shoreDistance;',
        );
        shader.fragmentShader = `${groundShader}\n${shader.fragmentShader}`.replace(
          '#include <color_fragment>',
          'diffuseColor.rgb = ground(totalEmissiveRadiance);',
        );
      };
      const ring = new RingGeometry(1, 2, SPOKES).rotateX(-Math.PI / 2);
      ring.setAttribute('shoreDistance', new BufferAttribute(new Float32Array((SPOKES + 1) * 2), 1));
      // Drawn after the models, so that nothing is painted where they stand.
      this.group.add(
        Object.assign(new Mesh(ring, material), {
          receiveShadow: true,
          frustumCulled: false,
          renderOrder: 1,
        }),
      );
      return ring;
    });
  }

  /** `size` may be fractional. The tiles show round `gridAt`. */
  update(size: number, seconds: number, darkness: number, gridAt?: Point): void {
    if (size !== this.#size) for (const [zone, ring] of this.#rings.entries()) fitToCoast(ring, zone, size);
    this.#size = size;
    this.#uniforms.seconds.value = seconds;
    this.#uniforms.darkness.value = darkness;
    this.#uniforms.grid.value.set(gridAt?.x ?? 0, gridAt?.y ?? 0, gridAt ? 1 : 0);
  }
}

import {
  AdditiveBlending,
  CustomBlending,
  DoubleSide,
  type IUniform,
  OneFactor,
  OneMinusSrcColorFactor,
  PlaneGeometry,
  ShaderMaterial,
  type ShaderMaterialParameters,
} from 'three';
import { colourOf } from './colours.ts';
import { Instances } from './instances.ts';

const quad = new PlaneGeometry(2, 2);
const VARYINGS = 'varying vec2 corner; varying vec4 ink; varying vec4 form;';
const FACING_CAMERA = 'projectionMatrix * (viewMatrix * vec4(spot.xyz, 1.0) + vec4(reach, 0.0, 0.0))';
const ON_GROUND = 'projectionMatrix * viewMatrix * vec4(spot.xyz + vec3(reach.x, 0.0, reach.y), 1.0)';

/** Flat shapes that a shader draws. `spot` is a place and a half-width, and `form.w` is height over width. */
class Sprites extends Instances {
  constructor(position: string, fragment: string, parameters: ShaderMaterialParameters = {}) {
    const material = new ShaderMaterial({
      vertexShader: /* glsl */ `
        attribute vec4 spot, spriteInk, spriteForm;
        uniform vec3 lampArea;
        ${VARYINGS}
        void main() {
          corner = position.xy; ink = spriteInk; form = spriteForm;
          vec2 reach = corner * spot.w * vec2(1.0, form.w);
          gl_Position = ${position};
        }`,
      fragmentShader: `${VARYINGS} void main() { ${fragment} }`,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
      ...parameters,
    });
    super(quad, material, ['spot', 'spriteInk', 'spriteForm']);
  }

  /** Returns where the sprite's `form` goes. */
  protected begin(x: number, y: number, height: number, size: number, colour: number, alpha: number): number {
    const at = this.claim();
    const { r, g, b } = colourOf(colour);
    this.put(at, x, height, y, size);
    this.put(at + 4, r, g, b, alpha);
    return at + 8;
  }
}

export class Glows extends Sprites {
  constructor() {
    const fragment = /* glsl */ `
      float near = max(0.0, 1.0 - length(corner));
      gl_FragColor = vec4(sqrt(ink.rgb) + pow(near, 5.0) * 0.7, near * near * ink.a);`;
    super(FACING_CAMERA, fragment, { blending: AdditiveBlending });
    this.mesh.renderOrder = 3;
  }

  add(x: number, y: number, height: number, radius: number, colour: number, alpha = 1): void {
    this.put(this.begin(x, y, height, radius, colour, alpha), 0, 0, 0, 1);
  }
}

export class Lamps extends Sprites {
  constructor(uniforms: { lampArea: IUniform }) {
    const fragment = /* glsl */ `
      float near = smoothstep(1.0, 0.0, length(corner));
      gl_FragColor = vec4(ink.rgb * ink.a * near * sqrt(near), form.x * min(1.0, near * 1.8));`;
    super('vec4((spot.xz + reach - lampArea.xy) / lampArea.z * 2.0, 0.0, 1.0)', fragment, {
      uniforms: { lampArea: uniforms.lampArea },
      // Screen blending, so that many lamps together do not burn out to white.
      blending: CustomBlending,
      blendSrc: OneFactor,
      blendDst: OneMinusSrcColorFactor,
      depthTest: false,
    });
  }

  light(x: number, y: number, radius: number, colour: number, strength: number): void {
    if (strength > 0.01) this.put(this.begin(x, y, 0, radius, colour, strength), 0, 0, 0, 1);
  }

  shade(x: number, y: number, radius: number, strength = 0.6): void {
    this.put(this.begin(x, y, 0, radius, 0, 0), strength, 0, 0, 1);
  }
}

export interface RingStyle {
  alpha?: number;
  fill?: number;
  /** In tiles. */
  line?: number;
  square?: boolean;
}

export class Rings extends Sprites {
  constructor() {
    const fragment = /* glsl */ `
      float reach = form.z > 0.5 ? length(max(abs(corner) - 0.7, 0.0)) + 0.7 : length(corner);
      float soft = fwidth(reach) + 0.001;
      float inside = smoothstep(1.0, 1.0 - soft, reach);
      float line = smoothstep(1.0 - form.x - soft, 1.0 - form.x, reach);
      gl_FragColor = vec4(sqrt(ink.rgb), ink.a * inside * max(line, form.y * reach * reach));`;
    super(ON_GROUND, fragment);
    this.mesh.renderOrder = 1;
  }

  add(x: number, y: number, radius: number, colour: number, style: RingStyle = {}): void {
    const { alpha = 1, fill = 0, line = 0.07, square = false } = style;
    this.put(this.begin(x, y, 0.03, radius, colour, alpha), line / radius, fill, Number(square), 1);
  }
}

const BAR_HALF_HEIGHT = 0.07;

export class Bars extends Sprites {
  constructor() {
    const fragment = /* glsl */ `
      vec2 inner = corner / vec2(1.0 - form.w * 0.4, 0.6);
      bool filled = abs(inner.y) < 1.0 && inner.x > -1.0 && inner.x < form.x * 2.0 - 1.0;
      gl_FragColor = filled ? vec4(sqrt(ink.rgb), 1.0) : vec4(0.06, 0.09, 0.18, 0.8);`;
    super(FACING_CAMERA, fragment, { depthTest: false });
    this.mesh.renderOrder = 4;
  }

  add(x: number, y: number, height: number, width: number, share: number, colour: number): void {
    this.put(this.begin(x, y, height, width / 2, colour, 1), share, 0, 0, (BAR_HALF_HEIGHT * 2) / width);
  }
}

import { type IUniform, type Material, MeshDepthMaterial, MeshLambertMaterial } from 'three';
import { colourOf } from './colours.ts';
import { Instances } from './instances.ts';
import { lampShader } from './lamp-map.ts';
import { bake, type Model } from './models/kit.ts';

/** How one copy of a model stands in this frame. */
export interface Pose {
  x: number;
  y: number;
  height?: number;
  /** Radians from +x towards +y. */
  heading?: number;
  scale?: number;
  /** Above 1 it is tall and thin, below 1 squashed. */
  stretch?: number;
  /** Radians by which it tips forward. */
  lean?: number;
  tint?: number;
  /** From 0 to 1, towards white. */
  flash?: number;
  /** Where its swaying and striding parts are in their cycle, in radians. */
  phase?: number;
  /** How much they move, from 0 to 1. */
  vigour?: number;
}

const POSING = /* glsl */ `
  attribute vec4 traits, spot, build, dye, cycle;
  vec3 turned(vec3 point) {
    float c = cos(build.z), s = sin(build.z);
    point.xy = vec2(c * point.x + s * point.y, c * point.y - s * point.x);
    c = cos(spot.w); s = sin(spot.w);
    return vec3(c * point.x - s * point.z, point.y, s * point.x + c * point.z);
  }
  vec3 posed(vec3 point) {
    point.z += traits.z * cycle.y * sin(cycle.x + point.x * 4.0);
    point.x += traits.w * cycle.y * sin(cycle.x);
    return spot.xyz + turned(point * build.xyx);
  }
`;

const withPosing = (vertexShader: string, more = '') =>
  POSING + vertexShader.replace('#include <begin_vertex>', `vec3 transformed = posed(position); ${more}`);

export function modelMaterial(uniforms: Record<string, IUniform>, opacity = 1): Material {
  const material = new MeshLambertMaterial({ vertexColors: true, transparent: opacity < 1, opacity });
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    const shine = /* glsl */ `
      vColor.rgb *= mix(vec3(1.0), dye.rgb, traits.y);
      vec3 lamp = lampsAt(transformed.xz + objectNormal.xz * 0.7).rgb;
      shine = vColor.rgb * (traits.x + lamp * (1.1 - min(traits.x * 1.5, 1.0))) + dye.a;
      vColor.rgb *= (1.0 - 0.6 * min(traits.x, 1.0)) * mix(0.72, 1.0, smoothstep(0.0, 0.45, transformed.y));`;
    shader.vertexShader =
      `varying vec3 shine; ${lampShader} ${withPosing(shader.vertexShader, shine)}`.replace(
        '#include <beginnormal_vertex>',
        'vec3 objectNormal = turned(normal);',
      );
    shader.fragmentShader = `varying vec3 shine;\n${shader.fragmentShader}`.replace(
      '#include <emissivemap_fragment>',
      'totalEmissiveRadiance = shine;',
    );
  };
  return material;
}

const shadowMaterial = new MeshDepthMaterial();
shadowMaterial.onBeforeCompile = (shader) => {
  shader.vertexShader = withPosing(shader.vertexShader);
};

/** Every copy of one model. Posing happens in the vertex shader, so a copy costs sixteen numbers. */
export class ModelBatch extends Instances {
  constructor(model: Model, material: Material) {
    super(bake(model), material, ['spot', 'build', 'dye', 'cycle']);
    this.mesh.customDepthMaterial = shadowMaterial;
    this.mesh.castShadow = true;
    this.mesh.receiveShadow = true;
    if (material.transparent) this.mesh.renderOrder = 2;
  }

  add(pose: Pose): void {
    const { scale = 1, stretch = 1 } = pose;
    const { r, g, b } = colourOf(pose.tint ?? 0xffffff);
    const at = this.claim();
    this.put(at, pose.x, pose.height ?? 0, pose.y, pose.heading ?? 0);
    this.put(at + 4, scale / Math.sqrt(stretch), scale * stretch, pose.lean ?? 0, 0);
    this.put(at + 8, r, g, b, pose.flash ?? 0);
    this.put(at + 12, pose.phase ?? 0, pose.vigour ?? 1, 0, 0);
  }
}

import { Color, DirectionalLight, HemisphereLight, MathUtils } from 'three';
import { colourOf } from './colours.ts';

interface Mood {
  /** 0 to 1 is dawn, 1 to 2 day, 2 to 3 dusk and 3 to 4 night, whatever their lengths. */
  hour: number;
  sun: number;
  sunStrength: number;
  sky: number;
  skyStrength: number;
  /** Where the sun or moon is, from 1 in the east to -1 in the west. */
  east: number;
  darkness: number;
}

// biome-ignore format: a table
const moods: Mood[] = [
  { hour: 0,    sun: 0xffd2a0, sunStrength: 1.15, sky: 0xc4ccf8, skyStrength: 0.66, east: 1,     darkness: 0.1 },
  { hour: 0.6,  sun: 0xffe4b8, sunStrength: 0.92, sky: 0xd6dcff, skyStrength: 0.6,  east: 0.85,  darkness: 0 },
  { hour: 1.2,  sun: 0xfff4dc, sunStrength: 0.68, sky: 0xd4e6ff, skyStrength: 0.6,  east: 0.55,  darkness: 0 },
  { hour: 1.85, sun: 0xffedc8, sunStrength: 0.7,  sky: 0xd4e0ff, skyStrength: 0.58, east: -0.55, darkness: 0 },
  { hour: 2.35, sun: 0xffb466, sunStrength: 1.1,  sky: 0xa8a8f0, skyStrength: 0.5,  east: -0.95, darkness: 0.25 },
  { hour: 2.75, sun: 0xffa080, sunStrength: 0.5,  sky: 0x7888f0, skyStrength: 0.5,  east: -1,    darkness: 0.7 },
  { hour: 3.05, sun: 0x8fb0ff, sunStrength: 0.2,  sky: 0x4f68d8, skyStrength: 0.28, east: -0.7,  darkness: 1 },
  { hour: 3.88, sun: 0x8fb0ff, sunStrength: 0.2,  sky: 0x4f68d8, skyStrength: 0.28, east: 0.7,   darkness: 1 },
];
moods.push({ ...(moods[0] as Mood), hour: 4 });

/** What the ground gives back of the sky's light. */
const BOUNCE = new Color(0.62, 0.58, 0.5);
const SHADOW_TEXELS = 2048;

/** The sun, the moon and the light of the sky, by the hour. */
export class Sky {
  readonly sun = new DirectionalLight();
  readonly ambient = new HemisphereLight();
  /** From 0 by day to 1 at night. */
  darkness = 0;
  /** How far a shadow falls for each tile of height. */
  readonly shadowSlope = { x: 0, y: 0 };

  constructor() {
    this.sun.shadow.mapSize.set(SHADOW_TEXELS, SHADOW_TEXELS);
    this.sun.shadow.normalBias = 0.05;
    this.sun.shadow.radius = 2.5;
    this.sun.shadow.camera.far = 120;
  }

  /** Shadows are cast within `reach` tiles of `centre`. */
  update(hour: number, centre: { x: number; y: number }, reach: number): void {
    const next = Math.max(
      1,
      moods.findIndex((mood) => mood.hour >= hour),
    );
    const [from, to] = [moods[next - 1], moods[next]] as [Mood, Mood];
    const share = MathUtils.smoothstep(hour, from.hour, to.hour);
    const between = (key: keyof Mood) => MathUtils.lerp(from[key], to[key], share);

    this.darkness = between('darkness');
    this.sun.color.lerpColors(colourOf(from.sun), colourOf(to.sun), share);
    this.sun.intensity = between('sunStrength') * Math.PI;
    this.ambient.color.lerpColors(colourOf(from.sky), colourOf(to.sky), share);
    this.ambient.groundColor.copy(this.ambient.color).multiply(BOUNCE);
    this.ambient.intensity = between('skyStrength') * Math.PI;

    const east = between('east');
    const [x, up, y] = [east * 34, 42 - east * east * 18, 16];
    Object.assign(this.shadowSlope, { x: -x / up, y: -y / up });
    this.sun.target.position.set(Math.round(centre.x), 0, Math.round(centre.y));
    this.sun.position.set(x, up, y).add(this.sun.target.position);
    const { camera } = this.sun.shadow;
    Object.assign(camera, { left: -reach, right: reach, top: reach, bottom: -reach });
    camera.updateProjectionMatrix();
  }
}

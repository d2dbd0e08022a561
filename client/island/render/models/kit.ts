import {
  BoxGeometry,
  BufferGeometry,
  Color,
  CylinderGeometry,
  DodecahedronGeometry,
  Euler,
  Float32BufferAttribute,
  IcosahedronGeometry,
  Matrix4,
  OctahedronGeometry,
  Quaternion,
  TorusGeometry,
  Vector3,
} from 'three';

type Triple = readonly [x: number, y: number, z: number];

export interface Traits {
  turn?: Triple;
  /** How much of its own colour it shows in the dark, from 0. */
  glow?: number;
  /** Takes the colour of the instance, such as a player's. */
  tinted?: boolean;
  /** How far it waves from side to side, in tiles. */
  sway?: number;
  /** How far it steps forward, in tiles. Opposite signs step in turn. */
  stride?: number;
}

export interface Part extends Traits {
  shape: BufferGeometry;
  colour: number;
  placement: Matrix4;
}

/** Parts in tiles. A model stands on the origin with y up, and faces +x. */
export type Model = readonly Part[];

function shaped(geometry: BufferGeometry) {
  const shape = geometry.index ? geometry.toNonIndexed() : geometry;
  return (colour: number, at: Triple, size: Triple | number, traits: Traits = {}): Part => ({
    shape,
    colour,
    ...traits,
    placement: new Matrix4().compose(
      new Vector3(...at),
      new Quaternion().setFromEuler(new Euler(...(traits.turn ?? [0, 0, 0]))),
      typeof size === 'number' ? new Vector3(size, size, size) : new Vector3(...size),
    ),
  });
}

/** An upright prism whose top is `taper` times as wide as its foot. */
export const prism = (sides: number, taper = 1) =>
  shaped(new CylinderGeometry(taper / 2, 0.5, 1, sides, 1, false, Math.PI / sides));

export const box = shaped(new BoxGeometry());
export const ball = shaped(new IcosahedronGeometry(0.55));
export const orb = shaped(new IcosahedronGeometry(0.5, 1));
export const boulder = shaped(new DodecahedronGeometry(0.55));
export const gem = shaped(new OctahedronGeometry(0.5));
export const hoop = shaped(new TorusGeometry(0.5, 0.05, 4, 12).rotateX(Math.PI / 2));
export const arc = shaped(new TorusGeometry(0.5, 0.05, 4, 6, Math.PI));
export const drum = prism(8);
export const rod = prism(5);
export const cone = prism(7, 0);
export const spike = prism(4, 0);

export const QUARTER = Math.PI / 2;

const moved = (parts: Model, by: Matrix4): Part[] =>
  parts.map((part) => ({ ...part, placement: by.clone().multiply(part.placement) }));

export const shifted = (parts: Model, by: Triple, scale = 1): Part[] =>
  moved(parts, new Matrix4().makeScale(scale, scale, scale).setPosition(...by));

export const tilted = (parts: Model, turn: Triple): Part[] =>
  moved(parts, new Matrix4().makeRotationFromEuler(new Euler(...turn)));

/** Copies spread evenly around the upright axis. */
export const around = (count: number, make: (index: number) => Model, start = 0): Part[] =>
  Array.from({ length: count }, (_, index) =>
    tilted(make(index), [0, start + (index / count) * Math.PI * 2, 0]),
  ).flat();

export const bothSides = (make: (side: 1 | -1) => Model): Part[] => [...make(1), ...make(-1)];

/** Merges the parts into one geometry, with their colours and traits on its vertices. */
export function bake(model: Model): BufferGeometry {
  const positions: number[] = [];
  const colours: number[] = [];
  const traits: number[] = [];
  const point = new Vector3();
  for (const { shape, colour, placement, glow = 0, tinted = false, sway = 0, stride = 0 } of model) {
    const { r, g, b } = new Color(colour);
    const corners = shape.getAttribute('position');
    for (let index = 0; index < corners.count; index++) {
      point.fromBufferAttribute(corners, index).applyMatrix4(placement);
      positions.push(point.x, point.y, point.z);
      colours.push(r, g, b);
      traits.push(glow, Number(tinted), sway, stride);
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('color', new Float32BufferAttribute(colours, 3))
    .setAttribute('traits', new Float32BufferAttribute(traits, 4));
  geometry.computeVertexNormals();
  return geometry;
}

import { MathUtils, PerspectiveCamera, Vector3 } from 'three';
import type { Point } from '../../../shared/island/terrain.ts';

const FIELD_DEGREES = 30;
const PITCH = MathUtils.degToRad(50);
/** A square screen shows this many tiles across; any other, about the same area. */
const TILES_ACROSS = 23;
/** How far off the screen a model may stand and still show, or cast a shadow that does. */
const MARGIN_TILES = 3;

/** Looks north and down at a point of the ground. Screen positions are in CSS pixels. */
export class Camera {
  readonly lens = new PerspectiveCamera(FIELD_DEGREES, 1, 5, 250);
  readonly centre: Point = { x: 0, y: 0 };
  width = 1;
  height = 1;
  /** How many tiles from the centre the farthest corner is. */
  reach = 1;
  readonly #seen = { north: 0, south: 0, halfWidth: 0 };
  readonly #point = new Vector3();

  /** A `zoom` above 1 is farther away. */
  aim(centre: Point, zoom: number): void {
    const { lens, width, height } = this;
    Object.assign(this.centre, centre);
    const tilesHigh = (zoom * TILES_ACROSS * height) / Math.sqrt(width * height);
    const distance = tilesHigh / 2 / Math.tan(MathUtils.degToRad(FIELD_DEGREES / 2));
    lens.aspect = width / height;
    lens.position.set(centre.x, distance * Math.sin(PITCH), centre.y + distance * Math.cos(PITCH));
    lens.lookAt(centre.x, 0, centre.y);
    lens.updateProjectionMatrix();
    lens.updateMatrixWorld();
    const corner = this.toGround({ x: width, y: 0 });
    this.#seen.north = corner.y - MARGIN_TILES;
    this.#seen.south = this.toGround({ x: 0, y: height }).y + MARGIN_TILES;
    this.#seen.halfWidth = corner.x - centre.x + MARGIN_TILES;
    this.reach = Math.hypot(corner.x - centre.x, corner.y - centre.y);
  }

  sees(x: number, y: number): boolean {
    const { north, south, halfWidth } = this.#seen;
    return y > north && y < south && Math.abs(x - this.centre.x) < halfWidth;
  }

  toScreen(x: number, y: number, height = 0): Point {
    const point = this.#point.set(x, height, y).project(this.lens);
    // What is behind the lens comes out mirrored.
    const side = point.z > 1 ? -1 : 1;
    return { x: ((1 + point.x * side) / 2) * this.width, y: ((1 - point.y * side) / 2) * this.height };
  }

  /** What is under a screen position, on the level plane `height` above the ground. */
  toGround({ x, y }: Point, height = 0): Point {
    const eye = this.lens.position;
    const ray = this.#point
      .set((x / this.width) * 2 - 1, 1 - (y / this.height) * 2, 0)
      .unproject(this.lens)
      .sub(eye);
    const along = (height - eye.y) / ray.y;
    return { x: eye.x + ray.x * along, y: eye.z + ray.z * along };
  }
}

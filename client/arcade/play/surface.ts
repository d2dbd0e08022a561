import { FIELD } from '../../../shared/arcade/content.ts';
import type { Point } from '../../../shared/arcade/movement.ts';
import { INK } from '../art/looks.ts';
import { type Pen, paintWater } from '../art/paint.ts';

/** Room for the largest thing and its glow. */
const SPRITE_SIZE = 140;
const MOST_PIXELS = 1800;

interface Pose {
  /** Left out for what should stay upright on the screen. */
  angle?: number;
  zoom?: number;
  alpha?: number;
}

/** The canvas, in the field's coordinates. On a tall screen x and y swap, so that the field fills more of it. */
export class Surface {
  readonly pen: Pen;
  isTall = false;
  #scale = 1;
  /** Of the field as the player sees it, beside its own. */
  #shownScale = 1;
  readonly #pictures = new Map<string, HTMLCanvasElement>();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly isPlain: boolean,
  ) {
    // Asking to read it often keeps a canvas off the GPU, which is much faster where that is emulated.
    this.pen = canvas.getContext('2d', { alpha: false, willReadFrequently: isPlain }) as Pen;
  }

  /** `density` is canvas pixels to a pixel of the page. */
  fit(room: { width: number; height: number }, density: number): void {
    this.isTall = room.height > room.width && innerHeight > innerWidth;
    const { x: width, y: height } = this.turned({ x: FIELD.width, y: FIELD.height });
    this.#shownScale = Math.max(0.1, Math.min(room.width / width, room.height / height));
    this.#scale = Math.min(this.#shownScale * density, MOST_PIXELS / FIELD.width);
    this.canvas.width = Math.round(width * this.#scale);
    this.canvas.height = Math.round(height * this.#scale);
    this.canvas.style.width = `${width * this.#shownScale}px`;
    this.#pictures.clear();
  }

  /** From the screen's axes to the field's, or back. */
  turned({ x, y }: Point): Point {
    return this.isTall ? { x: y, y: x } : { x, y };
  }

  begin(level: number, shake: Point): void {
    const { pen } = this;
    pen.setTransform(this.#scale, 0, 0, this.#scale, 0, 0);
    this.#swapAxes();
    const water = this.#picture(`water ${level}`, FIELD.width, FIELD.height, (own) => paintWater(own, level));
    pen.drawImage(water, 0, 0, FIELD.width, FIELD.height);
    pen.translate(shake.x, shake.y);
  }

  /** `paint` runs only the first time that its key is seen. */
  sprite(key: string, paint: (pen: Pen) => void, place: Point, pose: Pose = {}): void {
    const picture = this.#picture(key, SPRITE_SIZE, SPRITE_SIZE, (pen) => {
      pen.translate(SPRITE_SIZE / 2, SPRITE_SIZE / 2);
      paint(pen);
    });
    this.at(place, pose, (pen) =>
      pen.drawImage(picture, -SPRITE_SIZE / 2, -SPRITE_SIZE / 2, SPRITE_SIZE, SPRITE_SIZE),
    );
  }

  /** Clockwise from the top, for `share` of the way round. */
  ring(place: Point, radius: number, colour: string, { width = 3, share = 1, alpha = 1 } = {}): void {
    this.at(place, { alpha }, (pen) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: 'round' });
      pen.beginPath();
      pen.arc(0, 0, radius, -Math.PI / 2, (share * 2 - 0.5) * Math.PI);
      pen.stroke();
    });
  }

  /** It stays large enough to read on a phone. */
  label(text: string, place: Point, colour: string, { rise = 0, size = 16, alpha = 1 } = {}): void {
    this.at(place, { alpha }, (pen) => {
      pen.font = `600 ${Math.max(size, (size * 0.7) / this.#shownScale)}px Fredoka, sans-serif`;
      Object.assign(pen, { textAlign: 'center', textBaseline: 'middle', lineJoin: 'round', lineWidth: 4 });
      Object.assign(pen, { strokeStyle: INK, fillStyle: colour });
      pen.strokeText(text, 0, -rise);
      pen.fillText(text, 0, -rise);
    });
  }

  at({ x, y }: Point, { angle, zoom = 1, alpha = 1 }: Pose, draw: (pen: Pen) => void): void {
    const { pen } = this;
    pen.save();
    pen.translate(x, y);
    if (angle === undefined) this.#swapAxes();
    else pen.rotate(angle);
    pen.scale(zoom, zoom);
    pen.globalAlpha = alpha;
    draw(pen);
    pen.restore();
  }

  #swapAxes(): void {
    if (this.isTall) this.pen.transform(0, 1, 1, 0, 0, 0);
  }

  #picture(key: string, width: number, height: number, paint: (pen: Pen) => void): HTMLCanvasElement {
    const known = this.#pictures.get(key);
    if (known) return known;
    const picture = document.createElement('canvas');
    picture.width = Math.round(width * this.#scale);
    picture.height = Math.round(height * this.#scale);
    const pen = picture.getContext('2d', { willReadFrequently: this.isPlain }) as Pen;
    pen.scale(picture.width / width, picture.height / height);
    paint(pen);
    this.#pictures.set(key, picture);
    return picture;
  }
}

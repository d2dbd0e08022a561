import { settings } from '../../ui/settings.ts';
import type { Brush } from './brush.ts';
import { spread } from './easing.ts';
import { chip } from './models/buildings.ts';

interface Particle {
  kind: 'chip' | 'spark' | 'ripple' | 'flash';
  x: number;
  y: number;
  height: number;
  dx: number;
  dy: number;
  rise: number;
  size: number;
  colour: number;
  age: number;
  life: number;
}

/** Past this, a battle looks no busier. */
const MOST = 700;
const GRAVITY = 16;

type Place = { x: number; y: number };

export class Particles {
  #live: Particle[] = [];

  /** Bits that fly and fall. */
  chips(at: Place, height: number, colour: number, count: number, speed = 2.2): void {
    this.#burst('chip', at, height, colour, count, speed);
  }

  /** Points of light that drift up. */
  sparks(at: Place, height: number, colour: number, count: number, speed = 1.6): void {
    this.#burst('spark', at, height, colour, count, speed);
  }

  /** A ring that spreads over the ground. */
  ripple({ x, y }: Place, colour: number, size: number, life = 0.5): void {
    this.#add({ kind: 'ripple', x, y, height: 0, dx: 0, dy: 0, rise: 0, size, colour, age: 0, life });
  }

  /** A burst of light, which also lights the ground. */
  flash({ x, y }: Place, height: number, colour: number, size: number, life = 0.25): void {
    if (settings.peek().reducedMotion) return;
    this.#add({ kind: 'flash', x, y, height, dx: 0, dy: 0, rise: 0, size, colour, age: 0, life });
  }

  draw(brush: Brush): void {
    const { elapsed } = brush;
    this.#live = this.#live.filter(({ age, life }) => age + elapsed < life);
    for (const particle of this.#live) {
      particle.age += elapsed;
      particle.x += particle.dx * elapsed;
      particle.y += particle.dy * elapsed;
      if (particle.kind === 'chip') particle.rise -= GRAVITY * elapsed;
      particle.height = Math.max(0.04, particle.height + particle.rise * elapsed);
      const { kind, x, y, height, size, colour, age } = particle;
      const left = 1 - age / particle.life;
      if (kind === 'chip') {
        brush.model(chip, {
          x,
          y,
          height,
          scale: size * Math.min(1, left * 3),
          tint: colour,
          heading: age * 9 + x,
          lean: age * 7,
        });
      } else if (kind === 'ripple') {
        brush.rings.add(x, y, size * (1.01 - left * left), colour, {
          alpha: left * left * 0.7,
          line: 0.05 + left * 0.12,
          fill: 0.25,
        });
      } else {
        brush.glows.add(x, y, height, size * (0.6 + left * 0.6), colour, Math.min(1, left * 2));
        if (kind === 'flash') brush.lamps.light(x, y, size * 2.6, colour, left * 0.8);
      }
    }
  }

  #burst(
    kind: 'chip' | 'spark',
    { x, y }: Place,
    height: number,
    colour: number,
    count: number,
    speed: number,
  ) {
    const shown = settings.peek().reducedMotion ? Math.ceil(count / 4) : count;
    for (let index = 0; index < shown; index++) {
      const [dx, dy, chance] = [spread(speed), spread(speed), Math.random()];
      const rise = kind === 'chip' ? 2.5 + chance * 3 : 0.6 + chance * 1.6;
      this.#add({
        kind,
        x,
        y,
        height,
        dx,
        dy,
        rise,
        size: 0.14 + Math.random() * 0.14,
        colour,
        age: 0,
        life: 0.45 + chance * 0.35,
      });
    }
  }

  #add(particle: Particle): void {
    if (this.#live.length < MOST) this.#live.push(particle);
  }
}

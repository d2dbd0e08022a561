import { obstacleTypes } from '../../../../shared/island/content.ts';
import { inland, type Point } from '../../../../shared/island/terrain.ts';
import type { IslandView, ObstacleView } from '../../../../shared/island/view.ts';
import { gatherSounds, sounds } from '../../sounds.ts';
import type { Brush } from '../brush.ts';
import { fading, LONG_AGO, popIn, scatter, wobble } from '../easing.ts';
import type { Effects } from '../effects.ts';
import { type ObstacleLook, obstacleLooks } from '../looks.ts';
import type { Model } from '../models/kit.ts';
import { oak, palm } from '../models/nature.ts';
import { Figures, type Layer, placeOf } from './layer.ts';

interface Figure extends Point {
  look: ObstacleLook;
  model: Model;
  swings: number;
  bornAt: number;
  struckAt: number;
}

/** New land takes this long to rise, and what grows on it waits. */
const RISING_SECONDS = 2.5;

function modelOf({ kind, tile }: ObstacleView, size: number): Model {
  const { x, y } = placeOf(tile);
  if (kind !== 'tree') return obstacleLooks[kind].model;
  if (inland(size, x, y) < 2.4) return palm;
  return scatter(tile) < 0.4 ? oak : obstacleLooks.tree.model;
}

export class Obstacles implements Layer {
  readonly #figures = new Figures<ObstacleView, Figure>();
  #size = 0;

  constructor(private readonly effects: Effects) {}

  sync(view: IslandView, fresh: boolean): void {
    const { effects } = this;
    const wait = view.size > this.#size ? RISING_SECONDS : 0;
    this.#size = view.size;
    this.#figures.sync(view.obstacles, fresh, {
      appear: (obstacle) => ({
        ...placeOf(obstacle.tile),
        look: obstacleLooks[obstacle.kind],
        model: modelOf(obstacle, view.size),
        swings: obstacle.swings,
        bornAt: fresh ? LONG_AGO : effects.seconds + wait + Math.random() * 1.2,
        struckAt: LONG_AGO,
      }),
      update: (figure, obstacle) => {
        if (obstacle.swings < figure.swings) this.#strike(figure, obstacle, 5);
        figure.swings = obstacle.swings;
      },
      vanish: (figure, obstacle) => {
        this.#strike(figure, obstacle, 16);
        effects.particles.ripple(figure, 0xffffff, 1);
        effects.sound(sounds.crumble, figure, 1.5);
      },
    });
  }

  draw(brush: Brush): void {
    for (const [{ kind, tile }, figure] of this.#figures) {
      const { x, y, look } = figure;
      if (!brush.camera.sees(x, y) || brush.seconds < figure.bornAt) continue;
      const struck = brush.seconds - figure.struckAt;
      const left = Math.min(1, figure.swings / obstacleTypes[kind].swings);
      const depth = brush.depthAt(x, y);
      const pose = {
        x,
        y,
        height: depth > 0 ? -0.14 : 0,
        heading: look.heading ?? scatter(tile + 1) * 6.28,
        scale:
          popIn(brush.seconds - figure.bornAt) * (0.95 + scatter(tile + 2) * 0.25) * (0.75 + left * 0.25),
        stretch: 1 - wobble(struck) * 0.16,
        lean: wobble(struck) * 0.1,
        flash: fading(struck, 0.12) * 0.25,
        phase: brush.idleSeconds * 1.6 + x * 0.5 + y,
      };
      brush.model(figure.model, pose, look.height > 1.2 && brush.isInTheWay(tile));
      if (depth > 0)
        brush.rings.add(x, y, 0.66 + Math.sin(pose.phase) * 0.06, 0xffffff, {
          alpha: 0.7 - brush.sky.darkness * 0.5,
          line: 0.1,
        });
      else brush.shadow(x, y, look.height > 1.8 ? 0.75 : 0.55, look.height);
      if (look.light) brush.lamps.light(x, y, 2, look.light, 0.1 + brush.sky.darkness * 0.4);
      if (kind === 'geyser') drawSteam(brush, figure);
      if (struck < 2) brush.bars.add(x, y + 0.6, 0, 0.8, left, 0xfff1c9);
    }
  }

  #strike(figure: Figure, { kind }: ObstacleView, chips: number): void {
    figure.struckAt = this.effects.seconds;
    this.effects.particles.chips(figure, figure.look.height * 0.5, figure.look.chips, chips);
    this.effects.sound(gatherSounds[obstacleTypes[kind].resource], figure);
  }
}

function drawSteam(brush: Brush, { x, y }: Point): void {
  for (let puff = 0; puff < 5; puff++) {
    const age = (brush.idleSeconds * 0.6 + puff / 5 + x) % 1;
    brush.glows.add(
      x + Math.sin(puff * 3) * age * 0.25,
      y,
      0.4 + age * 1.3,
      0.25 + age * 0.45,
      0xff9070,
      (1 - age) * 0.45,
    );
  }
}

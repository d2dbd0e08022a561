import { levelOf, structureTypes } from '../../../../shared/island/content.ts';
import { structureAt, towerTargets } from '../../../../shared/island/read-view.ts';
import { MAP_SIZE, type Point } from '../../../../shared/island/terrain.ts';
import type { IslandView, StructureView } from '../../../../shared/island/view.ts';
import { sounds } from '../../sounds.ts';
import type { Brush } from '../brush.ts';
import { fading, LONG_AGO, popIn, scatter, turnToward, wobble } from '../easing.ts';
import type { Effects } from '../effects.ts';
import { type StructureLook, structureLook } from '../looks.ts';
import type { Pose } from '../model-batch.ts';
import { QUARTER } from '../models/kit.ts';
import { paint } from '../models/paint.ts';
import type { Enemies } from './enemies.ts';
import { Figures, healthColour, type Layer, placeOf } from './layer.ts';

interface Figure extends Point {
  level: number;
  health: number;
  firedTick: number;
  heading: number;
  aim: number;
  builtAt: number;
  struckAt: number;
  firedAt: number;
}

/** By quarter turns from east. */
const NEIGHBOURS = [1, MAP_SIZE, -1, -MAP_SIZE];

/** Of a wall only the arms turn, and of a tower only the head. */
export const headingOf = ({ arm, shot }: StructureLook, rotation: number): number =>
  arm || shot ? 0 : rotation * QUARTER;

/** A wall reaches out to what stands beside it. Its rotation shows only when it stands alone. */
export function drawWallArms(
  brush: Brush,
  view: IslandView,
  wall: Pick<StructureView, 'kind' | 'tile' | 'level' | 'rotation'>,
  pose: Pose,
  faded = false,
): void {
  const { arm } = structureLook(wall.kind, wall.level);
  const joined = [0, 1, 2, 3].filter((side) => {
    const neighbour = structureAt(view, wall.tile + (NEIGHBOURS[side] as number));
    return neighbour && structureTypes[neighbour.kind].role !== 'trap';
  });
  const [first = wall.rotation] = joined;
  for (const side of joined.length > 1 ? joined : [first, first + 2]) {
    if (arm) brush.model(arm, { ...pose, heading: side * QUARTER }, faded);
  }
}

export class Structures implements Layer {
  readonly #figures = new Figures<StructureView, Figure>();

  constructor(
    private readonly effects: Effects,
    private readonly enemies: Enemies,
  ) {}

  sync(view: IslandView, fresh: boolean): void {
    const { effects } = this;
    this.#figures.sync(view.structures, fresh, {
      appear: ({ kind, tile, level, health, firedTick }) => {
        const inFlight = view.tick < firedTick + (structureTypes[kind].flightTicks ?? 0);
        const heading = scatter(tile) * 6.28;
        const times = { builtAt: LONG_AGO, struckAt: LONG_AGO, firedAt: LONG_AGO };
        const figure = {
          ...placeOf(tile),
          level,
          health,
          firedTick: inFlight ? 0 : firedTick,
          heading,
          aim: heading,
          ...times,
        };
        if (!fresh) this.#raise(figure, 0xf0e0c0, sounds.build);
        return figure;
      },
      update: (figure, structure) => {
        const { level, health, firedTick } = structure;
        if (level > figure.level) this.#raise(figure, paint.gold, sounds.upgrade);
        else if (health > figure.health) this.#raise(figure, 0x7dffa0, sounds.build);
        else if (health < figure.health) this.#strike(figure);
        if (firedTick !== figure.firedTick && firedTick > 0) this.#fire(view, figure, structure);
        Object.assign(figure, { level, health, firedTick });
      },
      vanish: (figure) => {
        effects.particles.chips(figure, 0.6, paint.stone, 12, 2.8);
        effects.particles.chips(figure, 0.6, paint.wood, 6, 2.8);
        effects.particles.ripple(figure, 0xf0e0c0, 1.3);
        effects.sound(sounds.crumble, figure);
      },
    });
  }

  draw(brush: Brush, view: IslandView): void {
    for (const [structure, figure] of this.#figures) {
      const { x, y } = figure;
      if (!brush.camera.sees(x, y)) continue;
      const look = structureLook(structure.kind, structure.level);
      const [built, struck] = [brush.seconds - figure.builtAt, brush.seconds - figure.struckAt];
      const pose = {
        x,
        y,
        heading: headingOf(look, structure.rotation),
        scale: 0.3 + popIn(built) * 0.7,
        stretch: 1 + wobble(built - 0.15) * 0.15 - wobble(struck) * 0.1,
        flash: fading(struck, 0.15) * 0.25,
        phase: brush.idleSeconds * 4 + x,
      };
      brush.model(look.body, pose);
      if (look.arm) drawWallArms(brush, view, structure, pose);
      if (look.head && look.headHeight) {
        figure.heading =
          look.shot === 'lightning'
            ? brush.idleSeconds
            : turnToward(figure.heading, figure.aim, 22, brush.elapsed);
        const recoil = fading(brush.seconds - figure.firedAt, 0.3);
        const height = look.headHeight * pose.scale * pose.stretch;
        brush.model(look.head, {
          ...pose,
          height,
          heading: figure.heading,
          lean: -recoil * 0.3,
          flash: recoil * 0.15,
        });
      } else if (look.head) {
        const sprung = fading(brush.seconds - figure.firedAt, 0.4);
        if (structure.firedTick === 0 || sprung > 0)
          brush.model(look.head, { ...pose, stretch: 1 + sprung * 1.4 });
      }
      brush.shadow(x, y, 0.65, look.height);
      if (look.light) {
        const flicker = 1 + Math.sin(brush.idleSeconds * 9 + x * 7) * 0.05;
        brush.lamps.light(x, y + 0.3, 4.2 * flicker, look.light, brush.sky.darkness * 0.55);
        if (look.shot === 'lightning')
          brush.glows.add(x, y, look.height, 1.1, look.light, 0.3 + brush.sky.darkness * 0.4);
      }
      const share = structure.health / levelOf(structure).health;
      if (share < 1) brush.bars.add(x, y, look.height + 0.3, 0.85, share, healthColour(share));
    }
  }

  #raise(figure: Figure, colour: number, sound: typeof sounds.build): void {
    const { effects } = this;
    figure.builtAt = effects.seconds;
    effects.particles.ripple(figure, colour, 1.3);
    effects.particles.chips(figure, 0.2, colour, 7);
    effects.sound(sound, figure);
  }

  #strike(figure: Figure): void {
    figure.struckAt = this.effects.seconds;
    this.effects.particles.chips(figure, 0.6, paint.stone, 2);
    this.effects.sound(sounds.knock, figure);
  }

  #fire(view: IslandView, figure: Figure, structure: StructureView): void {
    const { effects } = this;
    const { flightTicks: ticks = 0, range = 0 } = structureTypes[structure.kind];
    const { shot: kind, height } = structureLook(structure.kind, structure.level);
    figure.firedAt = effects.seconds;
    if (!kind) {
      const blast = range > 1;
      effects.particles.ripple(figure, paint.flame, range + 0.5);
      effects.particles.sparks(figure, 0.3, paint.flame, blast ? 24 : 5, range * 2);
      effects.particles.flash(figure, 0.5, 0xff8a30, range * 1.4, 0.45);
      effects.sound(blast ? sounds.blast : sounds.stone, figure);
      if (blast && effects.sees(figure)) effects.shake(0.15);
      return;
    }
    // Finding the targets looks at every enemy, so it is done only for towers that can be seen.
    if (!effects.sees(figure)) return;
    for (const target of towerTargets(view, structure).reverse()) {
      const to = this.enemies.placeOf(target);
      figure.aim = Math.atan2(to.y - figure.y, to.x - figure.x);
      effects.shots.fire(effects, {
        kind,
        from: figure,
        height: height - 0.1,
        to,
        startTick: structure.firedTick,
        ticks,
      });
    }
  }
}

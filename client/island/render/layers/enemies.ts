import { enemyTypes, rage } from '../../../../shared/island/content.ts';
import { drawnPosition, LEAD_TICKS } from '../../../../shared/island/legs.ts';
import { type Point, TILE_COUNT, tileAt } from '../../../../shared/island/terrain.ts';
import type { EnemyView, IslandView } from '../../../../shared/island/view.ts';
import { clamp } from '../../../../shared/math/clamp.ts';
import { sounds } from '../../sounds.ts';
import type { Brush } from '../brush.ts';
import { approach, fading, LONG_AGO, popIn, turnToward, wobble } from '../easing.ts';
import type { Effects } from '../effects.ts';
import { type EnemyLook, enemyLooks } from '../looks.ts';
import { crest } from '../models/creatures.ts';
import { Figures, type Layer, placeOf } from './layer.ts';

interface Figure extends Point {
  look: EnemyLook;
  tint: number;
  health: number;
  attackTick: number;
  heading: number;
  bornAt: number;
  struckAt: number;
}

/** Any more would be drawn inside the others. */
const MOST_ON_A_TILE = 4;
const MOST_CRESTS = 3;
const BAR_SECONDS = 2.5;
const RAGE_COLOUR = 0xff2848;

export class Enemies implements Layer {
  readonly #figures = new Figures<EnemyView, Figure>();
  readonly #crowds = new Uint8Array(TILE_COUNT);
  readonly #goal: Point = { x: 0, y: 0 };

  constructor(private readonly effects: Effects) {}

  /** Where it is drawn. The point moves with it. */
  placeOf(enemy: EnemyView): Point {
    return this.#figures.get(enemy) ?? placeOf(enemy.to);
  }

  sync(view: IslandView, fresh: boolean): void {
    const { effects } = this;
    this.#figures.sync(view.enemies, fresh, {
      appear: (enemy) => {
        const look = enemyLooks[enemy.kind];
        const figure = {
          ...drawnPosition(enemy, view.tick, { x: 0, y: 0 }),
          look,
          tint: look.tints[(enemy.tier - 1) % look.tints.length] as number,
          health: enemy.health,
          attackTick: view.tick < enemy.startTick + enemyTypes[enemy.kind].flightTicks ? -1 : enemy.startTick,
          heading: 0,
          bornAt: fresh ? LONG_AGO : effects.seconds,
          struckAt: LONG_AGO,
        };
        if (!fresh && effects.sees(figure)) {
          effects.particles.ripple(figure, 0x4fb4e0, look.radius * 2.4, 0.9);
          effects.sound(sounds.splash, figure);
        }
        return figure;
      },
      update: (figure, enemy) => {
        if (enemy.health < figure.health) this.#strike(figure, figure.health - enemy.health);
        figure.health = enemy.health;
        if (enemy.aim === 0 || enemy.startTick === figure.attackTick) return;
        figure.attackTick = enemy.startTick;
        const { flightTicks: ticks, splash } = enemyTypes[enemy.kind];
        const to = placeOf(enemy.aim);
        effects.shots.fire(effects, {
          kind: figure.look.shot,
          from: figure,
          height: 0.5,
          to,
          startTick: enemy.startTick,
          ticks,
          splash,
        });
      },
      vanish: (figure) => this.#kill(figure),
    });
  }

  draw(brush: Brush): void {
    this.#crowds.fill(0);
    for (const [enemy, figure] of this.#figures) {
      // A new leg is heard of a little late, and this hides the step.
      const goal = drawnPosition(enemy, brush.tick, this.#goal);
      figure.x = approach(figure.x, goal.x, 20, brush.elapsed);
      figure.y = approach(figure.y, goal.y, 20, brush.elapsed);
      if (!brush.camera.sees(figure.x, figure.y)) continue;
      const tile = tileAt(figure.x, figure.y);
      const crowd = this.#crowds[tile] ?? 0;
      if (crowd >= MOST_ON_A_TILE && enemy.kind !== 'boss') continue;
      this.#crowds[tile] = crowd + 1;
      drawEnemy(brush, enemy, figure);
    }
  }

  #strike(figure: Figure, damage: number): void {
    const { effects } = this;
    if (!effects.sees(figure)) return;
    figure.struckAt = effects.seconds;
    effects.labels.float(figure, damage, {
      x: figure.x,
      y: figure.y,
      height: figure.look.height + 0.4,
      kind: 'damage',
      format: String,
    });
    effects.particles.sparks(figure, 0.4, 0xffe0a0, 2, 2.4);
    effects.sound(sounds.hit, figure);
  }

  #kill(figure: Figure): void {
    const { effects } = this;
    if (!effects.sees(figure)) return;
    const { radius, height } = figure.look;
    effects.particles.chips(figure, height / 2, figure.tint, Math.round(radius * radius * 26), radius * 4);
    effects.particles.sparks(figure, height, 0xffc533, 3);
    effects.particles.flash(figure, height / 2, figure.tint, radius * 1.8);
    effects.sound(radius > 1 ? sounds.blast : sounds.pop, figure);
    if (radius > 1) effects.shake(0.4);
  }
}

function drawEnemy(brush: Brush, enemy: EnemyView, figure: Figure): void {
  const { x, y, look, tint } = figure;
  const walking = enemy.from !== enemy.to;
  if (walking || enemy.aim !== 0) {
    const [from, to] = [placeOf(enemy.from), placeOf(enemy.aim || enemy.to)];
    figure.heading = turnToward(figure.heading, Math.atan2(to.y - from.y, to.x - from.x), 10, brush.elapsed);
  }
  const attack = (brush.tick + LEAD_TICKS - enemy.startTick) / (enemyTypes[enemy.kind].flightTicks + 3);
  const lunge = enemy.aim === 0 ? 0 : Math.sin(clamp(attack, 0, 1) * Math.PI);
  const struck = brush.seconds - figure.struckAt;
  const depth = brush.depthAt(x, y);
  const phase = brush.tick * (0.4 / look.radius) + enemy.id;
  const scale = popIn(brush.seconds - figure.bornAt) * (1.05 + Math.min(enemy.tier - 1, 6) * 0.05);
  const height =
    Math.abs(Math.sin(phase)) * 0.04 +
    lunge * look.height * 0.25 -
    clamp(depth * 0.15, 0, 0.35) * look.height;
  const pose = {
    x: x + Math.cos(figure.heading) * lunge * 0.3,
    y: y + Math.sin(figure.heading) * lunge * 0.3,
    height,
    heading: look.spins ? phase * 0.2 : figure.heading,
    scale,
    stretch: 1 - wobble(struck) * 0.25 + lunge * 0.12,
    tint,
    // The boss is struck so often that a full flash would hide him.
    flash: fading(struck, 0.14) * (enemy.kind === 'boss' ? 0.08 : 0.4),
    phase,
    vigour: walking ? 1 : 0.4,
  };
  brush.model(look.model, pose);
  const crests = Math.min(enemy.tier - 1, MOST_CRESTS);
  for (let index = 0; index < crests; index++) {
    const back = index * 0.14 + 0.05;
    const [crestX, crestY] = [pose.x - Math.cos(pose.heading) * back, pose.y - Math.sin(pose.heading) * back];
    brush.model(crest, {
      x: crestX,
      y: crestY,
      height: height + 0.32 * scale,
      heading: pose.heading,
      lean: -0.2 - index * 0.3,
    });
  }

  brush.reveal(x, y);
  if (depth > 0)
    brush.rings.add(x, y, look.radius * (1.15 + Math.sin(phase * 0.5) * 0.12), 0xbff6ff, { alpha: 0.25 });
  else brush.shadow(x, y, look.radius, 0);
  brush.lamps.light(x, y, look.radius * 2.4, enemy.enraged ? RAGE_COLOUR : tint, brush.sky.darkness * 0.16);
  if (enemy.enraged) brush.glows.add(x, y, look.height, 0.75, RAGE_COLOUR, 0.5);
  if (enemy.kind === 'boss') brush.rings.add(x, y, rage.range, RAGE_COLOUR, { alpha: 0.4, fill: 0.3 });
  // Only those in the fight, or a crowd would be hidden under its bars.
  if (struck < BAR_SECONDS)
    brush.bars.add(
      x,
      y,
      look.height * scale + 0.35,
      look.radius * 1.4,
      enemy.health / enemy.maxHealth,
      0xff5a4a,
    );
}

import {
  armourKinds,
  type Purse,
  playerRules,
  resourceKinds,
  structureTypes,
  weaponTypes,
} from '../../../../shared/island/content.ts';
import { FACINGS } from '../../../../shared/island/facing.ts';
import { structureAt } from '../../../../shared/island/read-view.ts';
import { type Point, tileAt } from '../../../../shared/island/terrain.ts';
import type { IslandView, PlayerView } from '../../../../shared/island/view.ts';
import type { Play } from '../../play.ts';
import { colourOfPlayer } from '../../player-colour.ts';
import { sounds } from '../../sounds.ts';
import type { Viewer } from '../../viewer.ts';
import type { Brush } from '../brush.ts';
import { approach, fading, LONG_AGO, popIn, turnToward, wobble } from '../easing.ts';
import type { Effects } from '../effects.ts';
import { asLoss } from '../labels.ts';
import { armourLooks, resourceColours, structureLook, weaponLooks } from '../looks.ts';
import type { Pose } from '../model-batch.ts';
import { paint } from '../models/paint.ts';
import { cap, fist, keeper } from '../models/people.ts';
import type { Enemies } from './enemies.ts';
import { Figures, healthColour, type Layer } from './layer.ts';

interface Figure extends Point, Purse {
  id: string;
  health: number;
  swungTick: number;
  heading: number;
  /** From 0 at rest to 1 at a run. */
  pace: number;
  /** How far above the ground, while climbing over a stranger's structure. */
  lift: number;
  bornAt: number;
  struckAt: number;
  swungAt: number;
}

const SWING_SECONDS = 0.32;
const SCALE = 1.08;

const tintOf = (player: PlayerView) => Number.parseInt(colourOfPlayer(player).slice(1), 16);

function heightUnderfoot(view: IslandView, { x, y }: Point): number {
  const structure = structureAt(view, tileAt(x, y));
  if (!structure?.builder || structureTypes[structure.kind].role === 'trap') return 0;
  return structureLook(structure.kind, structure.level).height;
}

/** How far round the body the weapon is: a fast cut, and a slow return. */
function swingAngle(age: number): number {
  const share = age / SWING_SECONDS;
  if (share >= 1) return 0.35;
  return share < 0.3 ? 1 - (share / 0.3) * 2.5 : -1.5 + ((share - 0.3) / 0.7) * 1.85;
}

export class Players implements Layer {
  readonly #figures = new Figures<PlayerView, Figure>();

  constructor(
    private readonly effects: Effects,
    private readonly enemies: Enemies,
    private readonly viewer: Viewer,
    private readonly play?: Play,
  ) {}

  sync(view: IslandView, fresh: boolean): void {
    this.#figures.sync(view.players, fresh, {
      appear: ({ x, y, gold, wood, stone, health, swungTick }, _, id) => {
        const times = {
          bornAt: fresh ? LONG_AGO : this.effects.seconds,
          struckAt: LONG_AGO,
          swungAt: LONG_AGO,
        };
        return {
          id,
          x,
          y,
          gold,
          wood,
          stone,
          health,
          swungTick,
          heading: Math.PI / 2,
          pace: 0,
          lift: 0,
          ...times,
        };
      },
      update: (figure, player) => {
        if (player.swungTick !== figure.swungTick) this.#swing(view, figure, player);
        if (player.health < figure.health) this.#hurt(figure, player);
        if (player.health > 0 && figure.health === 0) this.#revive(figure);
        if (player === this.play?.me) this.#showGains(figure, player);
        const { gold, wood, stone, health, swungTick } = player;
        Object.assign(figure, { gold, wood, stone, health, swungTick });
      },
    });
  }

  draw(brush: Brush, view: IslandView): void {
    for (const [player, figure] of this.#figures) {
      if (!player.present || player.health === 0) continue;
      const own = player === this.play?.me ? this.play : undefined;
      const { x, y } = this.viewer.motion.placeOf(figure.id);
      const [dx, dy] = [x - figure.x, y - figure.y];
      const moving = Math.hypot(dx, dy) > brush.elapsed * 0.5;
      const busy = brush.seconds - figure.swungAt < 0.7;
      const facing = ((own ?? player).facing / FACINGS) * Math.PI * 2;
      const aims = busy || !moving || own?.pointer !== undefined;
      figure.heading = turnToward(figure.heading, aims ? facing : Math.atan2(dy, dx), 18, brush.elapsed);
      figure.pace = approach(figure.pace, Number(moving), 14, brush.elapsed);
      figure.lift = approach(figure.lift, heightUnderfoot(view, { x, y }), 22, brush.elapsed);
      Object.assign(figure, { x, y });

      drawBody(brush, player, figure);
      drawAuras(brush, player, figure);
      const colour = colourOfPlayer(player);
      this.effects.labels.show(figure, {
        x,
        y: y + 0.95,
        text: player.name,
        kind: 'name',
        colour,
        edge: 'also',
      });
    }
  }

  #swing(view: IslandView, figure: Figure, player: PlayerView): void {
    const { effects } = this;
    figure.swungAt = effects.seconds;
    const ticks = player.weapon && weaponTypes[player.weapon].flightTicks;
    const target = view.enemies.get(String(player.target));
    if (ticks && target) {
      const from = { x: figure.x, y: figure.y };
      effects.shots.fire(effects, {
        kind: 'arrow',
        from,
        height: 0.6,
        to: this.enemies.placeOf(target),
        startTick: player.swungTick,
        ticks,
      });
    } else effects.sound(sounds.swing, figure);
  }

  #hurt(figure: Figure, player: PlayerView): void {
    const { effects } = this;
    const died = player.health === 0;
    figure.struckAt = effects.seconds;
    effects.labels.float(figure, figure.health - player.health, {
      x: figure.x,
      y: figure.y,
      height: 1.4,
      kind: 'loss',
      format: asLoss,
    });
    effects.particles.chips(figure, 0.7, tintOf(player), died ? 24 : 3);
    effects.sound(died ? sounds.fall : sounds.hurt, figure);
    if (player === this.play?.me) effects.shake(died ? 0.35 : 0.12);
  }

  #revive(figure: Figure): void {
    figure.bornAt = this.effects.seconds;
    this.effects.sound(sounds.upgrade, figure);
  }

  #showGains(figure: Figure, player: PlayerView): void {
    const gained = resourceKinds.filter((resource) => player[resource] > figure[resource]);
    gained.forEach((resource, row) => {
      this.effects.labels.float(resource, player[resource] - figure[resource], {
        x: figure.x,
        y: figure.y,
        height: 2.3 + row * 0.9,
        kind: 'gain',
        colour: `#${resourceColours[resource].toString(16)}`,
        format: (sum) => `+${sum} ${resource}`,
      });
    });
    if (gained.includes('gold')) this.effects.sound(sounds.gold, figure);
  }
}

function drawBody(brush: Brush, player: PlayerView, figure: Figure): void {
  const { x, y, heading, pace } = figure;
  const [swung, struck] = [brush.seconds - figure.swungAt, brush.seconds - figure.struckAt];
  const phase = brush.seconds * 15;
  const pose: Pose = {
    x,
    y,
    height: figure.lift + Math.abs(Math.sin(phase)) * 0.09 * pace,
    heading: heading + (swingAngle(swung) - 0.35) * 0.25,
    scale: SCALE * popIn(brush.seconds - figure.bornAt),
    stretch: 1 + Math.sin(brush.idleSeconds * 3) * 0.02 - wobble(struck) * 0.2,
    lean: pace * 0.1,
    tint: tintOf(player),
    flash: fading(struck, 0.18) * 0.35,
    phase,
    vigour: pace,
  };
  brush.model(keeper, pose);
  if (!player.owned.has('helmet')) brush.model(cap, pose);
  for (const kind of armourKinds) if (player.owned.has(kind)) brush.model(armourLooks[kind], pose);
  const shoots = player.weapon === 'bow';
  const raised = shoots ? 0 : Math.min(1, swung / SWING_SECONDS) ** 3 * 0.6;
  brush.model(player.weapon ? weaponLooks[player.weapon] : fist, {
    ...pose,
    heading: heading + (shoots ? 0 : swingAngle(swung)),
    lean: -raised,
  });
  if (shoots || swung > SWING_SECONDS) return;
  for (let step = 0; step < 12; step++) {
    const angle = heading + 0.9 - step * 0.17;
    brush.glows.add(
      x + Math.cos(angle) * 1.1,
      y + Math.sin(angle) * 1.1,
      0.55,
      0.1 + step * 0.018,
      paint.white,
      fading(swung, SWING_SECONDS) * 0.6,
    );
  }
}

function drawAuras(brush: Brush, player: PlayerView, { x, y, pace, heading }: Figure): void {
  brush.reveal(x, y);
  brush.shadow(x, y, 0.42, 1);
  brush.rings.add(x, y, 0.52, tintOf(player), { alpha: 0.85, line: 0.06 });
  brush.lamps.light(x, y, 4.5, 0xffc888, brush.sky.darkness * 0.4);
  if (player.invincibleUntil > brush.tick) brush.glows.add(x, y, 0.8, 1.5, paint.gold, 0.8);
  for (let mote = 0; mote < 4; mote++) {
    const age = (brush.idleSeconds + mote / 4) % 1;
    if (player.restingUntil > brush.tick)
      brush.glows.add(x + Math.sin(mote * 2) * 0.45, y, 0.4 + age * 1.4, 0.2, 0x60ff90, 1 - age);
    if (player.hasteSteps > 0)
      brush.glows.add(
        x - Math.cos(heading) * age,
        y - Math.sin(heading) * age,
        0.2,
        0.35,
        0x7dffd9,
        (1 - age) * pace,
      );
  }
  const share = player.health / playerRules.health;
  if (share < 1) brush.bars.add(x, y, 2, 1, share, healthColour(share));
}

import { LEAD_TICKS } from '../../../shared/island/legs.ts';
import type { Point } from '../../../shared/island/terrain.ts';
import type { Sound } from '../../ui/sound.ts';
import { sounds } from '../sounds.ts';
import type { Brush } from './brush.ts';
import { scatter } from './easing.ts';
import type { Effects } from './effects.ts';
import type { ShotKind } from './looks.ts';
import { cannonball } from './models/buildings.ts';
import { starfish } from './models/creatures.ts';
import { arrow } from './models/people.ts';

export interface Shot {
  kind: ShotKind;
  from: Point;
  height: number;
  /** May move while the shot is in the air. */
  to: Point;
  startTick: number;
  ticks: number;
  /** In tiles: how far round its aim it hurts. */
  splash?: number;
}

interface ShotLook {
  sound?: Sound;
  /** `share` runs from 0 to 1 over the flight. */
  fly?(brush: Brush, shot: Shot, share: number): void;
  land?(effects: Effects, shot: Shot): void;
}

const MOST = 400;
const TARGET_HEIGHT = 0.35;
const DANGER = 0xff4060;

function along({ from, to, height }: Shot, share: number, arc: number) {
  return {
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
    height: height + (TARGET_HEIGHT - height) * share + arc * 4 * share * (1 - share),
  };
}

function trail(brush: Brush, shot: Shot, share: number, arc: number, colour: number, radius: number): void {
  for (let step = 0; step < 7 && share > step * 0.03; step++) {
    const { x, y, height } = along(shot, share - step * 0.03, arc);
    brush.glows.add(x, y, height, radius * (1 - step * 0.1), colour, 0.7 - step * 0.09);
  }
}

function bolt(brush: Brush, shot: Shot, share: number, colour: number): void {
  const length = Math.hypot(shot.to.x - shot.from.x, shot.to.y - shot.from.y);
  if (length === 0) return;
  const [dx, dy] = [(shot.to.x - shot.from.x) / length, (shot.to.y - shot.from.y) / length];
  const bends = Math.ceil(length * 1.4);
  const seed = shot.startTick + shot.to.x * 3;
  const kink = (bend: number) => (bend % bends === 0 ? 0 : scatter(Math.floor(seed) + bend) - 0.5);
  for (let step = 0; step <= bends * 10; step++) {
    const bend = Math.floor(step / 10);
    const offset = kink(bend) + ((kink(bend + 1) - kink(bend)) * (step % 10)) / 10;
    const { x, y, height } = along(shot, step / (bends * 10), 0.2);
    brush.glows.add(x - dy * offset, y + dx * offset, height, 0.16, colour, 1 - share * 0.6);
  }
  brush.lamps.light(shot.to.x, shot.to.y, 2, colour, 0.5);
}

/** Marks where it will land, and fills as it comes, so that it can be dodged. */
function warn(brush: Brush, { to, splash = 1 }: Shot, share: number): void {
  brush.rings.add(to.x, to.y, splash, DANGER, { alpha: 0.55, line: 0.05, fill: share * 0.6 });
}

const shotLooks: Record<ShotKind, ShotLook> = {
  arrow: {
    sound: sounds.arrow,
    fly(brush, shot, share) {
      const heading = Math.atan2(shot.to.y - shot.from.y, shot.to.x - shot.from.x);
      brush.model(arrow, { ...along(shot, share, 0.35), heading, lean: share * 0.7 - 0.1 });
      trail(brush, shot, share, 0.35, 0xffd890, 0.2);
    },
  },
  cannonball: {
    sound: sounds.cannon,
    fly(brush, shot, share) {
      brush.model(cannonball, along(shot, share, 1.3));
      trail(brush, shot, share, 1.3, 0xff7a20, 0.36);
    },
    land({ particles }, { to }) {
      particles.flash(to, 0.4, 0xff8a30, 1.1);
      particles.sparks(to, 0.3, 0xffb040, 4, 2.6);
    },
  },
  lightning: { sound: sounds.zap, fly: (brush, shot, share) => bolt(brush, shot, share, 0xb070ff) },
  spark: { sound: sounds.zap, fly: (brush, shot, share) => bolt(brush, shot, share, 0xd8ff40) },
  star: {
    sound: sounds.lob,
    fly(brush, shot, share) {
      brush.model(starfish, { ...along(shot, share, 2), scale: 0.4, heading: share * 16, tint: 0xff8ad0 });
      trail(brush, shot, share, 2, 0xff50a0, 0.3);
      warn(brush, shot, share);
    },
    land: ({ particles }, { to, splash = 1 }) => particles.ripple(to, 0xff8ad0, splash),
  },
  claw: {},
  slam: {
    fly: warn,
    land(effects, { to, splash = 1 }) {
      effects.particles.ripple(to, 0xe0a0ff, splash * 1.6);
      effects.particles.chips(to, 0.1, 0xb9a672, 12, 4);
      effects.sound(sounds.blast, to);
      effects.shake(0.2);
    },
  },
};

/** The server sends no shots, only when they began. These are drawn by the tick, so a pause holds them in the air. */
export class Shots {
  #flying: Shot[] = [];

  fire(effects: Effects, shot: Shot): void {
    const { sound, fly } = shotLooks[shot.kind];
    if (sound) effects.sound(sound, shot.from);
    if (fly && this.#flying.length < MOST && (effects.sees(shot.from) || effects.sees(shot.to)))
      this.#flying.push(shot);
  }

  clear(): void {
    this.#flying = [];
  }

  draw(brush: Brush, effects: Effects): void {
    this.#flying = this.#flying.filter((shot) => {
      const share = Math.max(0, (brush.tick + LEAD_TICKS - shot.startTick) / shot.ticks);
      if (share < 1) shotLooks[shot.kind].fly?.(brush, shot, share);
      else if (share < 3) shotLooks[shot.kind].land?.(effects, shot);
      return share < 1;
    });
  }
}

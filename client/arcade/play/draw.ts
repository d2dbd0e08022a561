import {
  type EffectKind,
  FIELD,
  FULL_HEALTH,
  obstacleSizes,
  POWER_UP_SIZE,
  WARNING_SECONDS,
} from '../../../shared/arcade/content.ts';
import { hasEffect, isFlying } from '../../../shared/arcade/movement.ts';
import type { EnemyView, ObstacleView, PlayerView, PowerUpView } from '../../../shared/arcade/view.ts';
import { clamp } from '../../../shared/math/clamp.ts';
import { secondsToTicks } from '../../../shared/protocol/time.ts';
import { colourOf, enemyLooks, HURT, LOW_HEALTH, powerUpLooks } from '../art/looks.ts';
import { type Pen, paintEnemy, paintObstacle, paintPowerUp, paintShip } from '../art/paint.ts';
import { endTickOf } from '../session.ts';
import { type Figure, middleOf } from './figure.ts';
import type { Surface } from './surface.ts';

const WARNING_TICKS = secondsToTicks(WARNING_SECONDS);
const MOTES = 46;

export interface Frame {
  surface: Surface;
  tick: number;
  /** Drives what spins, bobs and pulses. With reduced motion it stays at 0. */
  seconds: number;
}

/** 1 while an effect lasts, and falling to 0 through its last second and a half, as a warning. */
const strengthOf = (holder: PlayerView | EnemyView, kind: EffectKind, tick: number): number =>
  clamp((endTickOf(holder, kind) - tick) / WARNING_TICKS, 0, 1);

export function drawMotes({ surface: { pen }, seconds }: Frame): void {
  pen.fillStyle = '#bfeaff30';
  pen.beginPath();
  for (let mote = 1; mote <= MOTES; mote++) {
    const depth = 1 + (mote % 3);
    const x = (mote * mote * 137 + seconds * depth * 5) % FIELD.width;
    const y = ((mote * 311) % FIELD.height) + Math.sin(seconds * 0.4 + mote) * 14;
    pen.moveTo(x, y);
    pen.arc(x, y, depth * 0.8, 0, Math.PI * 2);
  }
  pen.fill();
}

export function drawObstacle(
  { surface, tick }: Frame,
  { kind, x, y, appearTick }: ObstacleView,
  level: number,
) {
  if (appearTick - tick > WARNING_TICKS) return;
  const { width, height } = obstacleSizes[kind];
  const place = { x: x + width / 2, y: y + height / 2 };
  const pose = { angle: 0, alpha: appearTick > 0 ? 0.3 : 1 };
  surface.sprite(`${kind} ${level}`, (pen) => paintObstacle(pen, kind, level), place, pose);
}

export function drawPowerUp({ surface, seconds }: Frame, powerUp: PowerUpView): void {
  if (powerUp.appearTick > 0) return;
  const { kind, x } = powerUp;
  const place = middleOf(powerUp, POWER_UP_SIZE);
  const ripple = (seconds * 0.7 + x / 97) % 1;
  surface.ring(place, 18 + ripple * 18, powerUpLooks[kind].colour, { width: 2, alpha: (1 - ripple) * 0.6 });
  surface.sprite(kind, (pen) => paintPowerUp(pen, kind), place, {
    zoom: 1.05 + Math.sin(seconds * 4 + x) * 0.07,
  });
}

export function drawEnemy({ surface, tick, seconds }: Frame, enemy: EnemyView, figure: Figure): void {
  const { kind } = enemy;
  const { colour } = enemyLooks[kind];
  const paint = (pen: Pen) => paintEnemy(pen, kind);
  const coming = (enemy.appearTick - tick) / WARNING_TICKS;
  if (coming > 1) return;
  const frost = strengthOf(enemy, 'Freeze', tick);
  const spin = frost > 0 || coming > 0 ? 0 : seconds * 3;
  const angle = kind === 'BOUNCER' ? spin : undefined;
  if (coming > 0) {
    surface.ring(figure, 34, colour, { share: 1 - coming, alpha: 0.9 });
    surface.sprite(kind, paint, figure, { angle, zoom: 1 - coming * 0.5, alpha: 0.35 });
    return;
  }
  figure.drawTrail(surface.pen, colour, kind === 'GHOST' ? 30 : 20);
  surface.sprite(kind, paint, figure, {
    angle,
    zoom: kind === 'BOUNCER' ? 1 : 1 + Math.sin(spin * 2) * 0.05,
  });
  if (frost > 0)
    surface.sprite(`frozen ${kind}`, (pen) => paintEnemy(pen, kind, true), figure, { angle, alpha: frost });
}

function drawFlame({ surface, seconds }: Frame, figure: Figure, isFast: boolean): void {
  const length = (isFast ? 40 : 24) + Math.sin(seconds * 45) * 4;
  surface.at(figure, { angle: figure.angle }, (pen) => {
    pen.fillStyle = isFast ? powerUpLooks.Faster.colour : '#d8f8ff';
    pen.fill(new Path2D(`M-6,16Q-6,${16 + length / 2} 0,${16 + length}Q6,${16 + length / 2} 6,16Z`));
  });
}

export function drawShip(frame: Frame, ship: PlayerView, figure: Figure, label: string): void {
  const { surface, tick, seconds } = frame;
  const { skin, present, health } = ship;
  const colour = colourOf(ship.colour);
  const flies = isFlying(ship);
  if (flies) figure.drawTrail(surface.pen, colour, 26);
  if (flies && figure.isMoving) drawFlame(frame, figure, hasEffect(ship, 'Faster'));
  const pose = { angle: figure.angle, alpha: flies ? 1 : present ? 0.45 : 0.15 };
  surface.sprite(`${skin} ${colour}`, (pen) => paintShip(pen, skin, colour), figure, pose);
  if (label) surface.label(label, figure, colour, { rise: -52, alpha: present ? 1 : 0.35 });
  if (!present) return;
  if (health === 0) {
    surface.ring(figure, 38 + Math.sin(seconds * 6) * 4, colour);
    surface.label('SOS', figure, '#ffffff', { size: 20 });
  } else if (health < FULL_HEALTH) {
    surface.ring(figure, 35, health > LOW_HEALTH ? '#6dffa8' : HURT, {
      share: health / FULL_HEALTH,
      alpha: 0.8,
    });
  }
  const shield = strengthOf(ship, 'TemporaryInvincible', tick);
  if (shield === 0) return;
  const shieldColour = powerUpLooks.TemporaryInvincible.colour;
  surface.ring(figure, 21, shieldColour, { width: 42, alpha: 0.25 * shield });
  surface.ring(figure, 42, shieldColour, { width: 4, share: shield });
}

import type { ArcadeEvent } from '../../../shared/arcade/commands.ts';
import {
  DAMAGE_PER_SECOND,
  FULL_HEALTH,
  GRACE_SECONDS,
  POWER_UP_SCORE,
  POWER_UP_SIZE,
  type PowerUpKind,
  powerUps,
  REVIVED_HEALTH,
  SHIP_SIZE,
} from '../../../shared/arcade/content.ts';
import { distance, hasEffect, isFlying, type Point } from '../../../shared/arcade/movement.ts';
import { type Context, TICKS_PER_SECOND } from '../../define-game/game-api.ts';
import { nearest } from './motion.ts';
import { addEffect, addPoints, hasAppeared, type Player, type World } from './world.ts';

export type ArcadeContext = Context<undefined, ArcadeEvent>;

/** Nothing is drawn out to the corners of its box, so touching is by distance. */
const touches = (a: Point, b: Point) => distance(a, b) < SHIP_SIZE;
const placeOf = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });

function usePowerUp(world: World, ship: Player, kind: PowerUpKind, context: ArcadeContext): void {
  const enemies = world.enemies.filter(hasAppeared);
  switch (kind) {
    case 'Faster':
    case 'TemporaryInvincible':
      addEffect(ship, kind);
      break;
    case 'Freeze':
      for (const enemy of enemies) addEffect(enemy, kind);
      break;
    case 'DestroyShip': {
      const target = nearest(ship, enemies);
      world.enemies = world.enemies.filter((enemy) => enemy !== target);
      if (target) context.emit({ type: 'destroyed', player: ship.id, kind: target.kind, ...placeOf(target) });
      break;
    }
    default:
      ship.health = Math.min(FULL_HEALTH, ship.health + powerUps[kind].health);
  }
}

export function collectPowerUps(world: World, context: ArcadeContext): void {
  const inset = (SHIP_SIZE - POWER_UP_SIZE) / 2;
  for (const powerUp of world.powerUps.filter(hasAppeared)) {
    const place = { x: powerUp.x - inset, y: powerUp.y - inset };
    const ship = nearest(place, world.players.filter(isFlying));
    if (!ship || !touches(ship, place)) continue;
    world.powerUps = world.powerUps.filter((other) => other !== powerUp);
    addPoints(ship, 'score', POWER_UP_SCORE);
    context.emit({ type: 'collected', player: ship.id, kind: powerUp.kind, ...placeOf(place) });
    usePowerUp(world, ship, powerUp.kind, context);
  }
}

export function reviveFriends(world: World, context: ArcadeContext): void {
  const rescuers = world.players.filter(isFlying);
  for (const wreck of world.players) {
    if (!wreck.present || wreck.health > 0 || !rescuers.some((ship) => touches(ship, wreck))) continue;
    wreck.health = REVIVED_HEALTH;
    addEffect(wreck, 'TemporaryInvincible', GRACE_SECONDS);
    context.emit({ type: 'revived', player: wreck.id, ...placeOf(wreck) });
  }
}

export function hurtShips(world: World, context: ArcadeContext): void {
  for (const ship of world.players) {
    if (!isFlying(ship) || hasEffect(ship, 'TemporaryInvincible')) continue;
    const touching = world.enemies.filter((enemy) => hasAppeared(enemy) && touches(ship, enemy));
    ship.health = Math.max(0, ship.health - (touching.length * DAMAGE_PER_SECOND) / TICKS_PER_SECOND);
    if (ship.health > 0) continue;
    ship.effects = [];
    context.emit({ type: 'wrecked', player: ship.id, ...placeOf(ship) });
  }
}

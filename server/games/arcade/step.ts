import {
  COUNTDOWN_SECONDS,
  FULL_HEALTH,
  LEVEL_SECONDS,
  levelPay,
  type Phase,
  SCORE_PER_SECOND,
  SHOP_SECONDS,
} from '../../../shared/arcade/content.ts';
import { levels } from '../../../shared/arcade/levels.ts';
import { isFlying } from '../../../shared/arcade/movement.ts';
import { secondsToTicks, TICKS_PER_SECOND } from '../../define-game/game-api.ts';
import { type ArcadeContext, collectPowerUps, hurtShips, reviveFriends } from './contact.ts';
import { moveEnemies, moveShips } from './motion.ts';
import { placeObstacles, spawn } from './spawning.ts';
import { addPoints, fieldObjects, hasAppeared, startingPlace, type World } from './world.ts';

function enter(world: World, phase: Phase, seconds: number): void {
  world.phase = phase;
  world.ticksLeft = secondsToTicks(seconds);
}

export function startLevel(world: World, context: ArcadeContext): void {
  enter(world, 'countdown', COUNTDOWN_SECONDS);
  placeObstacles(world);
  for (const ship of world.players)
    Object.assign(ship, { health: FULL_HEALTH, score: 0, coinsWon: 0, ready: false });
  context.checkpoint(`Level ${world.level}`);
}

/** Clears the field, and brings the ships back to its middle. */
export function regroup(world: World): void {
  world.enemies = [];
  world.obstacles = [];
  world.powerUps = [];
  for (const [seat, ship] of world.players.entries()) {
    Object.assign(ship, startingPlace(seat), { dx: 0, dy: 0, effects: [] });
  }
}

function finishLevel(world: World, context: ArcadeContext): void {
  // Whoever flew in the level is paid, even if they were wrecked or have left.
  for (const ship of world.players.filter(({ present, score }) => present || score > 0)) {
    const before = ship.coins;
    addPoints(ship, 'coins', levelPay(world.difficulty, ship.score));
    ship.coinsWon = ship.coins - before;
    addPoints(ship, 'totalScore', ship.score);
  }
  regroup(world);
  const isLast = world.level === levels.length;
  if (isLast) context.mark('Victory', 'victory');
  else world.level++;
  enter(world, isLast ? 'won' : 'shop', isLast ? 0 : SHOP_SECONDS);
}

function runTimers(world: World): void {
  const objects = fieldObjects(world);
  for (const holder of [...world.players.filter(isFlying), ...objects.filter(hasAppeared)]) {
    if (holder.effects.length > 0) holder.effects = holder.effects.filter((effect) => --effect.ticksLeft > 0);
  }
  for (const object of objects) if (!hasAppeared(object)) object.appearsInTicks--;
  world.ticksLeft = Math.max(0, world.ticksLeft - 1);
}

function score(world: World): void {
  if (world.ticksLeft % (TICKS_PER_SECOND / SCORE_PER_SECOND) !== 0) return;
  for (const ship of world.players) if (isFlying(ship)) addPoints(ship, 'score', 1);
}

function play(world: World, context: ArcadeContext): void {
  moveShips(world);
  moveEnemies(world);
  hurtShips(world, context);
  runTimers(world);
  collectPowerUps(world, context);
  reviveFriends(world, context);
  score(world);
  spawn(world);
  if (!world.players.some(isFlying)) {
    world.phase = 'lost';
    context.mark(`Wrecked in level ${world.level}`, 'defeat');
  } else if (world.ticksLeft === 0) finishLevel(world, context);
}

export function step(world: World, context: ArcadeContext): void {
  switch (world.phase) {
    case 'shop': {
      const allReady = world.players.every(({ present, ready }) => ready || !present);
      if (--world.ticksLeft <= 0 || allReady) startLevel(world, context);
      break;
    }
    case 'countdown':
      moveShips(world);
      if (--world.ticksLeft > 0) break;
      enter(world, 'playing', LEVEL_SECONDS);
      spawn(world);
      break;
    case 'playing':
      // With only wrecks here the level waits, so that a survivor's dropped link does not lose it.
      if (world.players.some(isFlying)) play(world, context);
  }
}

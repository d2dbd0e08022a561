import { enemySpeeds, SHIP_SIZE, SHIP_SPEED } from '../../../shared/arcade/content.ts';
import {
  distance,
  hasEffect,
  heading,
  isFlying,
  moveEnemy,
  moveShip,
  type Point,
  speedOf,
} from '../../../shared/arcade/movement.ts';
import { type Enemy, hasAppeared, type World } from './world.ts';

/** How much of the way to its wanted velocity a tracker gets in a tick. It turns wide, so it can be dodged. */
const TRACKER_TURN_RATE = 0.1;

export const nearest = <Item extends Point>(to: Point, items: readonly Item[]): Item | undefined =>
  items.reduce<Item | undefined>(
    (best, item) => (best && distance(to, best) <= distance(to, item) ? best : item),
    undefined,
  );

export function moveShips(world: World): void {
  const blocks = world.obstacles.filter(hasAppeared);
  for (const ship of world.players) {
    const speed = isFlying(ship) ? speedOf(ship, SHIP_SPEED) : 0;
    Object.assign(ship, heading(ship.move.x, ship.move.y, speed));
    moveShip(ship, ship.move, speed, blocks);
  }
}

function towards(world: World, enemy: Enemy, goal: Point) {
  return heading(goal.x - enemy.x, goal.y - enemy.y, enemySpeeds[enemy.kind][world.difficulty]);
}

/** Trackers keep apart, or they would all end up as one. */
function track(world: World, tracker: Enemy, prey: Point): void {
  const crowding = world.enemies.find(
    (other) =>
      other.kind === 'TRACKER' && other.id < tracker.id && distance(other, tracker) < SHIP_SIZE * 1.5,
  );
  const away = crowding && { x: 2 * tracker.x - crowding.x, y: 2 * tracker.y - crowding.y };
  const wanted = towards(world, tracker, away ?? prey);
  tracker.dx += (wanted.dx - tracker.dx) * TRACKER_TURN_RATE;
  tracker.dy += (wanted.dy - tracker.dy) * TRACKER_TURN_RATE;
}

export function moveEnemies(world: World): void {
  const blocks = world.obstacles.filter(hasAppeared);
  const ships = world.players.filter(isFlying);
  for (const enemy of world.enemies) {
    const prey = nearest(enemy, ships);
    if (!prey || !hasAppeared(enemy) || hasEffect(enemy, 'Freeze')) continue;
    if (enemy.kind === 'TRACKER') track(world, enemy, prey);
    const bounced = moveEnemy(enemy, blocks);
    // A ghost takes aim at each wall, so that no corner is safe to sit in.
    if (bounced && enemy.kind === 'GHOST' && distance(enemy, prey) > SHIP_SIZE * 2) {
      Object.assign(enemy, towards(world, enemy, prey));
    }
  }
}

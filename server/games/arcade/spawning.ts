import {
  difficulties,
  enemySpeeds,
  FIELD,
  kindsOf,
  LEVEL_SECONDS,
  obstacleSizes,
  powerUps,
  SHIP_SIZE,
  WARNING_SECONDS,
} from '../../../shared/arcade/content.ts';
import { type Level, levels } from '../../../shared/arcade/levels.ts';
import { arcadeLimits } from '../../../shared/arcade/limits.ts';
import { distance, heading, overlaps, type Point } from '../../../shared/arcade/movement.ts';
import { pick, randomInt, secondsToTicks } from '../../define-game/game-api.ts';
import { newObject, type World } from './world.ts';

const PLACES_TRIED = 20;
const powerUpBag = kindsOf(powerUps).flatMap((kind) => Array<typeof kind>(powerUps[kind].share).fill(kind));

const levelOf = (world: World) => levels[world.level - 1] as Level;

export function placeObstacles(world: World): void {
  world.obstacles = levelOf(world).obstacles.flatMap(([kind, left, top]) => {
    const { width, height } = obstacleSizes[kind];
    return [left, FIELD.width - left - width].flatMap((x) =>
      [top, FIELD.height - top - height].map((y) => newObject(world, kind, { x, y })),
    );
  });
}

/** A place clear of obstacles and this far from every ship. On a crowded field, the last one tried. */
function openPlace(world: World, clearance: number): Point {
  for (let tried = 1; ; tried++) {
    const x = randomInt(world, SHIP_SIZE / 2, FIELD.width - SHIP_SIZE * 1.5);
    const y = randomInt(world, SHIP_SIZE / 2, FIELD.height - SHIP_SIZE * 1.5);
    const isOpen =
      !world.obstacles.some((block) => overlaps(x, y, block)) &&
      !world.players.some((ship) => distance(ship, { x, y }) < clearance);
    if (isOpen || tried === PLACES_TRIED) return { x, y };
  }
}

function spawnEnemies(world: World, elapsedTicks: number): void {
  for (const kind of kindsOf(enemySpeeds)) {
    for (const second of [...levelOf(world).enemies[kind], ...difficulties[world.difficulty].moreEnemies]) {
      if (secondsToTicks(second) !== elapsedTicks) continue;
      if (world.enemies.length >= arcadeLimits.objectsPerType) return;
      const slant = () => pick(world, [-1, 1]) * randomInt(world, 4, 10);
      world.enemies.push({
        ...newObject(world, kind, openPlace(world, 250)),
        ...heading(slant(), slant(), enemySpeeds[kind][world.difficulty]),
        appearsInTicks: secondsToTicks(WARNING_SECONDS),
      });
    }
  }
}

/** More ships get more power-ups, but fewer each, so that friends race for them. */
function spawnPowerUp(world: World, elapsedTicks: number): void {
  const ships = world.players.filter(({ present }) => present).length;
  const everyTicks = secondsToTicks(difficulties[world.difficulty].powerUpSeconds / Math.sqrt(ships));
  if (elapsedTicks % everyTicks !== Math.floor(everyTicks / 2) || world.powerUps.length >= 2 + ships) return;
  world.powerUps.push(newObject(world, pick(world, powerUpBag), openPlace(world, 150)));
}

/** What comes follows from the time left alone, so an imported level goes on with its usual arrivals. */
export function spawn(world: World): void {
  const elapsedTicks = secondsToTicks(LEVEL_SECONDS) - world.ticksLeft;
  spawnEnemies(world, elapsedTicks);
  spawnPowerUp(world, elapsedTicks);
}

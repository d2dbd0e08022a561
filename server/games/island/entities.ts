// New entities, as plain data. While a world runs, `board.ts` adds them, so that its cache follows.
import { usualClock } from '../../../shared/island/clock.ts';
import {
  crystalLevels,
  type EnemyKind,
  enemyStat,
  levelOf,
  type ObstacleKind,
  obstacleTypes,
  playerRules,
  type StructureKind,
} from '../../../shared/island/content.ts';
import { FACINGS } from '../../../shared/island/facing.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { GRAIN } from '../../../shared/island/movement.ts';
import { CENTRE, type Point } from '../../../shared/island/terrain.ts';
import type { Enemy, Obstacle, Player, Structure, World } from './world.ts';

const CAMPAIGN_DAYS = 4;
export const HOME: Readonly<Point> = { x: CENTRE, y: CENTRE + 2 };

/** A new campaign with nothing on the island. */
export const bareWorld = (seed: number): World => ({
  tick: 0,
  rng: seed | 0,
  nextId: 1,
  scenario: null,
  difficulty: 'medium',
  days: CAMPAIGN_DAYS,
  outcome: 'playing',
  clock: { ...usualClock },
  size: 1,
  crystal: { level: 1, health: crystalLevels[0].health },
  wave: { day: 0, size: 0, left: 0, bossTier: 0, bearings: [0], startTick: 0, endTick: 0 },
  checkpointDue: false,
  kills: 0,
  losses: 0,
  players: [],
  enemies: [],
  structures: [],
  obstacles: [],
  shots: [],
  blows: [],
});

export const atRest = (seq = 0): Player['walk'] => ({ seq, dx: 0, dy: 0, steps: 0, trail: [], turns: [] });

/** Absent until they join. If they then stand in the sea or in something solid, they are moved home. */
export const newPlayer = (id: string, name: string, { x, y }: Point = HOME): Player => ({
  id,
  name,
  colour: 0,
  present: false,
  ready: false,
  callsNight: false,
  x: Math.round(x / GRAIN) * GRAIN,
  y: Math.round(y / GRAIN) * GRAIN,
  hasteSteps: 0,
  facing: FACINGS / 4,
  walk: atRest(),
  acting: 'no',
  swungTick: 0,
  target: 0,
  health: playerRules.health,
  respawnTick: 0,
  invincibleUntil: 0,
  restingUntil: 0,
  quietTick: 0,
  ...playerRules.purse,
  attack: playerRules.attack,
  defence: playerRules.defence,
  weapon: 'axe',
  weapons: ['axe'],
  armour: [],
  items: { potion: 0, clock: 0, bed: 0 },
  kills: 0,
  gathered: 0,
  built: 0,
  deaths: 0,
});

export function takeId(world: World): number {
  const id = world.nextId;
  world.nextId = (id % islandLimits.amount) + 1;
  return id;
}

/** It takes the world's next id, and sets off as soon as enemies next move. */
export const newEnemy = (world: World, kind: EnemyKind, tile: number, tier = 1): Enemy => ({
  id: takeId(world),
  kind,
  tier,
  health: enemyStat({ kind, tier }, 'health'),
  enraged: false,
  from: tile,
  to: tile,
  startTick: Math.max(0, world.tick - 1),
  ticks: 1,
  aim: 0,
});

export const newStructure = (
  kind: StructureKind,
  tile: number,
  { level = 1, rotation = 0 } = {},
): Structure => ({
  kind,
  tile,
  level,
  health: levelOf({ kind, level }).health,
  rotation,
  firedTick: 0,
});

export const newObstacle = (kind: ObstacleKind, tile: number): Obstacle => ({
  kind,
  tile,
  swings: obstacleTypes[kind].swings,
});

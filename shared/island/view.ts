// What clients see. A field that ends in `Tick` or `Until` is a tick, to be compared with the view's `tick`.
import { schema, t } from '@colyseus/schema';
import type { Difficulty, EnemyKind, ObstacleKind, StructureKind, WeaponKind } from './content.ts';
import type { Outcome } from './events.ts';

/** Give it to `readClock`. Its offset falls while the game is won or lost, which holds the time still. */
export const ClockView = schema(
  { offsetMs: t.float64(), dawnMs: t.uint32(), dayMs: t.uint32(), duskMs: t.uint32(), nightMs: t.uint32() },
  'IslandClock',
);

export const PlayerView = schema(
  {
    name: t.string(),
    /** 0 to 7. */
    colour: t.uint8(),
    present: t.boolean(),
    /** False from arriving until the first move or swing. Enemies leave such a player alone. */
    ready: t.boolean(),
    /** Has sent `callNight` today. */
    callsNight: t.boolean(),
    /** In tiles, at the view's tick. */
    x: t.float32(),
    y: t.float32(),
    /** See `facingVector`. */
    facing: t.uint8(),
    /** For `Prediction`: the input in force, and `tick * STEPS_PER_TICK` less the steps taken under it. */
    seq: t.uint8(),
    stepOrigin: t.number(),
    /** Above 0 while a chalice speeds the player up. */
    hasteSteps: t.number(),

    /** 0 while dead. */
    health: t.number(),
    /** When a dead player comes back. */
    respawnTick: t.number(),
    invincibleUntil: t.number(),
    restingUntil: t.number(),
    /** When the last swing or shot began. */
    swungTick: t.number(),
    /** The id of the enemy that it was aimed at, or 0. */
    target: t.number(),

    gold: t.number(),
    wood: t.number(),
    stone: t.number(),
    /** With weapon and armour counted in. */
    attack: t.number(),
    defence: t.number(),
    /** Empty for bare hands. */
    weapon: t.string<WeaponKind | ''>(),
    /** How many of each ware the player has, by kind. Wares that they lack are left out. */
    owned: t.map('number'),

    kills: t.number(),
    gathered: t.number(),
    built: t.number(),
    deaths: t.number(),
  },
  'IslandPlayer',
);

/** An enemy leaves the map when it dies. `from` to `ticks` are a `Leg`: see `drawnPosition`. */
export const EnemyView = schema(
  {
    id: t.number(),
    kind: t.string<EnemyKind>(),
    tier: t.uint8(),
    health: t.number(),
    maxHealth: t.number(),
    /** A boss is near. */
    enraged: t.boolean(),
    from: t.uint16(),
    to: t.uint16(),
    startTick: t.number(),
    ticks: t.number(),
    /** The tile that it attacks, or 0. Each attack is a new `startTick`, and lands `flightTicks` later. */
    aim: t.uint16(),
  },
  'IslandEnemy',
);

export const StructureView = schema(
  {
    kind: t.string<StructureKind>(),
    tile: t.uint16(),
    /** From 1. See `levelOf` for its full health. */
    level: t.uint8(),
    health: t.number(),
    /** In quarter turns. */
    rotation: t.uint8(),
    /** A tower's last volley (see `towerTargets`), or when a trap was sprung. 0 for a trap that is set. */
    firedTick: t.number(),
    /** Set only if a stranger built it: see `formerBuilders`. */
    builder: t.string(),
  },
  'IslandStructure',
);

export const ObstacleView = schema(
  {
    kind: t.string<ObstacleKind>(),
    tile: t.uint16(),
    /** Swings until it is gone. */
    swings: t.uint8(),
  },
  'IslandObstacle',
);

/** A player who came by quick play. */
const StrangerView = schema(
  {
    /** The world has an owner, who did not invite them. */
    visitor: t.boolean(),
    /** When they got their seat. */
    sinceTick: t.number(),
    idle: t.boolean(),
    /** The characters who vote to put them out. */
    voters: t.array('string'),
  },
  'IslandStranger',
);

const CrystalView = schema({ level: t.uint8(), health: t.number() }, 'IslandCrystal');

/** The wave that was last announced. */
const WaveView = schema(
  {
    /** 0 before the first. */
    day: t.number(),
    size: t.number(),
    /** How many have yet to come out of the sea. */
    left: t.number(),
    /** A boss has yet to come. */
    boss: t.boolean(),
    /** Facings, from the crystal to where enemies land. */
    bearings: t.array('uint8'),
  },
  'IslandWave',
);

export const IslandView = schema(
  {
    tick: t.number(),
    clock: ClockView,
    difficulty: t.string<Difficulty>(),
    /** The campaign's last day, or 0 in endless mode. */
    days: t.number(),
    outcome: t.string<Outcome>(),
    /** Empty in a real game. */
    scenario: t.string(),
    /** Of the island, 0 to 3: see `coastRadius` and `isLand`. */
    size: t.uint8(),
    crystal: CrystalView,
    wave: WaveView,
    /** Enemies killed and structures lost so far, for the summary at the end. */
    kills: t.number(),
    losses: t.number(),
    /** By character id. Absent players stay. */
    players: t.map(PlayerView),
    /** By id. */
    enemies: t.map(EnemyView),
    /** By tile, as are obstacles. An entry is replaced, not changed, when another kind takes its tile. */
    structures: t.map(StructureView),
    obstacles: t.map(ObstacleView),
    /** By character id. Empty among friends. */
    strangers: t.map(StrangerView),
  },
  'IslandView',
);

export type PlayerView = InstanceType<typeof PlayerView>;
export type EnemyView = InstanceType<typeof EnemyView>;
export type StructureView = InstanceType<typeof StructureView>;
export type ObstacleView = InstanceType<typeof ObstacleView>;
export type IslandView = InstanceType<typeof IslandView>;

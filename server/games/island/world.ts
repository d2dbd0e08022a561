import { z } from 'zod';
import {
  armourKinds,
  crystalLevels,
  difficulties,
  enemyKinds,
  MAX_TIER,
  obstacleKinds,
  playerRules,
  structureKinds,
  weaponKinds,
} from '../../../shared/island/content.ts';
import { outcomes } from '../../../shared/island/events.ts';
import { FACINGS } from '../../../shared/island/facing.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { HASTE_STEPS, LAST_SEQ, TRAIL_TICKS } from '../../../shared/island/movement.ts';
import { formerBuilders } from '../../../shared/island/party.ts';
import { MAP_SIZE, MAX_ISLAND_SIZE, TILE_COUNT } from '../../../shared/island/terrain.ts';
import { limits } from '../../../shared/protocol/limits.ts';
import { TICK_MS, typedText } from '../../define-game/game-api.ts';

export const MAX_PLAYERS = 8;
export const MAX_BEARINGS = 4;
export const scenarios = ['siege', 'horde', 'calm'] as const;
export type Scenario = (typeof scenarios)[number];

const whole = (min: number, max: number) => z.int().min(min).max(max);
const amount = whole(0, islandLimits.amount);
const deadline = whole(0, 2 * islandLimits.amount);
const tile = whole(0, TILE_COUNT - 1);
const axis = whole(-1, 1);
const facing = whole(0, FACINGS - 1);
const coordinate = z
  .number()
  .min(-0.5)
  .lt(MAP_SIZE - 0.5);
const itemCount = whole(0, islandLimits.itemsOfAKind);
const characterId = z.string().regex(/^p[1-8]$/);
export const phaseMs = whole(islandLimits.shortestPhaseMs, islandLimits.longestPhaseMs);

const place = { x: coordinate, y: coordinate, hasteSteps: whole(0, HASTE_STEPS) };
const direction = { seq: whole(0, LAST_SEQ), dx: axis, dy: axis };

const purse = { gold: amount, wood: amount, stone: amount };
const gear = {
  weapons: z.array(z.enum(weaponKinds)).max(weaponKinds.length),
  armour: z.array(z.enum(armourKinds)).max(armourKinds.length),
};

const walk = z.strictObject({
  ...direction,
  /** Taken in this direction so far. */
  steps: amount,
  /** Where the last few ticks began, so that steps can be taken back. */
  trail: z.array(z.strictObject({ ...place, steps: amount })).max(TRAIL_TICKS),
  /** Each follows `after` steps of the direction before it, or, from rest, on `dueTick`. */
  turns: z
    .array(z.strictObject({ ...direction, after: z.int32().min(0), dueTick: deadline }))
    .max(islandLimits.queuedTurns),
});

const player = z.strictObject({
  id: characterId,
  name: typedText(limits.playerNameLength),
  colour: whole(0, playerRules.colours - 1),
  present: z.boolean(),
  ready: z.boolean(),
  callsNight: z.boolean(),
  ...place,
  facing,
  walk,
  /** `tapped` was let go before its swing, which still comes. */
  acting: z.enum(['no', 'held', 'pressed', 'tapped']),
  swungTick: deadline,
  target: amount,
  health: whole(0, playerRules.health),
  respawnTick: deadline,
  invincibleUntil: deadline,
  restingUntil: deadline,
  /** Each chat line or ping pushes this on, and it may be only so far ahead. */
  quietTick: deadline,
  ...purse,
  /** Before weapon and armour. */
  attack: amount,
  defence: amount,
  weapon: z.enum(weaponKinds).nullable(),
  ...gear,
  items: z.strictObject({ potion: itemCount, clock: itemCount, bed: itemCount }),
  kills: amount,
  gathered: amount,
  built: amount,
  deaths: amount,
});

/** What is kept of a player who came by quick play, beside their character. */
const stranger = z.strictObject({
  id: characterId,
  visitor: z.boolean(),
  /** A hash of their account, by which they are known if they lose their seat and come again. */
  account: z.int32(),
  sinceTick: amount,
  activeTick: amount,
  idle: z.boolean(),
  voters: z.array(characterId).max(MAX_PLAYERS),
});

const belongings = z.strictObject({ account: z.int32(), ...purse, ...gear });

const enemy = z.strictObject({
  id: whole(1, islandLimits.amount),
  kind: z.enum(enemyKinds),
  tier: whole(1, MAX_TIER),
  health: whole(1, islandLimits.amount),
  enraged: z.boolean(),
  /** Its leg. It decides what to do next only when that ends. */
  from: tile,
  to: tile,
  startTick: deadline,
  ticks: whole(1, 10_000),
  /** The tile that it is attacking, or 0. */
  aim: tile,
});

const structure = z.strictObject({
  kind: z.enum(structureKinds),
  tile,
  level: whole(1, 255),
  health: whole(1, islandLimits.amount),
  rotation: whole(0, 3),
  firedTick: deadline,
  builder: characterId.or(z.enum(formerBuilders)).optional(),
});

/**
 * zod builds an object that has an optional field one field at a time, and the engine then keeps its last fields apart
 * from the rest. Towers are read on every tick, so each structure is made again in one piece, as `newStructure` does.
 */
const inOnePiece = structure.overwrite((loaded) => {
  const { kind, tile, level, health, rotation, firedTick } = loaded;
  return 'builder' in loaded ? loaded : { kind, tile, level, health, rotation, firedTick };
});

const obstacle = z.strictObject({ kind: z.enum(obstacleKinds), tile, swings: whole(1, 255) });

/** On its way to an enemy, which it follows. `by` is a character, or empty for a structure. */
const shot = z.strictObject({
  target: amount,
  damage: amount,
  hitTick: deadline,
  by: characterId.or(z.literal('')),
});

/** An enemy's attack on its way to a tile, so a player can step aside. */
const blow = z.strictObject({ kind: z.enum(enemyKinds), tile, damage: amount, hitTick: deadline });

const wave = z.strictObject({
  /** The day of the last wave that was planned. A night with an earlier one plans its own. */
  day: amount,
  size: whole(0, islandLimits.enemies),
  left: whole(0, islandLimits.enemies),
  /** The tier of the boss that has yet to come, or 0. */
  bossTier: whole(0, MAX_TIER),
  bearings: z.array(facing).min(1).max(MAX_BEARINGS),
  /** When its first and its last enemy come. */
  startTick: deadline,
  endTick: deadline,
});

export const LONGEST_OFFSET_MS = islandLimits.amount * TICK_MS;

export const worldSchema = z.strictObject({
  tick: amount,
  rng: z.int32(),
  nextId: whole(1, islandLimits.amount),
  scenario: z.enum(scenarios).nullable(),
  difficulty: z.enum(difficulties),
  /** The campaign's last day, or 0 in endless mode. */
  days: whole(0, islandLimits.days),
  outcome: z.enum(outcomes),
  clock: z.strictObject({
    offsetMs: whole(-LONGEST_OFFSET_MS, LONGEST_OFFSET_MS),
    dawnMs: phaseMs,
    dayMs: phaseMs,
    duskMs: phaseMs,
    nightMs: phaseMs,
  }),
  size: whole(0, MAX_ISLAND_SIZE),
  crystal: z.strictObject({ level: whole(1, crystalLevels.length), health: amount }),
  wave,
  /** Dawn has come, but its checkpoint waits until the crystal is out of danger. */
  checkpointDue: z.boolean(),
  kills: amount,
  losses: amount,
  players: z.array(player).max(MAX_PLAYERS),
  enemies: z.array(enemy).max(islandLimits.enemies),
  structures: z.array(inOnePiece).max(islandLimits.structures),
  obstacles: z.array(obstacle).max(islandLimits.obstacles),
  shots: z.array(shot).max(islandLimits.shots),
  blows: z.array(blow).max(islandLimits.shots),
  // A world among friends has none of the rest.
  strangers: z.array(stranger).max(MAX_PLAYERS).optional(),
  /** What is left to hand to newcomers, as of this day. */
  supplies: z.strictObject({ day: amount, ...purse }).optional(),
  departed: z.array(belongings).max(islandLimits.departed).optional(),
});

export type World = z.infer<typeof worldSchema>;
export type Player = z.infer<typeof player>;
export type Stranger = z.infer<typeof stranger>;
export type Enemy = z.infer<typeof enemy>;
export type Structure = z.infer<typeof structure>;
export type Obstacle = z.infer<typeof obstacle>;
export type Shot = z.infer<typeof shot>;
export type Blow = z.infer<typeof blow>;

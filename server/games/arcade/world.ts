import { z } from 'zod';
import { axis, colour, difficulty, sequence, skin } from '../../../shared/arcade/commands.ts';
import {
  COLOURS,
  type Difficulty,
  type EffectKind,
  effects,
  enemySpeeds,
  FIELD,
  FIRST_SKIN,
  FULL_HEALTH,
  kindsOf,
  LEVEL_SECONDS,
  MAX_SPEED,
  obstacleSizes,
  phases,
  powerUps,
  SHIP_SIZE,
  skins,
} from '../../../shared/arcade/content.ts';
import { levels } from '../../../shared/arcade/levels.ts';
import { arcadeLimits } from '../../../shared/arcade/limits.ts';
import type { Point } from '../../../shared/arcade/movement.ts';
import { limits } from '../../../shared/protocol/limits.ts';
import { secondsToTicks, TICKS_PER_SECOND, typedText } from '../../define-game/game-api.ts';

export const MAX_PLAYERS = 8;

const count = z.int().min(0).max(arcadeLimits.points);
const tick = z.int().min(0).max(0xffff_ffff);
// Timers count down, since all but the phase's own stand still between levels.
const timer = z.int().min(0).max(secondsToTicks(arcadeLimits.timerSeconds));
const speed = z.number().min(-MAX_SPEED).max(MAX_SPEED);

const effect = z.strictObject({ kind: z.enum(kindsOf(effects)), magnitude: speed, ticksLeft: timer });

const body = {
  x: z.number().min(0).max(FIELD.width),
  y: z.number().min(0).max(FIELD.height),
  dx: speed,
  dy: speed,
  effects: z.array(effect).max(arcadeLimits.effectsPerObject),
};

const objectsOf = <Kind extends string>(table: Record<Kind, unknown>) =>
  z
    .array(z.strictObject({ id: count, kind: z.enum(kindsOf(table)), ...body, appearsInTicks: timer }))
    .max(arcadeLimits.objectsPerType);

const player = z.strictObject({
  id: z.string().regex(/^p[1-8]$/),
  name: typedText(limits.playerNameLength),
  ...body,
  /** What the player holds down. `dx` and `dy` are only what came of it. */
  move: z.strictObject({ x: axis, y: axis, sequence, tick }),
  present: z.boolean(),
  ready: z.boolean(),
  health: z.number().min(0).max(FULL_HEALTH),
  /** Of the level in play, or in the shop of the one just finished. */
  score: count,
  /** Of the finished levels. */
  totalScore: count,
  coins: count,
  /** What the level just finished paid. */
  coinsWon: count.default(0),
  colour,
  skin,
  ownedSkins: z.array(skin).max(skins.length),
});

export const worldSchema = z.strictObject({
  tick,
  rng: z.int(),
  nextId: count,
  difficulty,
  /** In the shop, the level to come. */
  level: z.int().min(1).max(levels.length),
  phase: z.enum(phases),
  ticksLeft: timer,
  players: z.array(player).max(MAX_PLAYERS),
  enemies: objectsOf(enemySpeeds),
  obstacles: objectsOf(obstacleSizes),
  powerUps: objectsOf(powerUps),
});

export type World = z.infer<typeof worldSchema>;
export type Player = World['players'][number];
export type Enemy = World['enemies'][number];
export type FieldObject = World['enemies' | 'obstacles' | 'powerUps'][number];
export type Effect = z.infer<typeof effect>;

/** It begins as a shop closes, so its first tick sets up level 1 like any other. */
export const newWorld = (seed: number, difficulty: Difficulty): World => ({
  tick: 0,
  rng: seed | 0,
  nextId: 1,
  difficulty,
  level: 1,
  phase: 'shop',
  ticksLeft: 0,
  players: [],
  enemies: [],
  obstacles: [],
  powerUps: [],
});

/** Around the middle of the field, which no level blocks. */
export function startingPlace(seat: number): Point {
  const spread = (index: number) => ([0, -1, 1][index] ?? 0) * 60 - SHIP_SIZE / 2;
  return { x: FIELD.width / 2 + spread(seat % 3), y: FIELD.height / 2 + spread(Math.floor(seat / 3)) };
}

export const newPlayer = (id: string, name: string, seat: number): Player => ({
  id,
  name,
  ...startingPlace(seat),
  dx: 0,
  dy: 0,
  effects: [],
  move: { x: 0, y: 0, sequence: 0, tick: 0 },
  present: false,
  ready: false,
  health: FULL_HEALTH,
  score: 0,
  totalScore: 0,
  coins: 0,
  coinsWon: 0,
  colour: seat % COLOURS,
  skin: FIRST_SKIN,
  ownedSkins: [FIRST_SKIN],
});

/** Ids start again after the last, and pass over those in use. */
function takeId(world: World): number {
  const objects = fieldObjects(world);
  for (;;) {
    const id = world.nextId;
    world.nextId = (id % arcadeLimits.points) + 1;
    if (objects.every((object) => object.id !== id)) return id;
  }
}

export const newObject = <Kind extends string>(world: World, kind: Kind, { x, y }: Point) => ({
  id: takeId(world),
  kind,
  x,
  y,
  dx: 0,
  dy: 0,
  effects: [] as Effect[],
  appearsInTicks: 0,
});

/** Effects of different kinds hold at once. Another of the same kind takes the first one's place. */
export function addEffect(target: Player | Enemy, kind: EffectKind, seconds: number = effects[kind].seconds) {
  const others = target.effects.filter((other) => other.kind !== kind);
  const added = { kind, magnitude: effects[kind].magnitude, ticksLeft: secondsToTicks(seconds) };
  target.effects = [...others, added].slice(-arcadeLimits.effectsPerObject);
}

export function addPoints(player: Player, tally: 'score' | 'totalScore' | 'coins', points: number): void {
  player[tally] = Math.min(player[tally] + points, arcadeLimits.points);
}

export const hasAppeared = (object: FieldObject): boolean => object.appearsInTicks === 0;
export const fieldObjects = (world: World): FieldObject[] => [
  ...world.enemies,
  ...world.obstacles,
  ...world.powerUps,
];

/** Of the level in play or to come, rounded up. */
export const secondsLeft = ({ phase, ticksLeft }: World): number =>
  phase === 'shop' || phase === 'countdown' ? LEVEL_SECONDS : Math.ceil(ticksLeft / TICKS_PER_SECOND);

export function check(world: World): void {
  const objects = fieldObjects(world);
  const ids = [...objects, ...world.players].map(({ id }) => id);
  if (new Set(ids).size < ids.length) throw new Error('an id is used twice');
  const impostor = world.players.find(({ skin, ownedSkins }) => !ownedSkins.includes(skin));
  if (impostor) throw new Error(`${impostor.id} wears a skin that it does not own`);
}

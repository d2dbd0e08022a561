import { type SchemaType, schema, t } from '@colyseus/schema';
import type { Difficulty, EffectKind, EnemyKind, ObstacleKind, Phase, PowerUpKind, Skin } from './content.ts';

export const EffectView = schema(
  { kind: t.string<EffectKind>(), magnitude: t.float32(), endTick: t.uint32() },
  'ArcadeEffect',
);
export type EffectView = SchemaType<typeof EffectView>;

const place = () => ({ x: t.float32(), y: t.float32() });
const moving = () => ({ ...place(), dx: t.float32(), dy: t.float32(), effects: t.array(EffectView) });

export const PlayerView = schema(
  {
    ...moving(),
    name: t.string(),
    colour: t.uint8(),
    skin: t.string<Skin>(),
    /** Bit 0 is the first skin. */
    ownedSkins: t.uint16(),
    present: t.boolean(),
    ready: t.boolean(),
    health: t.uint8(),
    coins: t.uint32(),
    score: t.uint32(),
    totalScore: t.uint32(),
    /** The last `move` that was run, and the tick after which it was. */
    moveSequence: t.uint16(),
    moveTick: t.uint32(),
    /** What the level just finished paid. */
    coinsWon: t.uint32(),
  },
  'ArcadePlayer',
);
export type PlayerView = SchemaType<typeof PlayerView>;

// `appearTick` is 0 for what has appeared.
export const EnemyView = schema(
  { ...moving(), kind: t.string<EnemyKind>(), appearTick: t.uint32() },
  'ArcadeEnemy',
);
export type EnemyView = SchemaType<typeof EnemyView>;

export const ObstacleView = schema(
  { ...place(), kind: t.string<ObstacleKind>(), appearTick: t.uint32() },
  'ArcadeObstacle',
);
export type ObstacleView = SchemaType<typeof ObstacleView>;

export const PowerUpView = schema(
  { ...place(), kind: t.string<PowerUpKind>(), appearTick: t.uint32() },
  'ArcadePowerUp',
);
export type PowerUpView = SchemaType<typeof PowerUpView>;

export const ClockView = schema(
  { level: t.uint8(), phase: t.string<Phase>(), endTick: t.uint32() },
  'ArcadeClock',
);

export const ArcadeView = schema(
  {
    tick: t.uint32(),
    clock: ClockView,
    difficulty: t.string<Difficulty>(),
    players: t.map(PlayerView),
    enemies: t.map(EnemyView),
    obstacles: t.map(ObstacleView),
    powerUps: t.map(PowerUpView),
  },
  'ArcadeView',
);
export type ArcadeView = SchemaType<typeof ArcadeView>;

// Kinds are spelled as `.dat` files spell them, and are stored in saves, so none can be renamed.
// Places are an object's upper-left corner, in pixels. Speeds are pixels per frame of 1/60 s.

export const FIELD = { width: 1000, height: 800 } as const;
export const FRAMES_PER_TICK = 3;
/** Below the speed at which a ship would jump the narrowest obstacle in one tick. */
export const MAX_SPEED = 24;

/** Enemies are as large as ships. */
export const SHIP_SIZE = 50;
export const SHIP_SPEED = 5;
export const POWER_UP_SIZE = 25;
export const FULL_HEALTH = 100;
export const REVIVED_HEALTH = 40;
export const DAMAGE_PER_SECOND = 30;
export const SCORE_PER_SECOND = 10;
export const POWER_UP_SCORE = 25;
export const SKIN_PRICE = 1000;
export const COLOURS = 8;

export const LEVEL_SECONDS = 60;
export const SHOP_SECONDS = 20;
export const COUNTDOWN_SECONDS = 3;
/** How long an enemy's place is marked before it appears there. */
export const WARNING_SECONDS = 1.5;
/** How long a ship that joins or rejoins a running level, or is revived, cannot be hurt. */
export const GRACE_SECONDS = 3;

/** A table's keys, in order. */
export const kindsOf = <Kind extends string>(table: Record<Kind, unknown>) => Object.keys(table) as Kind[];

export const phases = ['shop', 'countdown', 'playing', 'lost', 'won'] as const;
export type Phase = (typeof phases)[number];

/** `moreEnemies` are beside each level's own: the seconds at which one more of each kind comes. */
export const difficulties = {
  easy: { coins: 100, powerUpSeconds: 7, moreEnemies: [] },
  medium: { coins: 200, powerUpSeconds: 8, moreEnemies: [30] },
  hard: { coins: 300, powerUpSeconds: 9, moreEnemies: [14, 35] },
} as const;
export type Difficulty = keyof typeof difficulties;

export const enemySpeeds = {
  BOUNCER: { easy: 5, medium: 8, hard: 10 },
  GHOST: { easy: 2, medium: 4, hard: 6 },
  TRACKER: { easy: 2, medium: 3, hard: 4 },
} as const satisfies Record<string, Record<Difficulty, number>>;
export type EnemyKind = keyof typeof enemySpeeds;

export const obstacleSizes = {
  SQUARE: { width: 50, height: 50 },
  LARGE: { width: 50, height: 100 },
  NARROW: { width: 25, height: 100 },
} as const;
export type ObstacleKind = keyof typeof obstacleSizes;

export const effects = {
  Faster: { magnitude: 5, seconds: 20 },
  Freeze: { magnitude: 0, seconds: 5 },
  TemporaryInvincible: { magnitude: 0, seconds: 5 },
} as const;
export type EffectKind = keyof typeof effects;

/** `share` is how often it turns up, beside the others. */
export const powerUps = {
  Freeze: { share: 2 },
  Faster: { share: 2 },
  TemporaryInvincible: { share: 2 },
  DestroyShip: { share: 3 },
  HealthGainSmall: { share: 3, health: 10 },
  HealthGainBig: { share: 1, health: 50 },
} as const;
export type PowerUpKind = keyof typeof powerUps;

export type Skin = `SHIP${number}`;
export const skins = Array.from({ length: 16 }, (_, index): Skin => `SHIP${index + 1}`);
export const FIRST_SKIN: Skin = 'SHIP1';

export const levelPay = (difficulty: Difficulty, score: number): number =>
  difficulties[difficulty].coins + Math.floor(score / 2);

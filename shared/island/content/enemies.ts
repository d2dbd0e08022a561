import { kindsOf } from './resources.ts';

export interface EnemyType {
  title: string;
  /** At tier 1, as are `damage` and `gold`. */
  health: number;
  damage: number;
  gold: number;
  /** How long it takes to walk one tile. */
  stepTicks: number;
  /** From one attack to the next. */
  attackTicks: number;
  /** From the start of an attack until it lands, on the tile that it was aimed at. */
  flightTicks: number;
  /** In tiles: how far it attacks, how near a player draws it, and how far round its aim it hurts players. */
  range: number;
  sight: number;
  splash: number;
  /** The first night on which it comes, and its share of a wave from then on. */
  firstNight: number;
  share: number;
}

// biome-ignore format: a table
const table = {
  crab:     { title: 'Pirate crab',  health: 40,   damage: 7,  gold: 8,   stepTicks: 13, attackTicks: 20, flightTicks: 4,  range: 1.5, sight: 0,  splash: 0.8, firstNight: 1, share: 6 },
  eel:      { title: 'Electric eel', health: 30,   damage: 7,  gold: 10,  stepTicks: 8,  attackTicks: 20, flightTicks: 5,  range: 3.2, sight: 7,  splash: 0.9, firstNight: 1, share: 2 },
  starfish: { title: 'Starfish',     health: 60,   damage: 22, gold: 14,  stepTicks: 17, attackTicks: 44, flightTicks: 18, range: 4.6, sight: 4.6, splash: 1.3, firstNight: 2, share: 2 },
  boss:     { title: 'Tide king',    health: 1800, damage: 50, gold: 300, stepTicks: 15, attackTicks: 36, flightTicks: 14, range: 1.9, sight: 9,  splash: 1.6, firstNight: 1, share: 0 },
} satisfies Record<string, EnemyType>;

export type EnemyKind = keyof typeof table;
export const enemyTypes: Record<EnemyKind, EnemyType> = table;
export const enemyKinds = kindsOf(table);

export const MAX_TIER = 50;

/** What each tier above the first adds. */
const perTier = { health: 0.4, damage: 0.1, gold: 0.1 };

export const enemyStat = (enemy: { kind: EnemyKind; tier: number }, stat: keyof typeof perTier): number =>
  Math.round(enemyTypes[enemy.kind][stat] * (1 + (enemy.tier - 1) * perTier[stat]));

/** What the boss does to enemies within `range` tiles of it. */
export const rage = { range: 5, damage: 1.5, stepTime: 0.75 } as const;

export const difficulties = ['easy', 'medium', 'hard'] as const;
export type Difficulty = (typeof difficulties)[number];

/** Factors on the size of a wave and on the damage that enemies do. */
export const difficultyTypes = {
  easy: { wave: 0.65, damage: 0.75 },
  medium: { wave: 1, damage: 1 },
  hard: { wave: 1.75, damage: 1.25 },
} satisfies Record<Difficulty, { wave: number; damage: number }>;

export const waveRules = {
  /** One player's wave on night n, at medium, is first + growth (n - 1) + swell (n - 1)². */
  first: 8,
  growth: 10,
  swell: 3.5,
  /** Each further player adds this share to a wave, and so many tiers to its boss. */
  perPlayer: 0.9,
  bossTiersPerPlayer: 4,
  largest: 900,
  /** The part of the night over which a wave comes ashore. */
  spawnShare: 0.7,
  /** It comes in so many surges, each landing in this part of its time. */
  surges: 3,
  surgeShare: 0.4,
  /** In endless mode, a boss comes every so many nights. */
  bossEveryNights: 4,
} as const;

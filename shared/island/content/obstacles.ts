import { kindsOf, type Resource } from './resources.ts';

export interface ObstacleType {
  title: string;
  resource: Resource;
  /** What one swing gathers. */
  yield: number;
  /** Swings until it is gone. */
  swings: number;
  /** `solid` stops players and enemies. The others can be walked over. */
  footing: 'solid' | 'open' | 'slow' | 'haste';
  /** Damage to a player who stands on it, twice a second. */
  hurts?: number;
  /** Its share of what grows on land, and of what stands in the sea. */
  onLand: number;
  inSea?: number;
}

// biome-ignore format: a table
const table = {
  tree:       { title: 'Tree',       resource: 'wood',  yield: 10, swings: 10, footing: 'solid', onLand: 34 },
  rock:       { title: 'Rock',       resource: 'stone', yield: 10, swings: 16, footing: 'solid', onLand: 28, inSea: 4 },
  pillar:     { title: 'Pillar',     resource: 'stone', yield: 10, swings: 24, footing: 'solid', onLand: 6 },
  shell:      { title: 'Shell',      resource: 'gold',  yield: 10, swings: 4,  footing: 'open',  onLand: 10 },
  wreckFront: { title: 'Wreck bow',  resource: 'wood',  yield: 50, swings: 4,  footing: 'solid', onLand: 1, inSea: 1 },
  wreckBack:  { title: 'Wreck stern', resource: 'wood', yield: 50, swings: 4,  footing: 'solid', onLand: 1, inSea: 1 },
  fence:      { title: 'Fence',      resource: 'wood',  yield: 50, swings: 1,  footing: 'solid', onLand: 3 },
  vine:       { title: 'Vine',       resource: 'wood',  yield: 5,  swings: 3,  footing: 'slow',  onLand: 6 },
  spikyBush:  { title: 'Spiky bush', resource: 'wood',  yield: 20, swings: 3,  footing: 'open',  onLand: 4, hurts: 4 },
  geyser:     { title: 'Geyser',     resource: 'stone', yield: 10, swings: 8,  footing: 'open',  onLand: 3, hurts: 8 },
  chalice:    { title: 'Chalice',    resource: 'gold',  yield: 10, swings: 6,  footing: 'haste', onLand: 2 },
} satisfies Record<string, ObstacleType>;

export const growthRules = {
  /** Obstacles for each tile of land, and how many stand in the sea. */
  density: 0.11,
  inSea: 10,
  /** The share of what is missing that grows back at dawn, and what each further player adds to it. */
  regrowth: 0.5,
  regrowthPerPlayer: 0.2,
  /** How many swings' worth an enemy breaks off with one blow. */
  swingsPerBlow: 4,
} as const;

export type ObstacleKind = keyof typeof table;
export const obstacleTypes: Record<ObstacleKind, ObstacleType> = table;
export const obstacleKinds = kindsOf(table);

import { kindsOf, type Price, type Resource } from './resources.ts';

export interface StructureLevel {
  health: number;
  /** What it costs to reach this level from the one before. */
  gold?: number;
  damage?: number;
  /** How many enemies one volley hits. */
  targets?: number;
  /** What each player is paid at dawn. */
  income?: number;
}

export interface StructureType {
  title: string;
  blurb: string;
  /** A trap is walked over. Everything else is solid. */
  role: 'wall' | 'tower' | 'trap' | 'producer';
  price: Price;
  /** Level 1 comes first. */
  levels: readonly [StructureLevel, ...StructureLevel[]];
  /** In tiles: how far a tower shoots, or a trap's blast reaches. */
  range?: number;
  /** How long a tower's shot is in the air. */
  flightTicks?: number;
  produces?: Resource;
}

const table = {
  wall: {
    title: 'Wall',
    blurb: 'Enemies go round it, or stop to break it',
    role: 'wall',
    price: { stone: 20, wood: 10 },
    levels: [{ health: 120 }, { health: 260, gold: 15 }, { health: 500, gold: 30 }],
  },
  tower1: {
    title: 'Arrow tower',
    blurb: 'Cheap, and shoots more arrows with each level',
    role: 'tower',
    price: { stone: 200, wood: 100 },
    range: 6,
    flightTicks: 6,
    levels: [
      { health: 200, damage: 10, targets: 1 },
      { health: 250, damage: 12, targets: 3, gold: 150 },
      { health: 300, damage: 14, targets: 5, gold: 300 },
    ],
  },
  tower2: {
    title: 'Cannon tower',
    blurb: 'Hits hard at close range, but breaks easily',
    role: 'tower',
    price: { stone: 300, wood: 200 },
    range: 5,
    flightTicks: 10,
    levels: [
      { health: 150, damage: 16, targets: 3 },
      { health: 200, damage: 20, targets: 4, gold: 200 },
      { health: 250, damage: 24, targets: 5, gold: 350 },
    ],
  },
  tower3: {
    title: 'Storm tower',
    blurb: 'Strikes a crowd from far away',
    role: 'tower',
    price: { stone: 400, wood: 300 },
    range: 7.5,
    flightTicks: 3,
    levels: [
      { health: 250, damage: 14, targets: 4 },
      { health: 300, damage: 16, targets: 6, gold: 250 },
      { health: 350, damage: 18, targets: 7, gold: 400 },
    ],
  },
  trap1: {
    title: 'Spike trap',
    blurb: 'Impales one enemy, and is set again at dawn',
    role: 'trap',
    price: { stone: 40, wood: 20 },
    range: 0.5,
    levels: [{ health: 150, damage: 100, targets: 1 }],
  },
  trap2: {
    title: 'Blast trap',
    blurb: 'Blows up a crowd, and is set again at dawn',
    role: 'trap',
    price: { stone: 100, wood: 100 },
    range: 2,
    levels: [{ health: 150, damage: 100, targets: 8 }],
  },
  quarry: {
    title: 'Quarry',
    blurb: 'Pays everyone stone at dawn',
    role: 'producer',
    price: { stone: 100, wood: 250 },
    produces: 'stone',
    levels: [
      { health: 50, income: 150 },
      { health: 100, income: 300, gold: 200 },
    ],
  },
  woodCutter: {
    title: 'Wood cutter',
    blurb: 'Pays everyone wood at dawn',
    role: 'producer',
    price: { stone: 200, wood: 100 },
    produces: 'wood',
    levels: [
      { health: 50, income: 150 },
      { health: 100, income: 300, gold: 200 },
    ],
  },
} satisfies Record<string, StructureType>;

export type StructureKind = keyof typeof table;
export const structureTypes: Record<StructureKind, StructureType> = table;
export const structureKinds = kindsOf(table);

export const isWall = (kind: StructureKind): boolean => structureTypes[kind].role === 'wall';

export const TOWER_RELOAD_TICKS = 20;
/** The share of its price that an undamaged structure sells for. */
export const SALE_SHARE = 0.8;
/** The share of its price that repairing a structure from nothing would cost. */
export const REPAIR_SHARE = 0.5;

export const levelOf = ({ kind, level }: { kind: StructureKind; level: number }): StructureLevel =>
  structureTypes[kind].levels[level - 1] ?? structureTypes[kind].levels[0];

export const crystalLevels = [
  { health: 1000, gold: 0 },
  { health: 1200, gold: 500 },
  { health: 1500, gold: 1500 },
] as const;

export const crystalRules = {
  heal: 10,
  healEveryTicks: 60,
  /** With less health than this at dawn, the island sinks a step. */
  sinksUnder: 500,
  /** With this much at dawn, a sunken island rises a step. */
  risesFrom: 750,
} as const;

export const crystalMaxHealth = (level: number): number =>
  (crystalLevels[level - 1] ?? crystalLevels[0]).health;

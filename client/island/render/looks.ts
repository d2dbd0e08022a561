import type {
  ArmourKind,
  EnemyKind,
  ObstacleKind,
  Resource,
  StructureKind,
  WeaponKind,
} from '../../../shared/island/content.ts';
import { crystalLevels, structureTypes } from '../../../shared/island/content.ts';
import * as buildings from './models/buildings.ts';
import * as creatures from './models/creatures.ts';
import type { Model } from './models/kit.ts';
import * as nature from './models/nature.ts';
import { paint } from './models/paint.ts';
import * as people from './models/people.ts';

export interface ObstacleLook {
  model: Model;
  /** In tiles. */
  height: number;
  /** The colour of what flies off when it is struck. */
  chips: number;
  light?: number;
  /** Keeps its heading, as it reads only from one side. */
  heading?: number;
}

export const obstacleLooks: Record<ObstacleKind, ObstacleLook> = {
  tree: { model: nature.pine, height: 2.1, chips: paint.paleLeaf },
  rock: { model: nature.rock, height: 0.7, chips: paint.stone },
  pillar: { model: nature.pillar, height: 1.5, chips: paint.paleStone },
  shell: { model: nature.shell, height: 0.4, chips: paint.gold, heading: 1.1 },
  wreckFront: { model: nature.wreckBow, height: 0.8, chips: paint.wood, heading: 0.3 },
  wreckBack: { model: nature.wreckStern, height: 1.6, chips: paint.wood, heading: 0.5 },
  fence: { model: nature.fence, height: 0.7, chips: paint.paleWood, heading: 0 },
  vine: { model: nature.vine, height: 0.2, chips: paint.darkLeaf },
  spikyBush: { model: nature.spikyBush, height: 0.6, chips: 0xff7fa8 },
  geyser: { model: nature.geyser, height: 0.4, chips: paint.darkStone, light: 0xff7a30 },
  chalice: { model: nature.chalice, height: 0.9, chips: paint.gold, light: 0x7dffd9 },
};

export type ShotKind = 'arrow' | 'cannonball' | 'lightning' | 'spark' | 'star' | 'claw' | 'slam';

/** A structure at one level. */
export interface StructureLook {
  body: Model;
  height: number;
  /** A tower's turning head, or the part of a trap that is spent. */
  head?: Model;
  headHeight?: number;
  /** A wall's link to its neighbour. */
  arm?: Model;
  shot?: ShotKind;
  light?: number;
}

const tower = (
  body: Model,
  head: Model,
  headHeight: number,
  shot: ShotKind,
  light: number,
): StructureLook => ({
  body,
  head,
  headHeight,
  height: headHeight + 0.5,
  shot,
  light,
});

const { deckHeights } = buildings;
const TORCH = 0xffa04a;

const structureDesigns: Record<StructureKind, (level: number) => StructureLook> = {
  wall: (level) => ({ body: buildings.wallPost(level), arm: buildings.wallArm(level), height: 0.9 }),
  tower1: (level) =>
    tower(buildings.archerTower(level), buildings.ballista, deckHeights.archer(level), 'arrow', TORCH),
  tower2: (level) =>
    tower(buildings.cannonTower(level), buildings.cannon, deckHeights.cannon(level), 'cannonball', TORCH),
  tower3: (level) =>
    tower(buildings.stormTower(level), buildings.stormGem, deckHeights.storm(level), 'lightning', 0xc08cff),
  trap1: () => ({ body: buildings.trapPlate, head: buildings.spikes, height: 0.3 }),
  trap2: () => ({ body: buildings.kegPlate, head: buildings.keg, height: 0.5 }),
  quarry: (level) => ({ body: buildings.quarry(level), height: 1.2 }),
  woodCutter: (level) => ({ body: buildings.woodCutter(level), height: 1, light: TORCH }),
};

const designed: Partial<Record<StructureKind, StructureLook[]>> = {};

export function structureLook(kind: StructureKind, level: number): StructureLook {
  designed[kind] ??= structureTypes[kind].levels.map((_, index) => structureDesigns[kind](index + 1));
  return designed[kind][level - 1] as StructureLook;
}

export const CRYSTAL_HEIGHT = 3;

export const crystalLooks = crystalLevels.map((_, index) => ({
  plinth: buildings.plinth(index + 1),
  gem: buildings.crystal(index + 1),
}));

export interface EnemyLook {
  model: Model;
  /** By tier, and round again. */
  tints: readonly number[];
  height: number;
  radius: number;
  shot: ShotKind;
  /** It whirls rather than faces the way it goes. */
  spins?: boolean;
}

export const enemyLooks: Record<EnemyKind, EnemyLook> = {
  crab: {
    model: creatures.crab,
    tints: [0xff5238, 0xff7a2e, 0xf0306a],
    height: 0.45,
    radius: 0.55,
    shot: 'claw',
  },
  eel: {
    model: creatures.eel,
    tints: [0x2fe0a0, 0x38c0ff, 0xb0f040],
    height: 0.75,
    radius: 0.5,
    shot: 'spark',
  },
  starfish: {
    model: creatures.starfish,
    tints: [0xffc02e, 0xff8ad0, 0xffe86a],
    height: 0.5,
    radius: 0.6,
    shot: 'star',
    spins: true,
  },
  boss: { model: creatures.boss, tints: [0xa23cd9], height: 2.6, radius: 1.6, shot: 'slam' },
};

export const weaponLooks: Record<WeaponKind, Model> = {
  axe: people.axe,
  bow: people.bow,
  sword: people.sword,
  trident: people.trident,
};

export const armourLooks: Record<ArmourKind, Model> = {
  shield: people.shield,
  helmet: people.helmet,
  chestplate: people.chestplate,
};

export const resourceColours: Record<Resource, number> = {
  gold: paint.gold,
  wood: 0xffd9a8,
  stone: 0xeef3ff,
};

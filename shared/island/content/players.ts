import { kindsOf } from './resources.ts';

export const playerRules = {
  health: 100,
  attack: 10,
  defence: 1,
  purse: { gold: 500, wood: 500, stone: 500 },
  colours: 8,
  swingTicks: 10,
  /** In tiles, from the player to the centre of a tile. */
  gatherReach: 1.9,
  buildReach: 9,
  respawnTicks: 120,
  /** The share of their gold that dying costs a player. */
  deathToll: 0.1,
  /** How long nothing can hurt a player who has just come back. */
  graceTicks: 60,
  /** A bed or clock may be followed by another in this last part of its time, so that there need be no gap. */
  renewalTicks: 20,
  /** Health regained each second, except at night. */
  healPerSecond: 2,
} as const;

export interface WeaponType {
  title: string;
  gold: number;
  /** Multiplies the player's attack. */
  attack: number;
  /** In tiles. */
  reach: number;
  /** How many enemies one swing hits. */
  targets: number;
  /** How long its arrow is in the air, if it shoots. */
  flightTicks?: number;
}

const weapons = {
  axe: { title: 'Axe', gold: 75, attack: 2, reach: 1.9, targets: 1 },
  bow: { title: 'Bow', gold: 200, attack: 3, reach: 7, targets: 1, flightTicks: 5 },
  sword: { title: 'Sword', gold: 300, attack: 4, reach: 2, targets: 2 },
  trident: { title: 'Trident', gold: 500, attack: 5, reach: 2.6, targets: 3 },
} satisfies Record<string, WeaponType>;

export type WeaponKind = keyof typeof weapons;
export const weaponTypes: Record<WeaponKind, WeaponType> = weapons;
export const weaponKinds = kindsOf(weapons);
export const bareHands: WeaponType = { title: 'Bare hands', gold: 0, attack: 1, reach: 1.6, targets: 1 };

/** Each piece has a slot of its own, and adds to the player's defence. */
export const armourTypes = {
  shield: { title: 'Shield', gold: 100, defence: 2 },
  helmet: { title: 'Helmet', gold: 200, defence: 3 },
  chestplate: { title: 'Chestplate', gold: 300, defence: 4 },
} satisfies Record<string, { title: string; gold: number; defence: number }>;

export type ArmourKind = keyof typeof armourTypes;
export const armourKinds = kindsOf(armourTypes);

export const itemTypes = {
  potion: { title: 'Potion', blurb: 'Full health at once', gold: 120, ticks: 0 },
  clock: { title: 'Clock', blurb: 'Nothing can hurt you for 5 s', gold: 80, ticks: 100 },
  bed: { title: 'Bed', blurb: 'Heals you over 15 s', gold: 60, ticks: 300 },
} satisfies Record<string, { title: string; blurb: string; gold: number; ticks: number }>;

export type ItemKind = keyof typeof itemTypes;
export const itemKinds = kindsOf(itemTypes);

/** All that the shop sells. */
export const wareTypes = { ...weapons, ...armourTypes, ...itemTypes };
export type WareKind = keyof typeof wareTypes;
export const wareKinds = kindsOf(wareTypes);

export const isWeapon = (ware: WareKind): ware is WeaponKind => ware in weapons;
export const isItem = (ware: WareKind): ware is ItemKind => ware in itemTypes;

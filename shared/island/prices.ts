import {
  crystalLevels,
  levelOf,
  type Price,
  type Purse,
  REPAIR_SHARE,
  type Resource,
  resourceKinds,
  SALE_SHARE,
  type StructureKind,
  structureTypes,
} from './content.ts';
import type { RefusalCode } from './refusals.ts';

interface Built {
  kind: StructureKind;
  level: number;
  health: number;
}

/** The first resource of which there is too little, as a refusal. */
export function shortfall(purse: Purse, price: Price): RefusalCode | undefined {
  const lacking = resourceKinds.find((resource) => purse[resource] < (price[resource] ?? 0));
  return lacking && `need_${lacking}`;
}

/** Nothing at the top level. */
export function upgradePrice({ kind, level }: Built): Price | undefined {
  const next = structureTypes[kind].levels[level];
  return next && { gold: next.gold };
}

/** Nothing at the top level. */
export function crystalPrice(level: number): Price | undefined {
  const next = crystalLevels[level];
  return next && { gold: next.gold };
}

export const purseOf = (amountOf: (resource: Resource) => number): Purse => ({
  gold: amountOf('gold'),
  wood: amountOf('wood'),
  stone: amountOf('stone'),
});

export function repairPrice(structure: Built): Purse {
  const { price } = structureTypes[structure.kind];
  const share = REPAIR_SHARE * (1 - structure.health / levelOf(structure).health);
  return purseOf((resource) => Math.ceil((price[resource] ?? 0) * share));
}

/** Part of all that was paid for it, and less if it is damaged. */
export function saleValue(structure: Built): Purse {
  const { price, levels } = structureTypes[structure.kind];
  const gold = levels
    .slice(0, structure.level)
    .reduce((sum, level) => sum + (level.gold ?? 0), price.gold ?? 0);
  const paid = { ...price, gold };
  const share = (SALE_SHARE * structure.health) / levelOf(structure).health;
  return purseOf((resource) => Math.floor((paid[resource] ?? 0) * share));
}

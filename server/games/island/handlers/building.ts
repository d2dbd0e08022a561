import type { InputOf } from '../../../../shared/island/commands.ts';
import { crystalMaxHealth, levelOf, type Price, structureTypes } from '../../../../shared/island/content.ts';
import { isTheirs } from '../../../../shared/island/party.ts';
import { isInBuildReach, placementRefusal } from '../../../../shared/island/placement.ts';
import {
  crystalPrice,
  repairPrice,
  saleValue,
  shortfall,
  upgradePrice,
} from '../../../../shared/island/prices.ts';
import type { RefusalCode } from '../../../../shared/island/refusals.ts';
import { addStructure, removeStructure, siteOf } from '../board.ts';
import { newStructure } from '../entities.ts';
import { resizeIsland } from '../nature.ts';
import { capped, earn, pay, strangerOf } from '../players.ts';
import type { Player, Structure } from '../world.ts';
import { inPlay, type Rule } from './handler.ts';

/** Takes the price, unless the player cannot pay it. */
export function charge(player: Player, price: Price): RefusalCode | undefined {
  const lacking = shortfall(player, price);
  if (!lacking) pay(player, price);
  return lacking;
}

/** Anyone near a structure may work on it. */
const onStructure = <Input extends { tile: number }>(rule: Rule<Input & { structure: Structure }>) =>
  inPlay<Input>((world, player, input, context) => {
    const { tile } = input;
    const structure = context.cache.tiles.structures.get(tile);
    if (!structure) return 'no_structure';
    if (!isInBuildReach(player, tile)) return 'too_far';
    context.cache.changes.structures.changed(structure);
    return rule(world, player, { ...input, structure }, context);
  });

/** Among friends, structures belong to everyone. A stranger may do this only to their own. */
const onOwnStructure = (rule: Rule<{ structure: Structure }>) =>
  onStructure((world, player, input, context) =>
    strangerOf(world, player.id) && !isTheirs(player.id, input.structure)
      ? 'not_yours'
      : rule(world, player, input, context),
  );

export const build = inPlay<InputOf<'build'>>((world, player, { kind, tile, rotation }, { cache }) => {
  const refusal = placementRefusal(siteOf(world, cache), player, kind, tile);
  if (refusal) return refusal;
  pay(player, structureTypes[kind].price);
  player.built = capped(player.built + 1);
  const structure = newStructure(kind, tile, { rotation });
  if (strangerOf(world, player.id)) structure.builder = player.id;
  addStructure(world, cache, structure);
});

function chargeForLevel(
  player: Player,
  price: Price | undefined,
  next: number,
  wanted = next,
): RefusalCode | undefined {
  if (!price) return 'top_level';
  return wanted === next ? charge(player, price) : 'level_changed';
}

export const upgrade = onStructure<InputOf<'upgrade'>>((_world, player, { structure, level }, { cache }) => {
  const refusal = chargeForLevel(player, upgradePrice(structure), structure.level + 1, level);
  if (refusal) return refusal;
  const damage = levelOf(structure).health - structure.health;
  structure.level++;
  // Or its builder could sell it, and keep another's gold.
  if (structure.builder && structure.builder !== player.id) structure.builder = 'shared';
  structure.health = levelOf(structure).health - damage;
  cache.tiles.note(structure.tile);
});

export const repair = onStructure((_world, player, { structure }) => {
  const { health } = levelOf(structure);
  const refusal = structure.health === health ? 'undamaged' : charge(player, repairPrice(structure));
  if (refusal) return refusal;
  structure.health = health;
});

export const sell = onOwnStructure((world, player, { structure }, { cache }) => {
  earn(player, saleValue(structure));
  removeStructure(world, cache, structure);
});

export const rotate = onOwnStructure((_world, _player, { structure }) => {
  structure.rotation = (structure.rotation + 1) % 4;
});

export const upgradeCrystal = inPlay<InputOf<'upgradeCrystal'>>((world, player, input, { cache, emit }) => {
  const { crystal } = world;
  const refusal = chargeForLevel(player, crystalPrice(crystal.level), crystal.level + 1, input?.level);
  if (refusal) return refusal;
  crystal.health += crystalMaxHealth(crystal.level + 1) - crystalMaxHealth(crystal.level);
  crystal.level++;
  resizeIsland(world, cache, crystal.level);
  emit({ type: 'island', change: 'grew', size: world.size });
});

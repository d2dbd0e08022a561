import { phaseAt } from '../../../../shared/island/clock.ts';
import type { InputOf } from '../../../../shared/island/commands.ts';
import {
  isItem,
  isWeapon,
  itemTypes,
  playerRules,
  type WareKind,
  wareTypes,
} from '../../../../shared/island/content.ts';
import { effectTicksLeft } from '../../../../shared/island/items.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import type { RefusalCode } from '../../../../shared/island/refusals.ts';
import { ownedCount } from '../players.ts';
import type { Player, World } from '../world.ts';
import { charge } from './building.ts';
import { inPlay } from './handler.ts';

function saleRefusal(world: World, player: Player, ware: WareKind): RefusalCode | undefined {
  if (phaseAt(world.clock, world.tick) === 'night') return 'shop_closed';
  if (isItem(ware)) return ownedCount(player, ware) >= islandLimits.itemsOfAKind ? 'too_many' : undefined;
  return ownedCount(player, ware) > 0 ? 'owned' : undefined;
}

export const buy = inPlay<InputOf<'buy'>>((world, player, { ware }) => {
  const refusal = saleRefusal(world, player, ware) ?? charge(player, { gold: wareTypes[ware].gold });
  if (refusal) return refusal;
  if (isItem(ware)) player.items[ware]++;
  else if (isWeapon(ware)) {
    player.weapons.push(ware);
    player.weapon = ware;
  } else player.armour.push(ware);
});

export const equip = inPlay<InputOf<'equip'>>((_world, player, { weapon }) => {
  if (!player.weapons.includes(weapon)) return 'not_owned';
  player.weapon = weapon;
});

export const use = inPlay<InputOf<'use'>>((world, player, { item }) => {
  if (player.items[item] === 0) return 'not_owned';
  if (effectTicksLeft(player, item, world.tick) > playerRules.renewalTicks) return 'in_effect';
  if (item !== 'clock' && player.health === playerRules.health) return 'full_health';
  player.items[item]--;
  const until = world.tick + itemTypes[item].ticks;
  if (item === 'potion') player.health = playerRules.health;
  else if (item === 'bed') player.restingUntil = until;
  else player.invincibleUntil = until + 1;
});

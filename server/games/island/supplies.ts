// What a stranger arrives with. All of it comes out of the island's supplies, so that however often people come and
// go, under whatever names, an island is given no more than a full party would bring, and one more share each day.
import { dayAt } from '../../../shared/island/clock.ts';
import {
  lateGear,
  type Purse,
  playerRules,
  type Resource,
  resourceKinds,
  strangerRules,
} from '../../../shared/island/content.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { purseOf } from '../../../shared/island/prices.ts';
import { capped } from './players.ts';
import { MAX_PLAYERS, type Player, type World } from './world.ts';

const shareOf = (resource: Resource, day: number): number =>
  Math.min(
    strangerRules.mostSupplies,
    playerRules.purse[resource] + strangerRules.suppliesPerDay * (day - 1),
  );

/** Adds the shares of the days since they were last looked at, so that dawn has nothing to do. */
function restock(world: World): Purse & { day: number } {
  const day = capped(dayAt(world.clock, world.tick));
  const last = world.supplies ?? { day: 1, ...purseOf((resource) => MAX_PLAYERS * shareOf(resource, 1)) };
  const days = Math.max(0, day - last.day);
  world.supplies = { day, ...purseOf((resource) => capped(last[resource] + days * shareOf(resource, day))) };
  return world.supplies;
}

/** A newcomer gets the day's share. One who has been here before gets only what they left. */
export function supply(world: World, player: Player, account: number): void {
  const supplies = restock(world);
  const left = world.departed?.find((each) => each.account === account);
  if (left) world.departed = world.departed?.filter((each) => each !== left);
  for (const resource of resourceKinds) {
    player[resource] = Math.min(supplies[resource], left?.[resource] ?? shareOf(resource, supplies.day));
    supplies[resource] -= player[resource];
  }
  const given = lateGear.filter(({ day }) => day <= supplies.day);
  const weapons = given.flatMap(({ weapon }) => weapon ?? []);
  player.weapons = [...new Set([...player.weapons, ...weapons, ...(left?.weapons ?? [])])];
  player.weapon = player.weapons.at(-1) ?? null;
  player.armour = [...new Set([...given.map(({ armour }) => armour), ...(left?.armour ?? [])])];
}

export function takeBack(world: World, player: Player, account: number): void {
  const supplies = restock(world);
  for (const resource of resourceKinds) supplies[resource] = capped(supplies[resource] + player[resource]);
  const { gold, wood, stone, weapons, armour } = player;
  world.departed = [...(world.departed ?? []), { account, gold, wood, stone, weapons, armour }].slice(
    -islandLimits.departed,
  );
}

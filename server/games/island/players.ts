import {
  armourTypes,
  bareHands,
  isItem,
  isWeapon,
  type Price,
  playerRules,
  resourceKinds,
  type WareKind,
  type WeaponType,
  weaponTypes,
} from '../../../shared/island/content.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { footings } from '../../../shared/island/movement.ts';
import { islandRadii, tileAt, tileX, tileY } from '../../../shared/island/terrain.ts';
import type { Cache, IslandContext } from './cache/cache.ts';
import { atRest, HOME, newPlayer } from './entities.ts';
import { offsetsWithin } from './nearby.ts';
import type { Player, World } from './world.ts';

/** Counts stop at the most that a save holds. */
export const capped = (amount: number): number => Math.min(amount, islandLimits.amount);

export const playerOf = (world: World, id: string): Player | undefined =>
  world.players.find((player) => player.id === id);

export const presentCount = (world: World): number =>
  Math.max(
    1,
    world.players.reduce((count, player) => count + Number(player.present), 0),
  );

export const weaponOf = ({ weapon }: Player): WeaponType => (weapon ? weaponTypes[weapon] : bareHands);
export const attackOf = (player: Player): number => capped(player.attack * weaponOf(player).attack);
export const defenceOf = (player: Player): number =>
  player.armour.reduce((sum, piece) => sum + armourTypes[piece].defence, player.defence);

/** Whether enemies go for this player. */
export const isExposed = (player: Player): boolean => player.present && player.ready && player.health > 0;

export function earn(player: Player, gain: Price): void {
  for (const resource of resourceKinds) player[resource] = capped(player[resource] + (gain[resource] ?? 0));
}

export function pay(player: Player, price: Price): void {
  for (const resource of resourceKinds) player[resource] -= price[resource] ?? 0;
}

/** Side by side at first, since a character hides the one north of it. */
const homeOffsets = [0, 1, -1, 2, -2, ...offsetsWithin(islandRadii[1])];

/** To an open tile near home on which no friend stands. */
export function sendHome(world: World, cache: Cache, player: Player): void {
  const home = tileAt(HOME.x, HOME.y);
  const isFree = (tile: number) =>
    cache.tiles.footingAt(tile) === footings.open &&
    !cache.tiles.obstacles.has(tile) &&
    !world.players.some((other) => other !== player && other.present && tileAt(other.x, other.y) === tile);
  const tile = home + (homeOffsets.find((offset) => isFree(home + offset)) ?? 0);
  player.x = tileX(tile);
  player.y = tileY(tile);
  player.walk.trail = [];
}

export const isStranded = (cache: Cache, { x, y }: Player): boolean =>
  cache.tiles.footingAt(tileAt(x, y)) === footings.solid;

/** An absent player keeps their colour too. */
export const isColourTaken = (world: World, player: Player, colour: number): boolean =>
  world.players.some((other) => other !== player && other.colour === colour);

function setPresence(player: Player, present: boolean): void {
  player.present = present;
  player.ready = false;
  player.callsNight = false;
  player.acting = 'no';
  player.walk = atRest(player.walk.seq);
}

export function join(
  world: World,
  { id, name }: { id: string; name: string },
  { cache }: IslandContext,
): void {
  const known = playerOf(world, id);
  const player = known ?? newPlayer(id, name);
  if (!known) world.players.push(player);
  // There are as many colours as places, so one is free. Two players of an older save may share theirs.
  while (isColourTaken(world, player, player.colour))
    player.colour = (player.colour + 1) % playerRules.colours;
  player.name = name;
  setPresence(player, true);
  if (!known || isStranded(cache, player)) sendHome(world, cache, player);
}

export function leave(world: World, id: string): void {
  const player = playerOf(world, id);
  if (player) setPresence(player, false);
}

export function ownedCount(player: Player, ware: WareKind): number {
  if (isItem(ware)) return player.items[ware];
  return Number(isWeapon(ware) ? player.weapons.includes(ware) : player.armour.includes(ware));
}

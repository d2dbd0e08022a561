import {
  armourTypes,
  bareHands,
  itemKinds,
  type Price,
  resourceKinds,
  strangerRules,
  type WareKind,
  type WeaponType,
  weaponTypes,
} from '../../../shared/island/content.ts';
import { islandLimits } from '../../../shared/island/limits.ts';
import { footings } from '../../../shared/island/movement.ts';
import type { Keeper } from '../../../shared/island/party.ts';
import { islandRadii, tileAt, tileX, tileY } from '../../../shared/island/terrain.ts';
import type { Cache } from './cache/cache.ts';
import { HOME } from './entities.ts';
import { offsetsWithin } from './nearby.ts';
import type { Player, Stranger, World } from './world.ts';

/** Counts stop at the most that a save holds. */
export const capped = (amount: number): number => Math.min(amount, islandLimits.amount);

export const playerOf = (world: World, id: string): Player | undefined =>
  world.players.find((player) => player.id === id);

export const strangerOf = (world: World, id: string): Stranger | undefined =>
  world.strangers?.find((stranger) => stranger.id === id);

/** Quick play made this island, so everyone on it is a stranger. */
export const hasNoOwner = ({ strangers }: World): boolean =>
  strangers?.some(({ visitor }) => !visitor) ?? false;

export const keepersOf = (world: World): Keeper[] =>
  world.players.map(({ id, present, callsNight }) => ({
    id,
    present,
    callsNight,
    stranger: strangerOf(world, id),
  }));

/** Notes a deed that shows that the player is at the keys. */
export function noteActive(world: World, { id }: Player): void {
  const stranger = strangerOf(world, id);
  if (!stranger) return;
  stranger.activeTick = world.tick;
  stranger.idle = false;
}

/** Whether a player makes waves larger and shares their gold. A stranger who does nothing would only be a burden. */
export function takesPart(world: World, { id, present, ready }: Player): boolean {
  const stranger = strangerOf(world, id);
  return present && (!stranger || (ready && world.tick < stranger.activeTick + strangerRules.uncountedTicks));
}

export const partySize = (world: World): number =>
  Math.max(
    1,
    world.players.reduce((count, player) => count + Number(takesPart(world, player)), 0),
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

/** How many the player has of each ware that they have at all. */
export function ownedBy({ weapons, armour, items }: Player): Record<string, number> {
  const owned: Record<string, number> = {};
  for (const weapon of weapons) owned[weapon] = 1;
  for (const piece of armour) owned[piece] = 1;
  for (const item of itemKinds) if (items[item] > 0) owned[item] = items[item];
  return owned;
}

export const ownedCount = (player: Player, ware: WareKind): number => ownedBy(player)[ware] ?? 0;

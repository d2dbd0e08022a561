// Players arriving and leaving.
import { playerRules } from '../../../shared/island/content.ts';
import type { Unseating } from '../../../shared/island/events.ts';
import type { Role } from '../../define-game/game-api.ts';
import type { IslandContext } from './cache/cache.ts';
import { atRest, newPlayer } from './entities.ts';
import {
  hasNoOwner,
  isColourTaken,
  isStranded,
  noteActive,
  playerOf,
  sendHome,
  strangerOf,
} from './players.ts';
import { supply, takeBack } from './supplies.ts';
import type { Player, Stranger, World } from './world.ts';

function setPresence(player: Player, present: boolean): void {
  player.present = present;
  player.ready = false;
  player.callsNight = false;
  player.acting = 'no';
  player.walk = atRest(player.walk.seq);
}

/** FNV-1a. An account's own id may be an email address, which has no place in a save. */
const hashOf = (text: string): number =>
  [...text].reduce(
    (hash, letter) => Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 0x0100_0193),
    0x811c_9dc5 | 0,
  );

function addStranger(world: World, id: string, visitor: boolean, { accountOf }: IslandContext): Stranger {
  const { tick } = world;
  const account = hashOf(accountOf(id) ?? id);
  const stranger = { id, visitor, account, sinceTick: tick, activeTick: tick, idle: false, voters: [] };
  world.strangers = [...(world.strangers ?? []), stranger];
  return stranger;
}

function dropStranger(world: World, id: string): void {
  if (!world.strangers) return;
  world.strangers = world.strangers.filter((stranger) => stranger.id !== id);
  for (const stranger of world.strangers) stranger.voters = stranger.voters.filter((voter) => voter !== id);
}

/** A copy of an island that had no owner now has one, whose friends must be able to come and to stay. */
function adopt(world: World, { setOpen, clearAlarm }: IslandContext): void {
  delete world.strangers;
  setOpen(true);
  clearAlarm('end');
}

export function join(
  world: World,
  { id, name }: { id: string; name: string },
  context: IslandContext,
  role: Role,
): void {
  const known = playerOf(world, id);
  const player = known ?? newPlayer(id, name);
  if (!known) world.players.push(player);
  // There are as many colours as places, so one is free. Two players of an older save may share theirs.
  while (isColourTaken(world, player, player.colour))
    player.colour = (player.colour + 1) % playerRules.colours;
  player.name = name;
  setPresence(player, true);
  if (!known || isStranded(context.cache, player)) sendHome(world, context.cache, player);

  if (role !== 'stranger' && hasNoOwner(world)) adopt(world, context);
  if (role === 'friend') dropStranger(world, id);
  else if (strangerOf(world, id)) noteActive(world, player);
  else {
    const { account } = addStranger(world, id, role === 'visitor', context);
    if (!known) supply(world, player, account);
    context.emit({ type: 'arrived', character: id });
  }
}

export function leave(world: World, id: string): void {
  const player = playerOf(world, id);
  if (player) setPresence(player, false);
}

/** Takes a stranger off the island, and lets a newcomer have their seat. What they built stays. */
export function unseat(
  world: World,
  context: IslandContext,
  { id, account }: Stranger,
  why: Unseating,
): void {
  const player = playerOf(world, id) as Player;
  takeBack(world, player, account);
  world.players.splice(world.players.indexOf(player), 1);
  dropStranger(world, id);
  for (const structure of world.structures) {
    if (structure.builder !== id) continue;
    structure.builder = why === 'voted' ? 'ousted' : 'shared';
    context.cache.changes.structures.changed(structure);
  }
  context.emit({ type: 'unseated', character: id, name: player.name, why });
  context.freeSeat(id, { ban: why === 'voted' });
}

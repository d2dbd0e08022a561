import { wareKinds } from '../../../shared/island/content.ts';
import { STEPS_PER_TICK } from '../../../shared/island/movement.ts';
import { type IslandView, PlayerView } from '../../../shared/island/view.ts';
import { type Changes, playerParts, WHOLE_PLAYER } from './cache/changes.ts';
import { attackOf, defenceOf, ownedCount } from './players.ts';
import { isWalking } from './systems/walking.ts';
import type { Player, World } from './world.ts';

function showGear(player: Player, shown: PlayerView): void {
  shown.attack = attackOf(player);
  shown.defence = defenceOf(player);
  shown.weapon = player.weapon ?? '';
  for (const ware of wareKinds) {
    const count = ownedCount(player, ware);
    if (count > 0) shown.owned.set(ware, count);
    else if (shown.owned.has(ware)) shown.owned.delete(ware);
  }
}

function showParts(tick: number, player: Player, shown: PlayerView, stale: number): void {
  if (stale & playerParts.walk) {
    shown.x = player.x;
    shown.y = player.y;
    shown.hasteSteps = player.hasteSteps;
    shown.seq = player.walk.seq;
    shown.stepOrigin = isWalking(player.walk) ? tick * STEPS_PER_TICK - player.walk.steps : 0;
  }
  if (stale & playerParts.swing) {
    shown.ready = player.ready;
    shown.facing = player.facing;
    shown.swungTick = player.swungTick;
    shown.target = player.target;
    shown.kills = player.kills;
    shown.gathered = player.gathered;
    shown.wood = player.wood;
    shown.stone = player.stone;
  }
  if (stale & playerParts.gold) shown.gold = player.gold;
  if (stale & playerParts.health) shown.health = player.health;
  if (stale & playerParts.rest) {
    shown.name = player.name;
    shown.colour = player.colour;
    shown.present = player.present;
    shown.callsNight = player.callsNight;
    shown.respawnTick = player.respawnTick;
    shown.invincibleUntil = player.invincibleUntil;
    shown.restingUntil = player.restingUntil;
    shown.built = player.built;
    shown.deaths = player.deaths;
    showGear(player, shown);
  }
}

/** Players are only ever added, so their entries keep the world's order. */
export function showPlayers({ tick, players }: World, view: IslandView, { shownPlayers }: Changes): void {
  while (shownPlayers.length < players.length) {
    const { id } = players[shownPlayers.length] as Player;
    if (!view.players.has(id)) view.players.set(id, new PlayerView());
    shownPlayers.push({ id, shown: view.players.get(id) as PlayerView, stale: WHOLE_PLAYER });
  }
  shownPlayers.forEach((entry, slot) => {
    if (entry.stale !== 0) showParts(tick, players[slot] as Player, entry.shown, entry.stale);
    entry.stale = 0;
  });
}

import { enemyStat, playerRules } from '../../../shared/island/content.ts';
import { removeEnemy, removeStructure } from './board.ts';
import type { Cache, IslandContext } from './cache/cache.ts';
import { capped, defenceOf, isExposed, noteActive, partySize, takesPart } from './players.ts';
import { endGame } from './systems/outcome.ts';
import type { Enemy, Player, Structure, World } from './world.ts';

export function hurtPlayer(world: World, context: IslandContext, player: Player, attack: number): void {
  if (!isExposed(player) || world.tick < player.invincibleUntil) return;
  const damage = Math.max(1, Math.round(attack / Math.max(1, defenceOf(player))));
  player.health = Math.max(0, player.health - damage);
  if (player.health > 0) return;
  const goldLost = Math.floor(player.gold * playerRules.deathToll);
  player.gold -= goldLost;
  player.deaths = capped(player.deaths + 1);
  player.respawnTick = world.tick + playerRules.respawnTicks;
  player.restingUntil = 0;
  player.hasteSteps = 0;
  player.walk.trail = [];
  context.emit({ type: 'died', character: player.id, goldLost });
}

export function hurtStructure(world: World, cache: Cache, structure: Structure, damage: number): void {
  structure.health -= damage;
  cache.changes.structures.changed(structure);
  if (structure.health > 0) return;
  removeStructure(world, cache, structure);
  world.losses = capped(world.losses + 1);
}

/** Everyone who takes part shares the gold, so friends do not race for the last hit. */
function payBounty(world: World, enemy: Enemy): void {
  const share = Math.ceil(enemyStat(enemy, 'gold') / partySize(world));
  for (const player of world.players) {
    if (!takesPart(world, player)) continue;
    player.gold = capped(player.gold + share);
  }
}

export function hurtEnemy(
  world: World,
  context: IslandContext,
  enemy: Enemy,
  damage: number,
  by?: Player,
): void {
  const { cache } = context;
  enemy.health -= Math.max(1, damage);
  if (enemy.health > 0) {
    cache.changes.enemies.changed(enemy);
    return;
  }
  removeEnemy(cache, enemy);
  payBounty(world, enemy);
  world.kills = capped(world.kills + 1);
  if (by) {
    by.kills = capped(by.kills + 1);
    noteActive(world, by);
  }
  const { wave, days } = world;
  if (wave.bossTier > 0 || cache.enemies.bosses.length > 0) return;
  if (enemy.kind === 'boss' && days > 0 && wave.day >= days) endGame(world, context, 'won');
  else if (world.enemies.length === 0 && wave.left === 0) context.emit({ type: 'cleared', day: wave.day });
}

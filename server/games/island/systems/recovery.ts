import { phaseAt } from '../../../../shared/island/clock.ts';
import { itemTypes, obstacleTypes, playerRules } from '../../../../shared/island/content.ts';
import { tileAt } from '../../../../shared/island/terrain.ts';
import { TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import type { IslandContext } from '../cache/cache.ts';
import { hurtPlayer } from '../damage.ts';
import { sendHome } from '../players.ts';
import type { Player, World } from '../world.ts';

const HAZARD_EVERY_TICKS = TICKS_PER_SECOND / 2;
const BED_TICKS_PER_HEALTH = itemTypes.bed.ticks / playerRules.health;

function respawn(world: World, { cache }: IslandContext, player: Player): void {
  player.health = playerRules.health;
  player.respawnTick = 0;
  player.invincibleUntil = world.tick + playerRules.graceTicks;
  sendHome(world, cache, player);
}

function healingOf({ clock, tick }: World, { restingUntil, present }: Player): number {
  const fromBed = tick <= restingUntil && (restingUntil - tick) % BED_TICKS_PER_HEALTH === 0 ? 1 : 0;
  const byDay = present && tick % TICKS_PER_SECOND === 0 && phaseAt(clock, tick) !== 'night';
  return fromBed + (byDay ? playerRules.healPerSecond : 0);
}

/** Respawning, healing, and ground that hurts. */
export function tendPlayers(world: World, context: IslandContext): void {
  const { cache } = context;
  for (const player of world.players) {
    if (player.health === 0) {
      if (world.tick >= player.respawnTick) respawn(world, context, player);
      continue;
    }
    const healing = player.health < playerRules.health ? healingOf(world, player) : 0;
    if (healing > 0) player.health = Math.min(playerRules.health, player.health + healing);
    if (world.tick % HAZARD_EVERY_TICKS !== 0) continue;
    const underfoot = cache.tiles.obstacles.get(tileAt(player.x, player.y));
    const hurts = underfoot && obstacleTypes[underfoot.kind].hurts;
    if (hurts) hurtPlayer(world, context, player, hurts);
  }
}

import { dayAt, phaseAt, readClock } from '../../../../shared/island/clock.ts';
import {
  crystalMaxHealth,
  crystalRules,
  enemyStat,
  levelOf,
  resourceKinds,
  structureTypes,
} from '../../../../shared/island/content.ts';
import { isCarried, tallyCalls } from '../../../../shared/island/party.ts';
import { TICK_MS } from '../../../define-game/game-api.ts';
import { shiftClock } from '../board.ts';
import type { IslandContext } from '../cache/cache.ts';
import { regrow, resizeIsland } from '../nature.ts';
import { capped, earn, keepersOf } from '../players.ts';
import type { World } from '../world.ts';
import { planWave } from './waves.ts';

function turnTide(world: World, context: IslandContext): void {
  const { crystal, size } = world;
  const sinks = crystal.health < crystalRules.sinksUnder && size > 0;
  const rises = crystal.health >= crystalRules.risesFrom && size < crystal.level;
  if (!sinks && !rises) return;
  const standing = world.structures.length;
  resizeIsland(world, context.cache, sinks ? size - 1 : size + 1);
  world.losses = capped(world.losses + standing - world.structures.length);
  context.emit({ type: 'island', change: sinks ? 'sank' : 'grew', size: world.size });
}

function workStructures(world: World, { cache, emit }: IslandContext): void {
  const income = { gold: 0, wood: 0, stone: 0 };
  for (const structure of world.structures) {
    const { role, produces } = structureTypes[structure.kind];
    if (produces) income[produces] += levelOf(structure).income ?? 0;
    if (role !== 'trap') continue;
    structure.firedTick = 0;
    cache.changes.structures.changed(structure);
  }
  if (resourceKinds.every((resource) => income[resource] === 0)) return;
  for (const player of world.players) earn(player, income);
  emit({ type: 'income', ...income });
}

/** Moves the clock so that the next tick is the first of dusk. */
function skipToDusk(world: World): void {
  const { clock, tick } = world;
  const { sinceDawnMs } = readClock(clock, tick);
  shiftClock(world, Math.max(0, clock.dawnMs + clock.dayMs - sinceDawnMs - TICK_MS));
}

/** Ends the day, if enough players have called the night. */
export function heedCalls(world: World): void {
  if (isCarried(tallyCalls(keepersOf(world)))) skipToDusk(world);
}

function beginDawn(world: World, context: IslandContext): void {
  turnTide(world, context);
  workStructures(world, context);
  regrow(world, context.cache);
  world.checkpointDue = true;
}

function beginDusk(world: World): void {
  world.checkpointDue = false;
  for (const player of world.players) player.callsNight = false;
}

/** If so many blows from each enemy would break the crystal, a retry from here would be lost again. */
const DANGER_BLOWS = 10;

function isInDanger({ scenario, enemies, crystal }: World): boolean {
  if (scenario) return false;
  return DANGER_BLOWS * enemies.reduce((sum, enemy) => sum + enemyStat(enemy, 'damage'), 0) >= crystal.health;
}

/** A phase begins on the tick whose time is first within it, so loading a world begins none. */
export function passTime(world: World, context: IslandContext): void {
  const { clock, tick, crystal } = world;
  const phase = phaseAt(clock, tick);
  const began = phase !== phaseAt(clock, tick - 1);
  const day = dayAt(clock, tick);
  if (began) context.emit({ type: 'phase', phase, day });
  if (began && phase === 'dawn') beginDawn(world, context);
  if (began && phase === 'dusk') beginDusk(world);
  if (began && phase === 'night') context.mark(`Wave of night ${day}`, 'wave');
  // The first tick is a point to retry from too, or a defeat in the first night would have none.
  if (tick === 1 && !world.scenario)
    context.checkpoint(phase === 'dawn' ? `Dawn of day ${day}` : `Day ${day}`);
  if (world.checkpointDue && !isInDanger(world)) {
    world.checkpointDue = false;
    context.checkpoint(`Dawn of day ${day}`);
  }
  if ((phase === 'dusk' || phase === 'night') && world.wave.day !== day) planWave(world, context, day);
  if (phase !== 'night' && tick % crystalRules.healEveryTicks === 0 && crystal.health > 0) {
    crystal.health = Math.min(crystalMaxHealth(crystal.level), crystal.health + crystalRules.heal);
  }
}

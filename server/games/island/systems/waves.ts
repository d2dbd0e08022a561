import { readClock } from '../../../../shared/island/clock.ts';
import {
  difficultyTypes,
  type EnemyKind,
  enemyKinds,
  enemyTypes,
  MAX_TIER,
  waveRules,
} from '../../../../shared/island/content.ts';
import { FACINGS, facingVector } from '../../../../shared/island/facing.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { CENTRE, coastRadius, tileAt } from '../../../../shared/island/terrain.ts';
import { pick, random, randomInt, TICK_MS } from '../../../define-game/game-api.ts';
import { addEnemy } from '../board.ts';
import type { IslandContext } from '../cache/cache.ts';
import { newEnemy } from '../entities.ts';
import { partySize } from '../players.ts';
import { MAX_BEARINGS, type World } from '../world.ts';

/** In tiles: how far out enemies surface, and how far to either side of their bearing. */
const OFFSHORE = 3;
const SPREAD = 4;

export const hasStandingArmy = ({ scenario }: World): boolean => scenario === 'siege' || scenario === 'horde';

export function waveSize(world: World, day: number): number {
  const { first, growth, swell, perPlayer, largest } = waveRules;
  const alone = first + growth * (day - 1) + swell * (day - 1) * (day - 1);
  const company = 1 + perPlayer * (partySize(world) - 1);
  return Math.min(largest, Math.round(alone * company * difficultyTypes[world.difficulty].wave));
}

const bossTierOn = (world: World, day: number): number =>
  Math.min(MAX_TIER, day + waveRules.bossTiersPerPlayer * (partySize(world) - 1));

/** More sides on later nights and with more players, but never the same side twice. */
function chooseBearings(world: World, day: number): number[] {
  const count = Math.min(MAX_BEARINGS, Math.ceil((day + partySize(world) - 1) / 2));
  const sides = Array.from({ length: 8 }, (_, side) => (side * FACINGS) / 8);
  return Array.from(
    { length: count },
    () => sides.splice(randomInt(world, 0, sides.length - 1), 1)[0] as number,
  );
}

export function planWave(world: World, context: IslandContext, day: number): void {
  if (hasStandingArmy(world)) return;
  const { untilNightMs, untilDawnMs } = readClock(world.clock, world.tick);
  const startTick = world.tick + Math.ceil(untilNightMs / TICK_MS);
  const endTick = startTick + Math.floor(((untilDawnMs - untilNightMs) * waveRules.spawnShare) / TICK_MS);
  const boss = (world.days > 0 && day >= world.days) || day % waveRules.bossEveryNights === 0;
  const bossTier = boss ? bossTierOn(world, day) : 0;
  const size = waveSize(world, day);
  const bearings = chooseBearings(world, day);
  world.wave = { day, size, left: size, bossTier, bearings, startTick, endTick };
  context.emit({ type: 'wave', day, size, bearings: [...bearings], boss });
}

/** Cuts what has yet to land to the party as it now is, so that nobody can call up a large wave and then walk away. */
export function easeWave(world: World): void {
  const { wave } = world;
  if (wave.left === 0 || wave.day === 0) return;
  // One is left to come, since it is the last kill that clears a wave.
  const spared = Math.min(wave.left - 1, wave.size - waveSize(world, wave.day));
  if (spared <= 0) return;
  wave.size -= spared;
  wave.left -= spared;
  wave.bossTier = Math.min(wave.bossTier, bossTierOn(world, wave.day));
}

/** A tile of sea, off the coast in about this direction. */
export function landingTile(world: World, bearing: number): number {
  const ahead = facingVector(bearing);
  const aside = ((random(world) * 2 - 1) * SPREAD) / coastRadius(world.size, ahead.x, ahead.y);
  const dx = ahead.x - ahead.y * aside;
  const dy = ahead.y + ahead.x * aside;
  const scale = (coastRadius(world.size, dx, dy) + OFFSHORE) / Math.sqrt(1 + aside * aside);
  return tileAt(CENTRE + dx * scale, CENTRE + dy * scale);
}

const kindsOnNight = (day: number): EnemyKind[] =>
  enemyKinds.flatMap((kind) => {
    const { firstNight, share } = enemyTypes[kind];
    return Array<EnemyKind>(day >= firstNight ? share : 0).fill(kind);
  });

/** The share of a wave that has landed, by the share of its time that has passed. */
function landedShare(progress: number): number {
  const { surges, surgeShare } = waveRules;
  const done = Math.floor(progress * surges);
  return (done + Math.min(1, (progress * surges - done) / surgeShare)) / surges;
}

/** Enemies come between the wave's first tick and its last, and the boss half-way through. */
export function landWave(world: World, context: IslandContext): void {
  const { wave, tick, enemies } = world;
  if ((wave.left === 0 && wave.bossTier === 0) || tick < wave.startTick) return;
  const progress = Math.min(1, (tick - wave.startTick + 1) / (wave.endTick - wave.startTick + 1));
  const land = (kind: EnemyKind, tier: number) => {
    const tile = landingTile(world, wave.bearings[wave.left % wave.bearings.length] as number);
    addEnemy(world, context.cache, newEnemy(world, kind, tile, tier));
  };
  while (wave.size - wave.left < wave.size * landedShare(progress) && enemies.length < islandLimits.enemies) {
    const day = Math.max(1, wave.day);
    land(pick(world, kindsOnNight(day)), Math.min(MAX_TIER, day));
    wave.left--;
  }
  if (wave.bossTier === 0 || progress < 0.5 || enemies.length >= islandLimits.enemies) return;
  land('boss', wave.bossTier);
  wave.bossTier = 0;
  context.emit({ type: 'boss' });
}

import { cycleMs, dayAt, phaseAt, phases } from '../../../../shared/island/clock.ts';
import { crystalLevels, crystalMaxHealth } from '../../../../shared/island/content.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { CRYSTAL_TILE, tileAt } from '../../../../shared/island/terrain.ts';
import { type ForeignWorld, type SaveFile, TICK_MS } from '../../../define-game/game-api.ts';
import { buildCache } from '../cache/cache.ts';
import { bareWorld } from '../entities.ts';
import { isStranded } from '../players.ts';
import type { World } from '../world.ts';
import { type Folder, readFolder, type Tuple } from './folder.ts';
import { Notes } from './notes.ts';
import { fromScreen, scaleOf, shown } from './places.ts';
import { readPlayer, unnamedPlayer } from './read-player.ts';
import { readThings } from './read-things.ts';

/** The same folder always gives the same world. */
const SEED = 1;

/** Only these fields are trusted. The others changed their meaning between versions, and can disagree. */
function readGameData(world: World, saved: NonNullable<Folder['GameData']>, notes: Notes): void {
  const { clock } = world;
  const { config, currentDayNumber = 0, currentDayMillis = 0 } = saved;
  const { shortestPhaseMs: shortest, longestPhaseMs: longest } = islandLimits;
  for (const phase of phases) {
    const field = `${phase}Length` as const;
    clock[`${phase}Ms`] = notes.fitOr(clock[`${phase}Ms`], field, config?.[field], shortest, longest);
  }
  world.days = notes.fitOr(world.days, 'maxDays', config?.maxDays, 0, islandLimits.days);
  const cycle = cycleMs(clock);
  const sinceDawnMs = notes.fit('currentDayMillis', currentDayMillis, 0, islandLimits.amount);
  const lastDay = Math.floor((islandLimits.amount * TICK_MS - sinceDawnMs) / cycle);
  clock.offsetMs = notes.fit('currentDayNumber', currentDayNumber, 0, lastDay) * cycle + sinceDawnMs;
  notes.unknownFields(config);

  const [day, phase] = [dayAt(clock, 0), phaseAt(clock, 0)];
  if (sinceDawnMs >= cycle) notes.add(`currentDayMillis is longer than a day, so it runs on into day ${day}`);
  const status = saved.currentCycleStatus?.toLowerCase();
  if (phases.some((each) => each === status) && status !== phase) {
    notes.add(`The save calls it ${status}, but by its time of day it is ${phase}`);
  }
  if (phase !== 'night') return;
  world.wave.day = day;
  notes.add("Tonight's wave counts as landed, so no more enemies come before dawn");
}

function readCrystal(world: World, saved: Tuple, notes: Notes): void {
  const level = notes.fit("the crystal's level", saved.level ?? 0, 1, crystalLevels.length);
  const health = notes.fit("the crystal's health", saved.health ?? 0, 0, crystalMaxHealth(level));
  world.crystal = { level, health };
  world.size = level;
  const point = saved.position && fromScreen(saved.position, scaleOf([saved], notes, 'Crystal.json'));
  if (point && tileAt(point.x, point.y) !== CRYSTAL_TILE)
    notes.add('Moved the crystal to the centre', `from ${shown(point)}`);
  notes.unknownFields(saved, saved.position);
  if (health > 0) return;
  world.outcome = 'lost';
  notes.add('The crystal has no health left, so the game is lost');
}

export function readAtlantis(files: readonly SaveFile[]): ForeignWorld<World> | undefined {
  const notes = new Notes();
  const folder = readFolder(files, notes);
  if (!folder) return undefined;
  const world = bareWorld(SEED);
  if (folder.GameData) readGameData(world, folder.GameData, notes);
  if (folder.Crystal) readCrystal(world, folder.Crystal, notes);
  readThings(world, folder, notes);
  const player = folder.Player ? readPlayer(folder.Player, notes) : unnamedPlayer();
  world.players.push(player);
  if (isStranded(buildCache(world), player)) {
    notes.add('The player stands in the sea or in something solid, and starts by the crystal');
  }
  notes.add(`The save has no difficulty, so it is ${world.difficulty}`);
  return { world, characters: [{ id: player.id, name: player.name }], notes: notes.lines };
}

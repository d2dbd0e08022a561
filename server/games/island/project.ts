import { enemyStat } from '../../../shared/island/content.ts';
import { EnemyView, type IslandView, ObstacleView, StructureView } from '../../../shared/island/view.ts';
import type { Cache } from './cache/cache.ts';
import type { Changes } from './cache/changes.ts';
import { showPlayers } from './project-players.ts';
import type { World } from './world.ts';

function showIsland(world: World, view: IslandView): void {
  const { wave } = world;
  Object.assign(view.clock, world.clock);
  view.difficulty = world.difficulty;
  view.days = world.days;
  view.outcome = world.outcome;
  view.scenario = world.scenario ?? '';
  view.size = world.size;
  view.crystal.level = world.crystal.level;
  view.wave.day = wave.day;
  view.wave.size = wave.size;
  view.wave.left = wave.left;
  view.wave.boss = wave.bossTier > 0;
  if (view.wave.bearings.join() === wave.bearings.join()) return;
  view.wave.bearings.clear();
  view.wave.bearings.push(...wave.bearings);
}

function showEnemy(view: IslandView, { enemies, changes: { shownEnemies } }: Cache, id: number): void {
  const enemy = enemies.get(id);
  if (!enemy) {
    if (shownEnemies.delete(id)) view.enemies.delete(String(id));
    return;
  }
  const known = shownEnemies.get(id);
  const shown = known ?? new EnemyView();
  shown.enraged = enemy.enraged;
  shown.from = enemy.from;
  shown.to = enemy.to;
  shown.startTick = enemy.startTick;
  shown.ticks = enemy.ticks;
  shown.aim = enemy.aim;
  if (known) return;
  shown.id = id;
  shown.health = enemy.health;
  shown.kind = enemy.kind;
  shown.tier = enemy.tier;
  shown.maxHealth = enemyStat(enemy, 'health');
  shownEnemies.set(id, shown);
  view.enemies.set(String(id), shown);
}

function showWound({ enemies, changes }: Cache, id: number): void {
  const enemy = enemies.get(id);
  const shown = changes.shownEnemies.get(id);
  if (enemy && shown) shown.health = enemy.health;
}

function showVolley({ tiles, changes }: Cache, tile: number): void {
  const structure = tiles.structures.get(tile);
  const shown = changes.shownStructures.get(tile);
  if (structure && shown) shown.firedTick = structure.firedTick;
}

function showStructure(view: IslandView, { tiles, changes: { shownStructures } }: Cache, tile: number): void {
  const structure = tiles.structures.get(tile);
  if (!structure) {
    if (shownStructures.delete(tile)) view.structures.delete(String(tile));
    return;
  }
  const known = shownStructures.get(tile);
  const shown = known?.kind === structure.kind ? known : new StructureView();
  shown.level = structure.level;
  shown.health = structure.health;
  shown.rotation = structure.rotation;
  shown.firedTick = structure.firedTick;
  if (shown === known) return;
  shown.kind = structure.kind;
  shown.tile = tile;
  shownStructures.set(tile, shown);
  view.structures.set(String(tile), shown);
}

function showObstacle(view: IslandView, { tiles }: Cache, tile: number): void {
  const obstacle = tiles.obstacles.get(tile);
  const key = String(tile);
  const known = view.obstacles.get(key);
  if (known && known.kind === obstacle?.kind) known.swings = obstacle.swings;
  else if (obstacle) view.obstacles.set(key, new ObstacleView(obstacle));
  else if (known) view.obstacles.delete(key);
}

/** For a fresh view, or one that has missed more than was tracked: visits all that either side has. */
function showEverything(world: World, view: IslandView, cache: Cache): void {
  const { changes } = cache;
  changes.view = view;
  changes.island = true;
  changes.shownPlayers.length = 0;
  changes.shownEnemies.clear();
  changes.shownStructures.clear();
  view.enemies.forEach((shown) => void changes.shownEnemies.set(shown.id, shown));
  view.structures.forEach((shown) => void changes.shownStructures.set(shown.tile, shown));
  for (const { id } of [...view.enemies.values(), ...world.enemies]) showEnemy(view, cache, id);
  for (const { id } of world.enemies) showWound(cache, id);
  for (const { tile } of [...view.structures.values(), ...world.structures]) showStructure(view, cache, tile);
  for (const { tile } of [...view.obstacles.values(), ...world.obstacles]) showObstacle(view, cache, tile);
}

function showMarked(view: IslandView, cache: Cache): void {
  const { enemies, wounds, structures, volleys, obstacles } = cache.changes;
  for (let at = 0; at < enemies.count; at++) showEnemy(view, cache, enemies.items[at] as number);
  for (let at = 0; at < wounds.count; at++) showWound(cache, wounds.items[at] as number);
  for (let at = 0; at < structures.count; at++) showStructure(view, cache, structures.items[at] as number);
  for (let at = 0; at < volleys.count; at++) showVolley(cache, volleys.items[at] as number);
  for (let at = 0; at < obstacles.count; at++) showObstacle(view, cache, obstacles.items[at] as number);
}

/** These change in many places and on few ticks, so they are compared with what was shown rather than marked. */
function showTallies({ kills, losses, crystal }: World, view: IslandView, changes: Changes): void {
  const { island, shownTallies: shown } = changes;
  if (island || shown.kills !== kills) view.kills = shown.kills = kills;
  if (island || shown.losses !== losses) view.losses = shown.losses = losses;
  if (island || shown.crystalHealth !== crystal.health)
    view.crystal.health = shown.crystalHealth = crystal.health;
}

export function project(world: World, view: IslandView, cache: Cache): void {
  const { changes } = cache;
  if (changes.view !== view || changes.overflowed) showEverything(world, view, cache);
  else showMarked(view, cache);
  view.tick = world.tick;
  showTallies(world, view, changes);
  if (changes.island) showIsland(world, view);
  showPlayers(world, view, changes);
  changes.clear();
}

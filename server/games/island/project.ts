import { enemyStat, wareKinds } from '../../../shared/island/content.ts';
import { STEPS_PER_TICK } from '../../../shared/island/movement.ts';
import {
  EnemyView,
  type IslandView,
  ObstacleView,
  PlayerView,
  StructureView,
} from '../../../shared/island/view.ts';
import type { Cache } from './cache/cache.ts';
import { attackOf, defenceOf, ownedCount } from './players.ts';
import { isWalking } from './systems/walking.ts';
import type { Player, World } from './world.ts';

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

function showWalk(tick: number, player: Player, shown: PlayerView): void {
  shown.x = player.x;
  shown.y = player.y;
  shown.hasteSteps = player.hasteSteps;
  shown.seq = player.walk.seq;
  shown.stepOrigin = isWalking(player.walk) ? tick * STEPS_PER_TICK - player.walk.steps : 0;
}

function showPlayer(player: Player, shown: PlayerView): void {
  shown.name = player.name;
  shown.colour = player.colour;
  shown.present = player.present;
  shown.ready = player.ready;
  shown.callsNight = player.callsNight;
  shown.facing = player.facing;
  shown.health = player.health;
  shown.respawnTick = player.respawnTick;
  shown.invincibleUntil = player.invincibleUntil;
  shown.restingUntil = player.restingUntil;
  shown.swungTick = player.swungTick;
  shown.target = player.target;
  shown.gold = player.gold;
  shown.wood = player.wood;
  shown.stone = player.stone;
  shown.kills = player.kills;
  shown.gathered = player.gathered;
  shown.built = player.built;
  shown.deaths = player.deaths;
}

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

/** Players are only ever added, so their entries keep the world's order. */
function showPlayers(world: World, view: IslandView, { changes }: Cache): void {
  const { shownPlayers } = changes;
  for (let slot = 0; slot < world.players.length; slot++) {
    const player = world.players[slot] as Player;
    const known = shownPlayers[slot];
    const shown = known ?? view.players.get(player.id) ?? new PlayerView();
    showWalk(world.tick, player, shown);
    if (!known || changes.players.includes(player.id)) showPlayer(player, shown);
    if (!known || changes.gear) showGear(player, shown);
    if (known) continue;
    shownPlayers[slot] = shown;
    view.players.set(player.id, shown);
  }
}

function showEnemy(view: IslandView, { enemies, changes: { shownEnemies } }: Cache, id: number): void {
  const enemy = enemies.get(id);
  if (!enemy) {
    if (shownEnemies.delete(id)) view.enemies.delete(String(id));
    return;
  }
  const known = shownEnemies.get(id);
  const shown = known ?? new EnemyView();
  shown.health = enemy.health;
  shown.enraged = enemy.enraged;
  shown.from = enemy.from;
  shown.to = enemy.to;
  shown.startTick = enemy.startTick;
  shown.ticks = enemy.ticks;
  shown.aim = enemy.aim;
  if (known) return;
  shown.id = id;
  shown.kind = enemy.kind;
  shown.tier = enemy.tier;
  shown.maxHealth = enemyStat(enemy, 'health');
  shownEnemies.set(id, shown);
  view.enemies.set(String(id), shown);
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
  for (const { tile } of [...view.structures.values(), ...world.structures]) showStructure(view, cache, tile);
  for (const { tile } of [...view.obstacles.values(), ...world.obstacles]) showObstacle(view, cache, tile);
}

export function project(world: World, view: IslandView, cache: Cache): void {
  const { changes } = cache;
  const { enemies, structures, obstacles } = changes;
  if (changes.view !== view || enemies.overflowed || structures.overflowed || obstacles.overflowed) {
    showEverything(world, view, cache);
  } else {
    for (let at = 0; at < enemies.count; at++) showEnemy(view, cache, enemies.items[at] as number);
    for (let at = 0; at < structures.count; at++) showStructure(view, cache, structures.items[at] as number);
    for (let at = 0; at < obstacles.count; at++) showObstacle(view, cache, obstacles.items[at] as number);
  }
  view.tick = world.tick;
  view.kills = world.kills;
  view.losses = world.losses;
  view.crystal.health = world.crystal.health;
  if (changes.island) showIsland(world, view);
  showPlayers(world, view, cache);
  changes.clear();
}

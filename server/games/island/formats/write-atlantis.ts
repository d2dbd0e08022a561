import { cycleMs, phases, readClock } from '../../../../shared/island/clock.ts';
import {
  armourKinds,
  enemyStat,
  itemKinds,
  levelOf,
  obstacleTypes,
} from '../../../../shared/island/content.ts';
import { legPosition } from '../../../../shared/island/legs.ts';
import { CRYSTAL_TILE, type Point, tileAt } from '../../../../shared/island/terrain.ts';
import type { SaveFile } from '../../../define-game/game-api.ts';
import { bareWorld } from '../entities.ts';
import { weaponOf } from '../players.ts';
import type { Enemy, Obstacle, Player, Structure, World } from '../world.ts';
import type { Part } from './folder.ts';
import { armourNames, itemNames, type Kind, spellingOf, weaponNames } from './kinds.ts';
import { printLibgdx } from './libgdx-json.ts';
import { pointOf, toScreen, toScreenCorner } from './places.ts';
import { unnamedPlayer } from './read-player.ts';
import { usualTier } from './read-things.ts';

const TUPLE = 'com.deco2800.game.files.Tuple';
const EQUIPMENT = 'com.deco2800.game.components.shop.equipments.Equipments';
const MAP = 'java.util.HashMap';

/** libGDX leaves out a field that has its default. */
const unless = <Value>(usual: Value, value: Value) => (value === usual ? undefined : value);
const position = ({ x, y }: Point) => ({ x: unless(0, x), y: unless(0, y) });
const box = (type: string, value: unknown) => (value === undefined ? undefined : { class: type, value });
const integer = (value: number | undefined) => box('java.lang.Integer', value);

function record(tile: number, name: string, method: string | undefined, project = toScreen) {
  const point = pointOf(tile);
  return {
    position: position(project(point)),
    name,
    tileString: `${point.x},${point.y}`,
    creationMethod: method,
  };
}

// The game keeps its entities by name, so each name must differ.
function obstacleRecord({ kind, tile, swings }: Obstacle) {
  const { name, method, texture, tag = '' } = spellingOf({ group: 'obstacles', kind });
  const health = unless(obstacleTypes[kind].swings, swings);
  return { class: TUPLE, texture, ...record(tile, `${name}@${tile}${tag}`, method), health };
}

function structureRecord(structure: Structure) {
  const { name, method, tag = '' } = spellingOf({ group: 'structures', kind: structure.kind });
  const { x, y } = pointOf(structure.tile);
  return {
    class: TUPLE,
    ...record(structure.tile, `${name}(${x}, ${y})${tag}`, method, method ? toScreenCorner : toScreen),
    rotation: unless(0, structure.rotation),
    level: unless(1, structure.level),
    health: unless(levelOf(structure).health, structure.health),
  };
}

function enemyRecord(world: World, enemy: Enemy) {
  const { name, method, tag = '' } = spellingOf({ group: 'enemies', kind: enemy.kind });
  const { x, y } = legPosition(enemy, world.tick, { x: 0, y: 0 });
  return {
    class: TUPLE,
    ...record(tileAt(x, y), `${name}@${enemy.id}${tag}`, method),
    level: unless(usualTier(world), enemy.tier),
    health: unless(enemyStat(enemy, 'health'), enemy.health),
  };
}

function playerRecord(player: Player) {
  const usual = unnamedPlayer();
  const worn = armourKinds.findLast((kind) => player.armour.includes(kind));
  const owned = [
    ...player.weapons.map((kind) => weaponNames[kind]),
    ...player.armour.map((kind) => armourNames[kind]),
  ];
  const items = itemKinds.map((kind) => [itemNames[kind], integer(unless(0, player.items[kind]))]);
  const playerState = {
    gold: integer(player.gold),
    weapon: player.weapon && box(EQUIPMENT, weaponNames[player.weapon]),
    armor: worn ? box(EQUIPMENT, armourNames[worn]) : null,
    defence: integer(player.defence),
    attack: integer(weaponOf(player).attack),
    buildings: { class: MAP },
    health: integer(player.health),
    wood: integer(player.wood),
    items: { class: MAP, ...Object.fromEntries(items) },
    equipmentList: owned.map((name) => box(EQUIPMENT, name)),
    stone: integer(player.stone),
    baseAttack: integer(unless(usual.attack, player.attack)),
    playerName: box('java.lang.String', unless(usual.name, player.name)),
  };
  return { position: position(toScreen(player)), name: 'player', playerState };
}

function gameDataRecord({ clock, tick, days }: World) {
  const { day, phase, sinceDawnMs, phaseProgress } = readClock(clock, tick);
  const slices = { dawn: 0, day: 4, dusk: 0, night: 2 }[phase];
  return {
    currentCycleStatus: phase.toUpperCase(),
    lastCycleStatus:
      day === 1 && phase === 'dawn' ? 'NONE' : phases.at(phases.indexOf(phase) - 1)?.toUpperCase(),
    currentDayNumber: unless(0, day - 1),
    currentDayMillis: unless(0, sinceDawnMs),
    // The game's time is its timer's, which starts on loading, less this.
    totalDurationPaused: unless(0, -((day - 1) * cycleMs(clock) + sinceDawnMs)),
    isStarted: true,
    config: {
      ...Object.fromEntries(phases.map((each) => [`${each}Length`, clock[`${each}Ms`]])),
      maxDays: days,
    },
    timer: {},
    ...(slices > 0 && {
      timePerHalveOfPartOfDay: Math.floor(clock[`${phase}Ms`] / slices),
      partOfDayHalveIteration: Math.floor(phaseProgress * slices) + 1,
      lastPartOfDayHalveIteration: slices,
    }),
  };
}

/** Each kind in the world that Atlantis Sinks lacks, with what is written in its place. */
function standIns(world: World): string[] {
  return (['obstacles', 'structures', 'enemies'] as const).flatMap((group) =>
    [...new Set(world[group].map(({ kind }) => kind))].flatMap((kind) => {
      const { name, tag } = spellingOf({ group, kind } as Kind);
      return tag ? [`${kind} as ${name}`] : [];
    }),
  );
}

function losses(world: World, hasOwnFields: boolean): string[] {
  const { players, wave, enemies, shots, blows } = world;
  const others = players.slice(1).map(({ name }) => name);
  const toCome = wave.left + Math.sign(wave.bossTier);
  const replaced = standIns(world);
  return [
    players.length === 0 && 'The world has no player, so a new one was written.',
    others.length > 0 && `The folder holds one player, so these were left out: ${others.join(', ')}.`,
    world.difficulty !== bareWorld(0).difficulty && `The difficulty, ${world.difficulty}, was left out.`,
    world.size !== world.crystal.level &&
      "The island has sunk, but in the folder its size is the crystal's level.",
    world.outcome === 'won' && 'The victory was left out.',
    world.scenario !== null && `The scenario, ${world.scenario}, was left out.`,
    toCome > 0 && `Enemies of tonight's wave that have yet to land were left out: ${toCome}.`,
    shots.length + blows.length > 0 && `Attacks in flight were left out: ${shots.length + blows.length}.`,
    enemies.length > 0 && 'Each enemy was put on its nearest tile, standing still.',
    replaced.length > 0 &&
      `Atlantis Sinks lacks some kinds, and will see ${replaced.join(', ')}. Tidekeep reads them back.`,
    hasOwnFields &&
      'Atlantis Sinks ignores the levels and health of structures, obstacles and enemies. Tidekeep reads them back.',
    "The tick count, random numbers, scores, timers, sprung traps and the player's colour were left out.",
  ].filter((note) => note !== false);
}

/** Always all six files, so that none of an earlier save in the same folder is left to mix in. */
export function writeAtlantis(world: World): { files: SaveFile[]; notes: string[] } {
  const { level, health } = world.crystal;
  const lists = {
    Environmental: world.obstacles.map(obstacleRecord),
    Structures: world.structures.map(structureRecord),
    Enemies: world.enemies.map((enemy) => enemyRecord(world, enemy)),
  };
  const centre = position(toScreen(pointOf(CRYSTAL_TILE)));
  const folder: Record<Part, object> = {
    ...lists,
    Crystal: {
      texture: 'images/crystal.png',
      position: centre,
      name: 'crystal',
      level,
      health: unless(0, health),
    },
    Player: playerRecord(world.players[0] ?? unnamedPlayer()),
    GameData: gameDataRecord(world),
  };
  const records: { level?: number; health?: number }[] = Object.values(lists).flat();
  return {
    files: Object.entries(folder).map(([part, value]) => ({
      path: `${part}.json`,
      bytes: new TextEncoder().encode(printLibgdx(value)),
    })),
    notes: losses(
      world,
      records.some((each) => each.level ?? each.health),
    ),
  };
}

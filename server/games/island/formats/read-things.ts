import { dayAt } from '../../../../shared/island/clock.ts';
import { MAX_TIER, structureTypes } from '../../../../shared/island/content.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { CRYSTAL_TILE, isLand, TILE_COUNT, tileAt, tileX, tileY } from '../../../../shared/island/terrain.ts';
import { TidekeepError } from '../../../define-game/game-api.ts';
import { createWorld } from '../create.ts';
import { newEnemy, newObstacle, newStructure } from '../entities.ts';
import type { World } from '../world.ts';
import type { Folder, Tuple } from './folder.ts';
import { type Kind, kindOf, levelInTexture } from './kinds.ts';
import type { Notes } from './notes.ts';
import { fromScreen, nearestFreeTile, ontoMap, pointOf, scaleOf, shown, statedTile } from './places.ts';

interface Thing {
  record: Tuple;
  type: Kind;
  tile: number;
}

const most = {
  obstacles: islandLimits.obstacles,
  structures: islandLimits.structures,
  enemies: islandLimits.enemies,
};

const label = ({ type, tile }: Thing) => `${type.kind} at ${shown(pointOf(tile))}`;

/** The tier of an enemy whose record gives none: that of the day's wave. */
export const usualTier = ({ clock, tick }: World): number => Math.min(MAX_TIER, dayAt(clock, tick));

function identify(record: Tuple, scale: number, notes: Notes): Thing[] {
  const type = kindOf(record);
  const called = record.name ?? record.creationMethod ?? record.texture ?? 'one without a name';
  const point = statedTile(record) ?? (record.position && fromScreen(record.position, scale));
  if (!type || !point) {
    notes.add(type ? 'Dropped things that have no place' : 'Dropped things of an unknown kind', called);
    return [];
  }
  const { x, y } = ontoMap(point, type.kind, notes);
  const tile = tileAt(x, y);
  notes.unknownFields(record, record.position);
  if (type.substitution) notes.add(type.substitution, shown(point));
  if (x !== tileX(tile) || y !== tileY(tile))
    notes.add('Put what stood between tiles on the nearest', label({ record, type, tile }));
  if (record.tileString && !statedTile({ ...record, name: '' }))
    notes.add('Ignored a tileString that names no tile', called);
  return [{ record, type, tile }];
}

/** Any list may hold any kind, and a thing in two lists is one thing. Structures come first, to keep their tiles. */
function listThings(folder: Folder, notes: Notes): Thing[] {
  const listed = new Set<string>();
  const key = ({ record: { name }, type, tile }: Thing) =>
    `${type.kind} ${name} ${name?.includes('@') ? '' : tile}`;
  return (['Structures', 'Enemies', 'Environmental'] as const).flatMap((part) => {
    const records = folder[part] ?? [];
    const scale = scaleOf(records, notes, `${part}.json`);
    const things = records.flatMap((record) => identify(record, scale, notes));
    const fresh = things.filter((thing) => !listed.has(key(thing)));
    for (const thing of things)
      if (listed.has(key(thing))) notes.add('Kept once what two files list', label(thing));
    for (const thing of fresh) listed.add(key(thing));
    return fresh;
  });
}

/** Gives each thing a tile of its own, and returns which tiles are taken. */
function spreadOut(things: readonly Thing[], notes: Notes): Uint8Array {
  const taken = new Uint8Array(TILE_COUNT);
  taken[CRYSTAL_TILE] = 1;
  const crowded: Thing[] = [];
  for (const thing of things) {
    if (taken[thing.tile]) crowded.push(thing);
    taken[thing.tile] = 1;
  }
  for (const thing of crowded) {
    const free = nearestFreeTile(taken, thing.tile);
    notes.add('Moved off a tile that was taken', `${label(thing)} to ${shown(pointOf(free))}`);
    thing.tile = free;
    taken[free] = 1;
  }
  return taken;
}

/** Atlantis Sinks saves no level or health here, but its records have the fields, and our exports use them. */
function place(world: World, thing: Thing, notes: Notes): void {
  const { record, type, tile } = thing;
  const fit = (field: string, value: number, max: number, min = 1) =>
    notes.fit(`the ${field} of the ${label(thing)}`, value, min, max);
  const healthUpTo = (full: number) => fit('health', record.health ?? full, full);
  if (type.group === 'obstacles') {
    const obstacle = newObstacle(type.kind, tile);
    world.obstacles.push({ ...obstacle, swings: healthUpTo(obstacle.swings) });
  } else if (type.group === 'enemies') {
    const enemy = newEnemy(world, type.kind, tile, fit('level', record.level ?? usualTier(world), MAX_TIER));
    world.enemies.push({ ...enemy, health: healthUpTo(enemy.health) });
    if (!record.health) notes.add('Enemies whose health the save does not give have full health');
  } else {
    const structure = newStructure(type.kind, tile, {
      level: fit(
        'level',
        record.level ?? levelInTexture(record) ?? 1,
        structureTypes[type.kind].levels.length,
      ),
      rotation: fit('rotation', record.rotation ?? 0, 3, 0),
    });
    world.structures.push({ ...structure, health: healthUpTo(structure.health) });
    if (!record.health) notes.add('Structures whose health the save does not give have full health');
    if (!isLand(world.size, tile)) notes.add('Left standing in the sea', label(thing));
  }
}

/** Fills a world that has its clock and size with the save's obstacles, structures and enemies. */
export function readThings(world: World, folder: Folder, notes: Notes): void {
  const things = listThings(folder, notes);
  for (const [group, limit] of Object.entries(most)) {
    if (things.filter(({ type }) => type.group === group).length <= limit) continue;
    throw new TidekeepError('too_large', `The save has more than ${limit} ${group}`);
  }
  const taken = spreadOut(
    things.filter(({ type }) => type.group !== 'enemies'),
    notes,
  );
  for (const thing of things) place(world, thing, notes);
  if (folder.Environmental) return;
  const grown = createWorld({ seed: world.rng }).obstacles.filter(({ tile }) => !taken[tile]);
  world.obstacles.push(...grown.slice(0, most.obstacles - world.obstacles.length));
}

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  bareWorld,
  newEnemy,
  newObstacle,
  newPlayer,
  newStructure,
} from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { writeSave } from '../../server/saves/write-save.ts';
import { runGame } from '../../server/testing/index.ts';
import * as content from '../../shared/island/content.ts';
import { CRYSTAL_TILE, TILE_COUNT } from '../../shared/island/terrain.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { fixturePath, importTexts, lastingPart, textsOf } from '../support/atlantis.ts';
import { SEEDED } from '../support/damage.ts';

async function exportTexts(world) {
  const { files, notes } = await writeSave(island, { world, characters: [], paused: false }, 'atlantis');
  const texts = Object.fromEntries(files.map(({ path, bytes }) => [path, Buffer.from(bytes).toString()]));
  return { texts, notes: notes.join('\n') };
}

const whole = (min, max) => fc.integer({ min, max });
const phaseMs = whole(1000, 200_000);
const coordinate = fc.double({ min: 0, max: 119, noNaN: true });
const name = fc
  .oneof(
    fc.string({ unit: 'binary', maxLength: 16 }),
    fc.string(),
    fc.constantFrom('null', 'NULL', '12', 'a //b', "'''", ','.repeat(32)),
  )
  .filter((text) => typedText(32).safeParse(text).data === text);
const things = fc.uniqueArray(
  fc.record({
    kind: fc.constantFrom(...content.obstacleKinds, ...content.structureKinds, ...content.enemyKinds),
    tile: whole(0, TILE_COUNT - 1).filter((tile) => tile !== CRYSTAL_TILE),
    roll: fc.nat(),
  }),
  { selector: ({ tile }) => tile, maxLength: 40, size: 'max' },
);

function add(world, { kind, tile, roll }) {
  const upTo = (most) => (roll % most) + 1;
  if (kind in content.obstacleTypes) {
    const obstacle = newObstacle(kind, tile);
    world.obstacles.push({ ...obstacle, swings: upTo(obstacle.swings) });
  } else if (kind in content.enemyTypes) {
    const enemy = newEnemy(world, kind, tile, upTo(content.MAX_TIER));
    world.enemies.push({ ...enemy, health: upTo(enemy.health) });
  } else {
    const structure = newStructure(kind, tile, {
      level: upTo(content.structureTypes[kind].levels.length),
      rotation: roll % 4,
    });
    world.structures.push({ ...structure, health: upTo(structure.health) });
  }
}

const worlds = fc
  .record({
    tick: whole(0, 1e6),
    days: whole(0, 30),
    clock: fc.record({
      offsetMs: whole(0, 1e7),
      dawnMs: phaseMs,
      dayMs: phaseMs,
      duskMs: phaseMs,
      nightMs: phaseMs,
    }),
    crystal: fc.record({ level: whole(1, 3), health: whole(0, 1000) }),
    who: fc.record({ name, x: coordinate, y: coordinate }),
    has: fc.record({
      ...Object.fromEntries(
        ['health', 'gold', 'wood', 'stone', 'attack', 'defence'].map((field) => [field, whole(0, 100)]),
      ),
      weapons: fc.shuffledSubarray(content.weaponKinds),
      armour: fc.shuffledSubarray(content.armourKinds),
      items: fc.record({ potion: whole(0, 9), clock: whole(0, 9), bed: whole(0, 9) }),
    }),
    things,
  })
  .map(({ who, has, things, ...fields }) => {
    const player = { ...newPlayer('p1', who.name, who), ...has, weapon: has.weapons[1] ?? null };
    const world = { ...bareWorld(1), ...fields, players: [player] };
    for (const thing of things) add(world, thing);
    return world;
  });

describe('an exported Atlantis Sinks folder', () => {
  it('imports to the same obstacles, structures, player, crystal, enemies and clock', () =>
    fc.assert(
      fc.asyncProperty(worlds, async (world) => {
        const back = (await importTexts((await exportTexts(world)).texts)).world;
        expect(lastingPart(back)).toEqual(lastingPart(world));
        expect(back.enemies.map(({ from }) => from)).toEqual(world.enemies.map(({ from }) => from));
      }),
      { ...SEEDED, numRuns: 150 },
    ));

  it('is laid out as the game lays it out', async () => {
    const late = textsOf(fixturePath('late'));
    const { texts } = await exportTexts((await importTexts(late)).world);
    expect(Object.keys(texts).sort()).toEqual(Object.keys(late).sort());
    expect(texts['Crystal.json']).toBe(late['Crystal.json']);
    expect(texts['Player.json']).toBe(late['Player.json']);
    expect(texts['Structures.json']).toBe(
      late['Structures.json'].replace('turret', 'tower1').replace('Turret', 'Tower1'),
    );
    expect(texts['GameData.json']).toContain(
      late['GameData.json'].slice(0, late['GameData.json'].indexOf('isStarted')),
    );
    expect(texts['Environmental.json']).toMatch(
      /texture: \S+Tree\.png\n\tposition: \{\n\t\tx: 948\n\t\ty: 34\n\t\}\n\tname: Tree@\d+\n\ttileString: "55,63"\n\tcreationMethod: createTree\n/,
    );
  });

  it('of a night with friends lists what it cannot hold', async () => {
    const run = runGame(island, { options: { difficulty: 'hard', offsetMs: 89_000 } });
    run.join('p1', 'Ada');
    run.join('p2', 'Bo');
    run.run(120);
    const { texts, notes } = await exportTexts(run.world);
    for (const part of ['left out: Bo', 'hard', 'yet to land', 'nearest tile', 'timers'])
      expect(notes).toContain(part);
    expect(run.world.enemies.length).toBeGreaterThan(0);
    expect(lastingPart((await importTexts(texts)).world)).toEqual(lastingPart(run.world));
  });

  it('of a world that nobody has joined has a new player, and says so', async () => {
    const { texts, notes } = await exportTexts(runGame(island).world);
    expect(notes).toContain('no player');
    expect((await importTexts(texts)).world.players).toMatchObject([{ gold: 500 }]);
  });
});

import { expect, test } from 'vitest';
import * as content from '../../shared/island/content.ts';

// New rows, as a developer would add them, before anything that reads the tables is loaded.
function addRow(types, kinds, kind, like, changes = {}) {
  types[kind] = { ...types[like], ...changes };
  kinds.push(kind);
}
addRow(content.enemyTypes, content.enemyKinds, 'testUrchin', 'eel');
addRow(content.obstacleTypes, content.obstacleKinds, 'testCoral', 'tree');
addRow(content.structureTypes, content.structureKinds, 'testMortar', 'tower2');
addRow(content.structureTypes, content.structureKinds, 'testMint', 'quarry', {
  produces: 'gold',
  price: { gold: 100 },
});
addRow(content.structureTypes, content.structureKinds, 'testGate', 'wall');

const { structureKey, structureKeyRange } = await import('../../client/island/input/keys.ts');
const { bareWorld, newEnemy, newObstacle, newPlayer, newStructure } = await import(
  '../../server/games/island/entities.ts'
);
const { writeAtlantis } = await import('../../server/games/island/formats/write-atlantis.ts');
const { importTexts, lastingPart } = await import('../support/atlantis.ts');
const { at, stage } = await import('../support/island.ts');

function exportNewKinds() {
  const world = bareWorld(1);
  world.players.push(newPlayer('p1', 'Ada'));
  world.obstacles.push(newObstacle('testCoral', at(5, 5)));
  world.structures.push(
    ...['testMortar', 'testMint', 'testGate'].map((kind, dx) => newStructure(kind, at(dx, 4))),
  );
  world.enemies.push(newEnemy(world, 'testUrchin', at(8, 0)), newEnemy(world, 'testUrchin', at(8, 1)));
  const { files, notes } = writeAtlantis(world);
  const texts = Object.fromEntries(files.map(({ path, bytes }) => [path, Buffer.from(bytes).toString()]));
  return { world, texts, notes: notes.join('\n') };
}

test('a kind that Atlantis Sinks lacks is exported as the nearest that it has, with a note', () => {
  const { texts, notes } = exportNewKinds();
  expect(notes).toContain(
    'testCoral as Rock, testMortar as tower1, testMint as stoneQuarry, testGate as wall, testUrchin as Mr. Crabs.',
  );
  expect(texts['Structures.json']).toContain('creationMethod: createTower1');
  expect(texts['Enemies.json']).toContain('creationMethod: createPirateCrabEnemy');
});

test('it is imported as itself', async () => {
  const { world, texts } = exportNewKinds();
  expect(lastingPart((await importTexts(texts)).world)).toEqual(lastingPart(world));
});

test('where its kind is unknown, it is imported as its stand-in', async () => {
  const { texts } = exportNewKinds();
  const renamed = { ...texts, 'Enemies.json': texts['Enemies.json'].replaceAll('testUrchin', 'squid') };
  expect((await importTexts(renamed)).world.enemies.map(({ kind }) => kind)).toEqual(['crab', 'crab']);
});

test('structures take the number keys in order, as far as those go', () => {
  expect(content.structureKinds.map(structureKey).join('')).toBe('1234567890');
  expect(structureKey('testGate')).toBe('');
  expect(structureKeyRange).toBe('1–0');
});

test('a structure may cost gold, and produce it', () => {
  const tile = at(2, 2);
  const { run, world, player, ask } = stage((world) => {
    world.clock.offsetMs = 119_000;
  });
  expect(ask('build', { kind: 'testMint', tile })).toBe('done');
  expect(player.gold).toBe(400);
  run.run(40);
  expect(player.gold).toBe(550);
  world.structures[0].health /= 2;
  expect(ask('repair', { tile })).toBe('done');
  expect(player.gold).toBe(525);
  expect(ask('sell', { tile })).toBe('done');
  expect(player.gold).toBe(605);
});

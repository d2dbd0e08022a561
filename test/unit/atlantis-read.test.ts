import fc from 'fast-check';
import { zipSync } from 'fflate';
import Hjson from 'hjson';
import { describe, expect, it } from 'vitest';
import { island } from '../../server/games/island/index.ts';
import { writeSave } from '../../server/saves/write-save.ts';
import { runGame } from '../../server/testing/index.ts';
import { islandLimits } from '../../shared/island/limits.ts';
import { tileX, tileY } from '../../shared/island/terrain.ts';
import { fixturePath, importTexts, refusalOf, textsOf } from '../support/atlantis.ts';
import { damage, SEEDED } from '../support/damage.ts';

const late = textsOf(fixturePath('late'));
const old = textsOf(fixturePath('old'));

const placed = (things) =>
  things.map(({ kind, from, tile = from }) => `${kind} ${tileX(tile)},${tileY(tile)}`);
const edit = (file, from, to, texts = late) => {
  expect(texts[file]).toMatch(from);
  return { ...texts, [file]: texts[file].replace(from, to) };
};
const mapTexts = (change, rename = (name) => name) =>
  Object.fromEntries(Object.entries(late).map(([name, text]) => [rename(name), change(text)]));
const listOf = (records) => ({ 'Environmental.json': JSON.stringify(records, null, 1) });

describe('an Atlantis Sinks folder', () => {
  it('in the latest layout gives its clock, crystal, player and things', async () => {
    const { world, state, notes } = await importTexts(late);
    expect(island.summary(world)).toMatchObject({
      day: 3,
      phase: 'night',
      dayMs: 77_321,
      offsetMs: 237_321,
      clockSegment: 7,
    });
    expect(world).toMatchObject({ days: 6, size: 2, crystal: { level: 2, health: 1111 } });
    expect(world.players).toMatchObject([
      {
        x: 61.25,
        y: 62.5,
        gold: 321,
        wood: 0,
        stone: 75,
        health: 64,
        attack: 10,
        defence: 3,
        weapon: 'sword',
      },
    ]);
    expect(world.players).toMatchObject([
      { weapons: ['axe', 'sword'], armour: ['helmet'], items: { potion: 2, bed: 0 } },
    ]);
    expect(state.characters).toEqual([{ id: 'p1', name: 'Player', present: false }]);
    expect(placed(world.obstacles)).toEqual([
      'tree 55,63',
      'rock 20,95',
      'shell 64,66',
      'fence 52,60',
      'chalice 57,57',
    ]);
    expect(placed(world.structures)).toEqual([
      'wall 62,58',
      'tower2 58,58',
      'tower1 63,63',
      'trap1 65,60',
      'quarry 56,60',
    ]);
    expect(world.structures[0].rotation).toBe(1);
    expect(placed(world.enemies)).toEqual(['crab 70,70', 'eel 45,50']);
    for (const word of ['turret', 'billboard', 'two files list: crab', 'wave']) expect(notes).toContain(word);
  });

  it('in the oldest layout is read by texture and name, in its smaller scale', async () => {
    const { world, notes } = await importTexts(old);
    expect(placed(world.obstacles)).toEqual(['tree 56,62', 'rock 63,57', 'spikyBush 59,66', 'fence 66,61']);
    expect(placed(world.structures)).toEqual(['tower3 57,56', 'woodCutter 64,64', 'wall 59,60']);
    expect(world.structures[0].level).toBe(2);
    expect(world.players).toMatchObject([
      { x: 58.5, y: 60.25, attack: 12, defence: 7, weapon: null, armour: ['chestplate'] },
    ]);
    expect(world.crystal).toEqual({ level: 1, health: 1000 });
    expect(notes).toMatch(/missing: Enemies\.json; Crystal\.json/);
    expect(notes).toContain('wall at (60, 60) to (59, 60)');
  });

  it('may mix files of both scales', async () => {
    const { world } = await importTexts({ ...late, 'Player.json': old['Player.json'] });
    expect([world.players[0].x, placed(world.obstacles)[2]]).toEqual([58.5, 'shell 64,66']);
  });

  it('without its obstacles or player gets those of a new game', async () => {
    const { world, notes } = await importTexts({
      'GameData.json': late['GameData.json'],
      'Structures.json': late['Structures.json'],
    });
    expect(world.obstacles.length).toBeGreaterThan(20);
    expect(world.players).toMatchObject([{ gold: 500, weapon: 'axe', health: 100 }]);
    expect(notes).toMatch(/missing: Environmental\.json.*Player\.json/);
  });

  it('saved at night plays on to dawn with no event before it, and has a wave the next night', async () => {
    const run = runGame(island, { state: (await importTexts(late)).state });
    run.join('p1', 'Ada');
    const turns = (ticks) => run.run(ticks).filter(({ type }) => type === 'phase' || type === 'wave');
    expect(turns(Math.floor((80_000 - 77_321) / 50))).toEqual([]);
    expect(run.world.nextId).toBe(3);
    expect(turns(1)).toMatchObject([{ phase: 'dawn', day: 4 }]);
    expect(turns(1001).at(-1)).toMatchObject({ type: 'wave', day: 4 });
  });

  it.each([
    ['Crystal.json', 'health: 1111', 'health: 9999', { crystal: { health: 1200 } }, 'from 9999 to 1200'],
    ['Crystal.json', 'health: 1111', '', { outcome: 'lost' }, 'the game is lost'],
    ['Crystal.json', 'health: 1111', 'health: 1111\nglow: 1', {}, 'unknown fields: glow'],
    ['GameData.json', '77321', '-40', { clock: { offsetMs: 160_000 } }, 'from -40 to 0'],
    ['GameData.json', '77321', '80040', { clock: { offsetMs: 240_040 } }, 'into day 4'],
    ['GameData.json', 'NIGHT', 'DUSK', { clock: { offsetMs: 237_321 } }, 'calls it dusk'],
    ['GameData.json', 'dayLength: 40000', '', { clock: { dayMs: 60_000 } }, 'missing: dayLength'],
    ['Player.json', 'value: 64', 'value: -3', { players: [{ health: 0 }] }, 'was dead'],
    ['Player.json', /SWORD/g, 'LASER', { players: [{ weapon: null }] }, 'equipment: LASER'],
    ['Player.json', 'HEALTH_POTION', 'SKULL', { players: [{ items: { potion: 0 } }] }, 'items: SKULL'],
    ['Player.json', 'buildings: {', 'buildings: {\nWALL: 2', {}, 'not placed: WALL'],
    ['Player.json', 'x: 994', 'x: 1500', {}, 'stands in the sea'],
    ['Structures.json', '"62,58"', '"162,58"', {}, 'from (162, 58) to (119, 58)'],
    [
      'Enemies.json',
      /createElectricEelEnemy|Mr. Electricity/g,
      'constructor',
      { enemies: [{}] },
      'unknown kind',
    ],
  ])('says so when %s has, in place of %s, %j', async (file, from, to, expected, note) => {
    const { world, notes } = await importTexts(edit(file, from, to));
    expect(world).toMatchObject(expected);
    expect(notes).toContain(note);
  });

  it('keeps every thing of a heap on one tile, in few notes', async () => {
    const { world, notes } = await importTexts(listOf(Array(500).fill({ name: 'Rock', position: {} })));
    expect(world.obstacles).toHaveLength(500);
    expect(notes.length).toBeLessThan(1000);
  });
});

describe('the same folder', () => {
  const zipped = (folder, more = {}) => {
    const entries = Object.entries({ ...mapTexts(String, (name) => folder + name), ...more });
    return { '': zipSync(Object.fromEntries(entries.map(([path, text]) => [path, Buffer.from(text)]))) };
  };

  it.each([
    ['with CRLF and a byte-order mark', mapTexts((text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`)],
    ['with CR alone', mapTexts((text) => text.replaceAll('\n', '\r'))],
    ['with blank lines and trailing spaces', mapTexts((text) => `\n${text.replaceAll('\n', ' \t\n\n')} \n`)],
    [
      'in capitals',
      mapTexts(
        (text) => text.toUpperCase(),
        (name) => name.toUpperCase(),
      ),
    ],
    [
      'in lower case',
      mapTexts(
        (text) => text.toLowerCase(),
        (name) => name.toLowerCase(),
      ),
    ],
    ['as strict JSON on one line', mapTexts((text) => JSON.stringify(Hjson.parse(text)))],
    ['with quoted numbers', mapTexts((text) => text.replace(/: ([-\d.]+)$/gm, ': "$1"'))],
    ['as a zip', zipped('')],
    [
      'as a zip of its parent',
      zipped('Game/Saves/', { 'Game/game.jar': 'x', '__MACOSX/Game/Saves/._Player.json': 'x' }),
    ],
  ])('gives the same world %s', async (_, texts) => {
    expect((await importTexts(texts)).world).toEqual((await importTexts(late)).world);
  });

  it('is not mistaken for a .json save with the name of one of its files', async () => {
    const { state } = await importTexts(late);
    const [{ path, bytes }] = (await writeSave(island, state, 'json', 'Crystal')).files;
    expect([path, (await importTexts({ [path]: bytes })).state]).toEqual(['Crystal.json', state]);
  });
});

describe('an unsound folder', () => {
  it.each([
    [
      /^save_damaged: .*conflict.*Crystal\.json, line 8/,
      edit('Crystal.json', 'level', '<<<<<<< HEAD\nlevel'),
    ],
    [/^save_damaged: Crystal\.json, line 8: /, edit('Crystal.json', 'level:', 'the level:')],
    [
      /^save_invalid: Structures\.json\[0\]\.rotation: /,
      edit('Structures.json', 'rotation: 1', 'rotation: left'),
    ],
    [/^save_empty: Player\.json/, { ...late, 'Player.json': '\ufeff \n' }],
    [
      /^save_foreign: Player\.json .*UTF-8/,
      { ...late, 'Player.json': Buffer.from(late['Player.json'], 'utf16le') },
    ],
    [
      /^save_foreign: Crystal\.json is not UTF-8/,
      { ...late, 'Crystal.json': Buffer.from(`\ufeff${late['Crystal.json']}`, 'utf16le') },
    ],
    [
      /^save_foreign: Player\.json is not UTF-8/,
      { ...late, 'Player.json': Buffer.from('{playerState: {playerName: "Zoë"}}', 'latin1') },
    ],
    [/^save_invalid: Player\.json/, { 'Player.json': '{"name": "Steve", "hearts": 3}' }],
    [/^save_invalid: GameData\.json: has none/, { 'GameData.json': '{"score": 3}' }],
    [/^save_invalid: .*both/, { ...late, 'player.json': late['Player.json'] }],
    [/^too_large: Enemies\.json is nested/, { 'Enemies.json': '[\n'.repeat(200_000) }],
    [/^too_large: Enemies\.json is nested/, { 'Enemies.json': `${'['.repeat(99)}${']'.repeat(99)}` }],
    [/^too_large: .*bytes/, { ...late, 'Enemies.json': `[${' '.repeat(islandLimits.atlantisBytes)}]` }],
    [/^too_large: .*lines/, { 'Enemies.json': `[${'{}\n'.repeat(islandLimits.atlantisLines)}]` }],
    [/^too_large: .*structures/, listOf(Array(islandLimits.structures + 1).fill({ name: 'wall(1, 1)' }))],
    [
      /^save_damaged: Enemies\.json/,
      { 'Enemies.json': `[1${'0'.repeat(500_000)}x${','.repeat(500_000)}\n]` },
    ],
  ])('is refused with %s', async (cause, texts) => {
    expect(await refusalOf(texts)).toMatch(cause);
  });

  it('is told as cut wherever a file of it is cut', async () => {
    for (const file of ['Structures.json', 'Player.json']) {
      for (let length = 1; length < late[file].length; length++) {
        expect(await refusalOf({ [file]: late[file].slice(0, length) })).toBe(
          `save_cut: ${file} is cut short`,
        );
      }
    }
  });

  it.each([late, old])(
    'that is damaged at random plays on, or is refused by the name of its file',
    (texts) => {
      const damaged = Object.entries(texts).map(([file, text]) =>
        fc.tuple(fc.constant(file), damage(Buffer.from(text))),
      );
      return fc.assert(
        fc.asyncProperty(fc.oneof(...damaged), async ([file, bytes]) => {
          const refusal = await refusalOf({ ...texts, [file]: bytes });
          if (refusal !== 'opened') return void expect(refusal).toContain(file);
          const run = runGame(island, { state: (await importTexts({ ...texts, [file]: bytes })).state });
          run.join('p1');
          run.run(3);
          await run.save();
        }),
        SEEDED,
      );
    },
  );
});

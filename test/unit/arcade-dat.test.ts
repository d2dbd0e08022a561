import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readRecords, writeRecords } from '../../server/games/arcade/formats/java-utf.ts';
import { arcade } from '../../server/games/arcade/index.ts';
import { openSave } from '../../server/saves/open-save.ts';
import { writeSave } from '../../server/saves/write-save.ts';
import { checkResume, runGame } from '../../server/testing/index.ts';
import { effects, enemySpeeds, powerUps, skins } from '../../shared/arcade/content.ts';
import { arcadeLimits } from '../../shared/arcade/limits.ts';
import { datFixture } from '../support/arcade.ts';
import { damage, SEEDED } from '../support/damage.ts';
import { runUntil } from '../support/run-until.ts';

const [midLevel, betweenLevels, marked] = ['mid-level.dat', 'between-levels.dat', 'marked.txt'].map((name) =>
  datFixture(name).toString(),
);
const asRecords = (text) => Buffer.from(writeRecords(text.trimEnd().split('\n')));
const open = (bytes, path = '') => openSave([arcade], [{ path, bytes: Buffer.from(bytes) }]);
const worldOf = async (bytes) => (await open(bytes)).state.world;
const summaryOf = async (bytes) => arcade.summary(await worldOf(bytes));

async function throughTide(bytes, format) {
  const tide = await writeSave(arcade, (await open(bytes)).state, 'tide');
  const { files, notes } = await writeSave(arcade, (await open(tide.files[0].bytes)).state, format);
  return { path: files[0].path, bytes: Buffer.from(files[0].bytes), notes };
}

async function playOn(bytes) {
  const run = runGame(arcade, { state: (await open(bytes)).state });
  run.join('p1');
  run.pause(false);
  run.send('p1', 'ready', { ready: true });
  checkResume(run, { ticks: 100 });
  return run.world;
}

describe('the plain layout', () => {
  test('a save in mid-level has its seconds, ships, objects and effects', async () => {
    const { state, notes } = await open(midLevel);
    expect(arcade.summary(state.world)).toEqual({
      level: 4,
      secondsLeft: 37,
      difficulty: 'medium',
      phase: 'playing',
      players: [
        { name: 'Mara', skin: 'SHIP7', coins: 1250, score: 230, x: 410, y: 95 },
        { name: '海斗🚀', skin: 'SHIP16', coins: 0, score: 75, x: 20, y: 700 },
      ],
      counts: { enemies: 3, obstacles: 3, powerUps: 1 },
    });
    expect(state.world.enemies[0].effects).toEqual([
      { kind: 'Freeze', magnitude: 0, ticksLeft: 80 },
      { kind: 'Faster', magnitude: 2, ticksLeft: 180 },
    ]);
    expect(state.characters.map(({ id, present }) => [id, present])).toEqual([
      ['p1', false],
      ['p2', false],
    ]);
    expect(notes).toEqual(['Lines 5, 6: the format holds no health, so the ship has full health.']);
  });

  test('it plays on, and a saved speed is not a held key', async () => {
    const world = await playOn(midLevel);
    expect(world).toMatchObject({ phase: 'playing', ticksLeft: 640 });
    expect(world.players[0]).toMatchObject({ x: 410, y: 95 });
  });

  test.each([
    ['a save in mid-level', midLevel, true],
    ['one in records', asRecords(midLevel), true],
    ['one in the marked layout', marked, true],
    ['a save between levels', betweenLevels, false],
    ['a finished game', '###END###', false],
  ])('whether %s opens paused', async (_, bytes, paused) => {
    expect((await open(bytes)).state.paused).toBe(paused);
  });

  test.each([
    ['between levels', betweenLevels],
    ['before the first level', '0\n1\neasy\n1\nace;SHIP1;3100;0;300;450;0;0\nENDL#'],
    ['in the marked layout', '60\n1\n0\nEasy\n1\n###user\nace;3100;0;80;SHIP1;300;450;50;50;0;0\n0\nENDL#'],
  ])('a save %s opens at the shop, for its full 20 s', async (_, bytes) => {
    const run = runGame(arcade, { state: (await open(bytes)).state });
    run.join('p1');
    run.send('p1', 'wear', { skin: 'SHIP4' });
    run.run(399);
    expect(run.world.phase).toBe('shop');
    expect(run.world.players[0]).toMatchObject({ skin: 'SHIP4', coins: 2100, coinsWon: 0 });
    run.step();
    expect(run.world.phase).toBe('countdown');
  });

  test('a save between levels starts the level named, with full time and its effects', async () => {
    expect(await summaryOf(betweenLevels)).toMatchObject({ level: 5, secondsLeft: 60 });
    const world = await playOn(betweenLevels);
    expect(world).toMatchObject({ level: 5, phase: 'playing', ticksLeft: 1200 - 39 });
    expect(world.players[0]).toMatchObject({
      coins: 3100,
      effects: [{ kind: 'Faster', ticksLeft: 140 - 39 }],
    });
  });

  test('any sound file goes to .tide and back to the same bytes, named after its player', async () => {
    expect(await throughTide(midLevel, 'dat')).toEqual({
      path: 'Mara.dat',
      bytes: Buffer.from(midLevel),
      notes: [],
    });
    const among = (table) => fc.constantFrom(...Object.keys(table));
    const speed = fc.integer({ min: -24, max: 24 });
    const effect = fc.tuple(among(effects), speed, fc.nat(60)).map(String);
    const body = fc.tuple(fc.nat(950), fc.nat(700), speed, speed, fc.array(effect, { maxLength: 3 }));
    const line = (...parts) => fc.tuple(...parts).map((fields) => fields.flat(2).join(';'));
    const name = fc
      .string({ unit: 'grapheme', maxLength: 3 })
      .map((text) => `<${text.replaceAll(';', ':')}>`);
    const player = line(name, fc.constantFrom(...skins), fc.nat(), fc.nat(), body);
    const object = fc.oneof(
      line(fc.constant('EnemyObject'), among(enemySpeeds), body),
      line(fc.constant('Obstacle'), fc.constantFrom('Obstacle', 'LARGE', 'NARROW'), body),
      line(fc.constant('PowerUp'), among(powerUps), body),
    );
    const counted = (item, maxLength) => fc.array(item, { maxLength }).map((list) => [list.length, ...list]);
    const level = [
      fc.integer({ min: 1, max: 5 }),
      fc.constantFrom('easy', 'medium', 'hard'),
      counted(player, 8),
    ];
    const file = fc
      .oneof(
        fc.tuple(fc.constant(0), ...level),
        fc.tuple(fc.integer({ min: 1, max: 60 }), ...level, counted(object, 9)),
      )
      .map((parts) => `${parts.flat().join('\n')}\nENDL#\n`);
    const property = fc.asyncProperty(file, async (text) => {
      expect((await throughTide(text, 'dat-utf')).bytes).toEqual(asRecords(text));
      expect((await throughTide(asRecords(text), 'dat')).bytes.toString()).toBe(text);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 100 });
  });

  test('a game in play is written with a list of what is lost, and no arrival comes twice', async () => {
    const run = runGame(arcade);
    run.join('p1', 'a;b');
    runUntil(run, ({ phase, ticksLeft }) => phase === 'playing' && ticksLeft === 1035);
    run.world.players[0].health = 50;
    const { files, notes } = await writeSave(arcade, run.state, 'dat');
    for (const lost of [
      'health',
      'semicolon',
      'still to appear',
      'whole pixels',
      'whole seconds',
      'random',
    ]) {
      expect(notes.join()).toContain(lost);
    }
    const world = await playOn(files[0].bytes);
    expect(world.enemies).toHaveLength(run.world.enemies.length);
  });
});

test('records are modified UTF-8, as Java writes them', () => {
  const bytes = Buffer.from('000e' + '41' + 'c080' + 'c3a9' + 'e6b5b7' + 'eda0bdedba80' + '0000', 'hex');
  expect(Buffer.from(writeRecords(['A\0é海🚀', '']))).toEqual(bytes);
  expect(readRecords(bytes)).toEqual(['A\0é海🚀', '']);
});

describe('the marked layout', () => {
  test('is read with a note for each thing that was changed', async () => {
    const { state, notes } = await open(marked);
    expect(state.world).toMatchObject({
      level: 3,
      ticksLeft: 500,
      difficulty: 'medium',
      players: [
        {
          ...{
            name: 'ace',
            skin: 'SHIP9',
            coins: 2200,
            score: 35,
            totalScore: 940,
            health: 100,
            x: 400,
            y: 300,
          },
          effects: [{ kind: 'TemporaryInvincible', ticksLeft: 40 }],
        },
      ],
      enemies: [
        { kind: 'GHOST', x: 0, appearsInTicks: 0, effects: [{ kind: 'Freeze', ticksLeft: 80 }] },
        { kind: 'BOUNCER', appearsInTicks: 100, effects: [] },
      ],
      powerUps: [{ appearsInTicks: 300 }, { appearsInTicks: 0 }],
    });
    expect(notes).toEqual([
      'Line 7: health was lowered to 100.',
      'Line 7: dx was lowered to 24.',
      'Line 7: an effect was dropped, since only Faster, Freeze, TemporaryInvincible last here.',
      'Line 10: x was raised to 0.',
      'Line 12: LASER, which this game lacks, became BOUNCER.',
      'Line 14: it has a speed, but only enemies move here.',
      'Line 16: the size became the usual one of its kind.',
      'The Freeze that a ship had collected was moved to the enemies, with its 4 s left.',
    ]);
  });

  test('an early file has no running score', async () => {
    expect(await summaryOf(marked.replace('940\n', ''))).toEqual(await summaryOf(marked));
  });

  test('a ship with health below 0 plays on', async () => {
    expect(await playOn(marked.replace(';130;', ';-4;'))).toMatchObject({ phase: 'playing', ticksLeft: 400 });
  });

  test('full time and no objects mean that the level has not begun', async () => {
    const world = await playOn('60\n1\n0\nEasy\n1\n###user\nace;0;0;80;SHIP1;300;450;50;50;0;0\n0\nENDL#');
    expect(world.level).toBe(2);
    expect(world.obstacles).not.toEqual([]);
  });

  test('a finished game begins a new one, and says so', async () => {
    expect((await open('###END###')).notes).toEqual([expect.stringContaining('finished game')]);
    expect(await playOn('###END###\r\n')).toMatchObject({ level: 1, phase: 'playing' });
  });
});

test.each(
  Object.entries({
    'Windows line ends': (text) => text.replaceAll('\n', '\r\n'),
    'old Mac line ends': (text) => text.replaceAll('\n', '\r'),
    'no final line end': (text) => text.trimEnd(),
    'a byte-order mark': (text) => `\ufeff${text}`,
    'blank lines and spaces': (text) => `\n \n${text.replaceAll('\n', ' \t\n\n').replace(/[;,]/g, ' $& ')}`,
    colons: (text) => text.replaceAll(';', ':'),
    'trailing separators': (text) => text.replace(/^.*;.*$/gm, '$&;;'),
    'lower case': (text) => text.toLowerCase().replace('mara', 'Mara').replace('zoë', 'Zoë'),
    'writeUTF records': asRecords,
  }),
)('a file with %s gives the same world', async (_, vary) => {
  for (const text of [midLevel, betweenLevels, marked])
    expect(await worldOf(vary(text))).toEqual(await worldOf(text));
});

describe('unsound files', () => {
  test.each([
    ['medium', 'insane', 'line 3: the difficulty must be easy, medium or hard, but is "insane"'],
    [';1250;', ';lots;', 'line 5: the number of coins must be a number, but is "lots"'],
    ['Faster,5,12', 'Faster,5', 'line 5: expected an effect such as Faster,5,20, but found "Faster,5"'],
    ['\n2\n', '\n3\n', 'line 7: expected a player in 8 fields, but found "7"'],
    ['\n7\n', '\n\n6\n', 'line 15: expected ENDL#, but found "EnemyObject;GHOST;930;10;0;4"'],
    ['\n7\n', '\n99999999999\n', 'line 15: expected an object, but found ENDL#'],
    [
      'TRACKER',
      'constructor',
      'line 9: the subtype must be one of BOUNCER, GHOST, TRACKER, but is "constructor"',
    ],
  ])('%j as %j is refused with its file and line', async (sound, unsound, problem) => {
    const refusal = { code: 'save_invalid', message: `Mara.dat, ${problem}` };
    await expect(open(midLevel.replace(sound, unsound), 'Mara.dat')).rejects.toMatchObject(refusal);
  });

  test('a name that is not UTF-8 is refused rather than misread', async () => {
    await expect(open(Buffer.from(betweenLevels, 'latin1'))).rejects.toThrow('line 5: this is not UTF-8');
  });

  test('a file cut anywhere after its second number is known to be cut', async () => {
    for (const bytes of [Buffer.from(midLevel.trimEnd()), asRecords(midLevel), Buffer.from(marked)]) {
      for (let length = 8; length < bytes.length; length++) {
        await expect(open(bytes.subarray(0, length)), `${length}`).rejects.toMatchObject({
          code: 'save_cut',
        });
      }
    }
  });

  test.each(['Dear diary\n', '1\n2\n3\n4\n5\n', '3\n', '\0\x01\x02\x03'])(
    '%j is of another kind',
    async (text) => {
      await expect(open(text)).rejects.toMatchObject({ code: 'save_foreign' });
    },
  );

  test('too many bytes or objects are refused', async () => {
    const crowd = `\n507\n${'PowerUp;Freeze;1;1;0;0\n'.repeat(500)}`;
    for (const text of [midLevel + ' '.repeat(arcadeLimits.datFileBytes), midLevel.replace('\n7\n', crowd)]) {
      await expect(open(text)).rejects.toMatchObject({ code: 'too_large' });
    }
  });

  test.each([
    ['text', Buffer.from(midLevel)],
    ['records', asRecords(midLevel)],
    ['marked', Buffer.from(marked)],
  ])('damaged %s gives a world that plays on, or an error that names its line', async (_, sound) => {
    const outcomes = new Set();
    const property = fc.asyncProperty(damage(sound), async (bytes) => {
      const { state, code = 'opened', message } = await open(bytes).catch((error) => error);
      outcomes.add(code);
      if (state) {
        const run = runGame(arcade, { state });
        run.join('p1');
        checkResume(run, { ticks: 3 });
      } else if (code !== 'save_foreign' && code !== 'save_empty')
        expect(message).toMatch(/^The .dat file, line \d+: /);
    });
    await fc.assert(property, SEEDED);
    expect([...outcomes]).toEqual(expect.arrayContaining(['opened', 'save_cut', 'save_invalid']));
  });
});

const samples = process.env.TIDEKEEP_SAMPLE_SAVES;

describe.runIf(samples)('the sample saves', () => {
  const sample = (name) => readFileSync(join(samples, 'dat', name));

  test.each([
    ['jack.dat', 'dat', 'Jack.dat', { level: 2, secondsLeft: 15 }],
    ['jack-writeutf.dat', 'dat-utf', 'Jack.dat', { level: 2, secondsLeft: 15 }],
    ['andrew.dat', 'dat', 'Andrew.dat', { level: 3, secondsLeft: 60 }],
  ])('%s plays on, and goes to .tide and back to the same bytes', async (name, format, path, clock) => {
    const bytes = sample(name);
    const players = [{ skin: 'SHIP1', coins: 100, score: 20, x: 300, y: 450 }];
    expect(await summaryOf(bytes)).toMatchObject({ ...clock, difficulty: 'easy', players });
    expect(await throughTide(bytes, format)).toEqual({ path, bytes, notes: [] });
    expect(await playOn(bytes)).toMatchObject({ level: clock.level, phase: 'playing' });
  });

  test('marked.txt plays on', async () => {
    const bytes = sample('marked.txt');
    expect(await summaryOf(bytes)).toMatchObject({ level: 2, secondsLeft: 42, difficulty: 'hard' });
    expect(await playOn(bytes)).toMatchObject({ phase: 'playing', ticksLeft: 740 });
  });
});

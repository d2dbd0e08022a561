import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { draftImport } from '../../server/accounts/worlds.ts';
import { TidekeepError } from '../../server/define-game/game-api.ts';
import { headerOf } from '../../server/define-game/snapshot.ts';
import { openSave } from '../../server/saves/open-save.ts';
import { asDownload, formatsOf, writeSave } from '../../server/saves/write-save.ts';
import { packBody, unpackBody, writeTide } from '../../server/storage/tide-file.ts';
import { runGame } from '../../server/testing/index.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { damage, SEEDED } from '../support/damage.ts';
import { garden } from '../support/garden-game.ts';

const run = runGame(garden);
run.join('p1', 'Zoë 🌱');
run.run(20);
const { state } = run;

const written = async (format, of = state) =>
  Buffer.from((await writeSave(garden, of, format, 'Plot 9')).files[0].bytes);
const open = (bytes) => openSave([garden], [{ path: '', bytes: Buffer.from(bytes) }]);
const refusal = (bytes) =>
  open(bytes).then(
    () => 'opened',
    (error) => (error instanceof TidekeepError ? `${error.code}: ${error.message}` : Promise.reject(error)),
  );
const zip = (files, options) => Buffer.from(zipSync(files, { mtime: '2020-01-01', ...options }));

const tide = await written('tide');
const json = await written('json');
const edited = (changes) => JSON.stringify({ ...JSON.parse(json), ...changes });

describe('a world', () => {
  const worlds = fc.record(
    {
      tick: fc.maxSafeNat(),
      rng: fc.integer(),
      sign: fc.string({ unit: 'binary' }),
      gardeners: fc.constant([]),
      plants: fc.array(
        fc.record({ kind: fc.constant('bean'), heightMm: fc.double({ min: 0, max: 1e300, noNaN: true }) }),
        { minLength: 1 },
      ),
    },
    { requiredKeys: ['tick', 'rng', 'gardeners', 'plants'] },
  );

  it('goes from .tide to .json and back to the same bytes', () =>
    fc.assert(
      fc.asyncProperty(worlds, fc.boolean(), async (world, paused) => {
        const first = await open(await written('tide', { world, characters: state.characters, paused }));
        expect(first).toEqual({
          game: garden,
          state: { world, characters: state.characters, paused },
          name: 'Plot 9',
          notes: [],
        });
        const second = await open(await written('json', first.state));
        expect(await written('tide', second.state)).toEqual(await written('tide', first.state));
      }),
      SEEDED,
    ));

  it('that would not load is not written', async () => {
    const broken = { ...state, world: { ...state.world, rng: Number.NaN } };
    for (const { id } of formatsOf(garden)) await expect(written(id, broken)).rejects.toThrow('world.rng');
    await expect(written('dat')).rejects.toThrow('only be written as tide, json');
  });

  it.each([
    ['../../etc/passwd', '_.._etc_passwd.tide'],
    ['a"\r\nb: c', 'a___b_ c.tide'],
    ['CON', '_CON.tide'],
    [' .. ', 'world.tide'],
    ['島の夜', '島の夜.tide'],
    ['🌊'.repeat(100), `${'🌊'.repeat(60)}.tide`],
  ])('named %j downloads under a safe name', async (name, fileName) => {
    expect(asDownload(await writeSave(garden, state, 'tide', name), name).fileName).toBe(fileName);
  });
});

describe('a .tide file', () => {
  it('that is cut anywhere is told as cut', async () => {
    for (let length = 1; length < tide.length; length++) {
      expect(await refusal(tide.subarray(0, length))).toMatch(/^save_cut/);
    }
  });

  it('with any one bit flipped is told as damaged', async () => {
    for (let bit = 0; bit < tide.length * 8; bit++) {
      const flipped = Buffer.from(tide);
      flipped[bit >> 3] ^= 1 << (bit & 7);
      expect(await refusal(flipped)).toMatch(/^save_damaged/);
    }
  });

  it('that is too new names both versions', async () => {
    const newer = Buffer.from(tide);
    newer.writeUInt16BE(2, 8);
    newer.writeUInt32BE(crc32(newer.subarray(8, 22)), 22);
    expect(await refusal(newer)).toMatch(/^save_too_new: .*version 2.*version 1/);
    const newerGame = await writeTide(
      { ...headerOf(garden, state), gameVersion: 9 },
      packBody({ shape: 'unknown' }),
    );
    expect(await refusal(newerGame)).toMatch(/^save_too_new: .*version 9.*version 3/);
  });

  it('is told from what is empty, foreign, too large or of another game', async () => {
    expect(await refusal('')).toMatch(/^save_empty/);
    expect(await refusal('\x89PNG\r\n')).toMatch(/^save_foreign/);
    expect(await refusal('{"name": "package"}')).toMatch(/^save_foreign/);
    expect(await refusal(Buffer.alloc(limits.expandedBytes + 1))).toMatch(/^too_large/);
    expect(await refusal(edited({ game: 'chess' }))).toMatch(/^save_foreign: .*"chess"/);
  });
});

describe('a body with a sound checksum', () => {
  const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
  const list = (count, item) =>
    Buffer.concat([
      hex(`dd${count.toString(16).padStart(8, '0')}`),
      Buffer.alloc(count * hex(item).length, hex(item)),
    ]);
  const sealed = (body) => writeTide(headerOf(garden, state), body);

  it.each([
    ['claims four billion items', () => hex('dd ffffffff'), /^too_large: .*values/],
    ['claims four gigabytes of text', () => hex('db ffffffff 61'), /claims more bytes/],
    ['claims long lists within long lists', () => hex('dc ffff'.repeat(30)), /^too_large: .*values/],
    ['nests a million lists', () => Buffer.alloc(1e6, 0x91), /^too_large: .*nested/],
    [
      'nests objects of one shape',
      () => hex(`d47240 91 a161 ${'40'.repeat(1e5)} c0`),
      /^too_large: .*nested/,
    ],
    ['holds millions of tiny items', () => list(8e6, '90'), /^too_large: .*values/],
    ['defines a shape for each item', () => list(1e5, 'd47240 91 a161 00'), /^too_large: .*values/],
    ['expands past the limit', () => Buffer.alloc(limits.expandedBytes + 1), /^too_large: .*expands/],
    ['holds a date', () => packBody({ at: new Date(0) }), /not plain data/],
    ['holds a map', () => packBody(new Map([[1, 2]])), /not plain data/],
    ['holds a big integer', () => packBody(1n), /not plain data/],
    ['holds a regular expression', () => hex('d4 78 00 92 a161 a0'), /not plain data/],
    ['refers to itself', () => hex('d6 69 00000001 91 d6 70 00000001'), /not plain data/],
    ['has a field named __proto__', () => packBody(JSON.parse('{"__proto__":{"a":1}}')), /__proto__/],
    ['has a very long field name', () => packBody({ ['a'.repeat(1e5)]: 1 }), /field name/],
    ['goes on after its end', () => hex('c0 c0'), /stray bytes/],
    ['is empty', () => hex(''), /^save_invalid/],
  ])('is refused if it %s', async (_, body, cause) => {
    expect(await refusal(await sealed(body()))).toMatch(cause);
  });

  it('is refused if its header is nested too deeply', async () => {
    const summary = { deep: JSON.parse(`${'['.repeat(99)}${']'.repeat(99)}`) };
    expect(await refusal(await writeTide({ ...headerOf(garden, state), summary }, packBody(state)))).toMatch(
      /header/,
    );
  });

  it('passes whenever it is plain data, however many shapes it has', () => {
    const trees = fc.array(fc.jsonValue({ maxDepth: 4 }), { minLength: 60, maxLength: 200 });
    fc.assert(
      fc.property(trees, (values) => {
        const text = JSON.stringify(values).replaceAll('"__proto__"', '"proto"');
        expect(JSON.stringify(unpackBody(packBody(JSON.parse(text))))).toBe(text);
      }),
      { ...SEEDED, numRuns: 30 },
    );
  });

  it('that is damaged at random opens or is refused', () =>
    fc.assert(
      fc.asyncProperty(damage(packBody(state)), async (body) => {
        expect(await refusal(await sealed(body))).toMatch(/^(opened|save_invalid|too_large)/);
      }),
      SEEDED,
    ));
});

describe('a .json save', () => {
  it.each([
    ['a byte-order mark and CRLF', `\ufeff${json.toString().replaceAll('\n', ' \r\n\r\n')}`],
    [
      'no spaces and another order',
      JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(json)).reverse())),
    ],
  ])('opens with %s', async (_, text) => {
    expect((await open(text)).state).toEqual(state);
  });

  it.each([
    ['UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le').swap16()],
    ['Latin-1', Buffer.from(json.toString().replaceAll('🌱', ''), 'latin1')],
  ])('in %s is refused, with the remedy', async (_, bytes) => {
    expect(await refusal(bytes)).toMatch(/^save_foreign: .*save it as UTF-8$/i);
  });

  it('of an old version is migrated', async () => {
    const { state: old } = await open(
      edited({ gameVersion: 1, world: { tick: 1, rng: 1, gardeners: [], heightCm: 3 } }),
    );
    expect(old.world.plants).toEqual([{ kind: 'bean', heightMm: 30 }]);
  });

  it('that is cut anywhere after its first field is told as cut', async () => {
    for (let length = json.indexOf(','); length < json.length - 1; length++) {
      expect(await refusal(json.subarray(0, length))).toMatch(/^save_cut/);
    }
  });

  it.each(
    [
      [json.toString().replace('"paused": false,', '"paused": false'), /^save_damaged: .*on line \d+/],
      [`// My plot\n${json}`, /^save_damaged: .*not valid JSON/],
      [edited({ format: 'Tidekeep' }), /^save_invalid: save\.format/],
      [edited({ formatVersion: 2, tick: 'new' }), /^save_too_new/],
      [edited({ world: { ...state.world, plants: [] } }), /nothing is planted/],
      [edited({ world: { ...state.world, rng: 'one' } }), /^save_invalid: world\.rng/],
      [edited({ world: 0 }).replace('"world":0', '"world":{"\\u005f_proto__":{}}'), /__proto__/],
      [`{"format":"tidekeep","world":${'['.repeat(1e6)}`, /^too_large: .*nested/],
      [`{"format":"tidekeep","world":[${'{},'.repeat(2e6)}`, /^too_large: .*values/],
    ].map(([text, cause]) => [cause, text]),
  )('is refused with %s', async (cause, text) => {
    expect(await refusal(text)).toMatch(cause);
  });

  it('loses a name that is not one line, and says so', async () => {
    expect(await open(edited({ name: 'a\x1b[2J' }))).toMatchObject({
      name: undefined,
      notes: [expect.stringMatching(/name/)],
    });
  });

  it('that is damaged at random opens or is refused', () =>
    fc.assert(
      fc.asyncProperty(damage(json), async (bytes) => {
        expect(await refusal(bytes)).toMatch(/^(opened|save_)/);
      }),
      SEEDED,
    ));
});

describe('a zip', () => {
  const one = zip({ 'plot.json': json });

  it.each([
    ['one save', { 'plot.tide': tide }],
    [
      'a Mac’s litter',
      { 'a/': new Uint8Array(), 'a/plot': tide, 'a/.DS_Store': json, '__MACOSX/a/._plot': json },
    ],
    ['the backslashes of Windows', { 'a\\b\\plot.json': json }],
  ])('opens with %s', async (_, files) => {
    expect(await open(zip(files))).toMatchObject({ state, notes: [] });
  });

  it('opens its topmost save, and names what it ignored', async () => {
    const { notes } = await open(
      zip({ 'old/plot.tide': tide.subarray(0, 40), 'plot.tide': tide, 'read me': Buffer.from('Hi') }),
    );
    expect(notes).toEqual(['Ignored what is outside the save: old/plot.tide, read me.']);
  });

  it('is refused if it holds two saves, none, or only a zip', async () => {
    expect(await refusal(zip({ 'a.tide': tide, 'b.json': json }))).toMatch(
      /more than one save here \(a\.tide, b\.json\)/,
    );
    expect(await refusal(zip({}))).toMatch(/^save_empty/);
    expect(await refusal(zip({ 'inner.zip': one }))).toMatch(/^save_foreign: .*inner\.zip/);
  });

  it('is refused if it has too many entries, or a path that leads out', async () => {
    const names = Array.from({ length: limits.filesPerSave + 1 }, (_, index) => [index, new Uint8Array()]);
    expect(await refusal(zip(Object.fromEntries(names), { level: 0 }))).toMatch(/^too_large: .*files/);
    expect(await refusal(zip({ '../plot.tide': tide }))).toMatch(/^save_damaged: .*path/);
  });

  it('is refused if it expands past the limit, whatever its headers claim', async () => {
    const bomb = zip({ zeros: new Uint8Array(limits.expandedBytes + 1) }, { level: 1 });
    expect(await refusal(bomb)).toMatch(/^too_large: .*expands/);
    bomb.writeUInt32LE(100, 22);
    bomb.writeUInt32LE(100, bomb.lastIndexOf('PK\x01\x02') + 24);
    expect(await refusal(bomb)).toMatch(/expands past the size that it claims/);
  });

  it('is refused if it has a password or is cut short', async () => {
    const locked = Buffer.from(one);
    locked[locked.lastIndexOf('PK\x01\x02') + 8] |= 1;
    expect(await refusal(locked)).toMatch(/password/);
    for (let length = 4; length < one.length; length++)
      expect(await refusal(one.subarray(0, length))).toMatch(/^save_cut/);
  });

  it('that is damaged at random gives the same world or is refused', () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(damage(one), damage(zip({ a: json }, { level: 0 }))), async (bytes) => {
        if ((await refusal(bytes)) === 'opened') expect((await open(bytes)).state).toEqual(state);
      }),
      SEEDED,
    ));

  it('is what a folder downloads as', () => {
    const { fileName, bytes } = asDownload(
      { files: [{ path: 'a', bytes: json }], folder: true, notes: [] },
      'My plot',
    );
    expect([fileName, Buffer.from(unzipSync(bytes).a)]).toEqual(['My plot.zip', json]);
  });
});

describe('a file that is no sound save', () => {
  const conflicted = (before) => `${before}<<<<<<< HEAD\r\n${json}=======\r\n>>>>>>> theirs\r\n`;
  it.each([
    ['begins with a conflict', conflicted(''), /^save_damaged: .*merge-conflict markers: line 1$/],
    ['has one after a byte-order mark', conflicted('\ufeff'), /merge-conflict markers: line 1$/],
    ['has one further on', json.toString().replace('\n', '\n\n=======\n'), /merge-conflict markers: line 3$/],
    ['is of no known kind and has one', '<<<<<<< HEAD\nada\n', /merge-conflict markers: line 1$/],
    ['is a picture', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), /^(?!.*UTF).*binary data/],
    ['is UTF-16 with no mark', Buffer.from(json.toString(), 'utf16le'), /is UTF-16/],
  ])('is told the cause if it %s', async (_, bytes, cause) => {
    expect(await refusal(bytes)).toMatch(cause);
  });
});

describe.each(['tide', 'json'])('an export as %s', (format) => {
  const named = (name, file) => ({ name, savedAt: 5, size: file.length, read: async () => file });
  const exported = (saves, of = state) => writeSave(garden, of, format, undefined, saves);

  it('keeps whose pause holds', async () => {
    const paused = { ...state, paused: true, pausedBy: ['p1'] };
    expect((await open(await written(format, paused))).state).toEqual(paused);
  });

  it('leaves out, by name, the named saves that would make it too large to import', async () => {
    const large = randomBytes(limits.importBytes * 0.4);
    const { files, notes } = await exported(
      ['Small', 'A', 'B', 'C'].map((name) => named(name, name === 'Small' ? tide : large)),
    );
    const [kept, left] = format === 'tide' ? [['Small', 'B', 'C'], '"A":'] : [['Small', 'C'], '"A", "B":'];
    expect(files[0].bytes.length).toBeLessThan(limits.importBytes);
    expect((await open(files[0].bytes)).namedSaves.map(({ name }) => name)).toEqual(kept);
    expect(notes).toEqual([expect.stringContaining(`named saves ${left}`)]);
  });

  it('is imported under the name of its file, and without a named save that is damaged', async () => {
    const { files } = await exported([named('Cut', tide.subarray(0, 50)), named('Sound', tide)]);
    const { world, notes } = await draftImport([garden], [{ ...files[0], path: `My plot.${format}` }]);
    expect([world.name, ...world.revisions.map(({ info }) => info.name)]).toEqual([
      'My plot',
      'Sound',
      'Start',
    ]);
    expect(notes).toEqual([expect.stringMatching(/^Dropped the named save "Cut".*cut short/)]);
  });
});

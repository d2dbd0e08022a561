// Runs over our own fixtures, and also over real saves of other games when TIDEKEEP_SAMPLE_SAVES names them.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { games } from '../../server/games/index.ts';
import { openSave } from '../../server/saves/open-save.ts';
import { readSaveFiles } from '../../server/saves/read-path.ts';
import { readClock } from '../../shared/island/clock.ts';
import { fixturePath, lastingPart } from '../support/atlantis.ts';
import { enter, ticksPass } from '../support/ledger.ts';
import { scratchFolder } from '../support/processes.ts';
import { guest, serve, tidekeep } from '../support/serve.ts';

const SAMPLES = process.env.TIDEKEEP_SAMPLE_SAVES;
const CONFLICTED = '50cf5317';

const samplesIn = (folder) =>
  SAMPLES
    ? readdirSync(join(SAMPLES, folder))
        .filter((name) => name !== 'LICENSE')
        .map((name) => join(SAMPLES, folder, name))
    : [];
const sound = [fixturePath('late'), fixturePath('old'), ...samplesIn('atlantis'), ...samplesIn('dat')].filter(
  (path) => basename(path) !== CONFLICTED,
);

const expected = {
  late: { day: 3, phase: 'night' },
  reference: {
    ...{ day: 2, phase: 'night', dayMs: 106_252, offsetMs: 226_252, clockSegment: 7 },
    crystal: { level: 1, health: 1000 },
    players: [{ gold: 55, wood: 50, stone: 50, health: 78, weapon: null }],
    counts: { obstacles: 1, structures: 2, enemies: 3 },
  },
  '1538e71c': {
    crystal: { level: 3, health: 1060 },
    players: [{ gold: 8000, weapon: 'axe' }],
    counts: { obstacles: 105 },
  },
  d2367774: { phase: 'dawn', crystal: { level: 1 }, counts: { structures: 2 } },
  '98f09238': { phase: 'night', counts: { obstacles: 10, structures: 28 } },
  acd26d2a: { day: 2, dayMs: 91_253, clockSegment: 6, counts: { obstacles: 0 } },
  '32da1ab2': { crystal: { level: 2, health: 1100 }, counts: { obstacles: 9, structures: 11 } },
  e05da201: {
    day: 2,
    phase: 'dusk',
    counts: { obstacles: 10, structures: 9 },
    notes: expect.arrayContaining([expect.stringContaining('1.json')]),
  },
  a235cc5c: { day: 1, dayMs: 0, counts: { obstacles: 1 } },
};

/** As the page sends it: a folder goes as a zip. */
async function upload(path) {
  if (!statSync(path).isDirectory()) return readFileSync(path);
  return zipSync(
    Object.fromEntries((await readSaveFiles(path)).map((file) => [`Saves/${file.path}`, file.bytes])),
  );
}

const open = async (path) => openSave(games, await readSaveFiles(path));

describe('a save of another game', () => {
  it.each(sound.map((path) => [basename(path), path]))(
    '%s is inspected, converted and stored',
    async (name, path) => {
      const folder = scratchFolder();
      const described = JSON.parse((await tidekeep('inspect', path, '--json')).stdout);
      expect(described).toMatchObject(expected[name] ?? { tick: 0 });

      const copy = join(folder, described.game === 'island' ? 'Saves' : 'copy.dat');
      expect((await tidekeep('convert', path, copy)).status).toBe(0);
      const [before, after] = [(await open(path)).state.world, (await open(copy)).state.world];
      if (described.game === 'island') expect(lastingPart(after)).toEqual(lastingPart(before));
      else if (/^(jack|andrew)\.dat$/.test(name)) expect(readFileSync(copy)).toEqual(readFileSync(path));
      else expect(after.level).toBe(before.level);

      const { stdout } = await tidekeep('worlds', 'import', path, '--json', '--store', join(folder, 'store'));
      expect(JSON.parse(stdout)).toMatchObject({ id: expect.any(String), notes: described.notes });
    },
  );

  it('is imported by the route, joined and played on', async () => {
    const player = await guest((await serve()).url, 'Ada');
    for (const path of sound) {
      const { game, state } = await open(path);
      const world = await player.importWorld(await upload(path));
      expect(world.summary, path).toMatchObject({ counts: game.summary(state.world).counts });
      const session = await enter(player, world);
      await session.resume();
      await ticksPass(session, 4);
      expect([session.character, session.view.players.get('p1').name]).toEqual(['p1', 'Ada']);
      expect(session.notices).toEqual([]);
      await session.leave();
    }
  });

  it.each([['late', 4, 2679], ...(SAMPLES ? [['reference', 3, 13_748]] : [])])(
    '%s resumes its night, and the first event of the clock is the dawn of day %i',
    async (name, day, nightLeftMs) => {
      const player = await guest((await serve()).url);
      const world = await player.importWorld(await upload(sound.find((path) => basename(path) === name)));
      const session = await enter(player, world);
      const turns = [];
      session.on('events', (events) =>
        turns.push(...events.filter(({ type }) => type === 'phase' || type === 'wave')),
      );
      expect(readClock(session.view.clock, 0)).toMatchObject({
        day: day - 1,
        phase: 'night',
        untilDawnMs: nightLeftMs,
      });
      await expect.poll(() => turns, { timeout: 90_000 }).toEqual([{ type: 'phase', phase: 'dawn', day }]);
      expect(session.view.wave.size).toBe(0);
      expect(session.view.enemies.size).toBeLessThanOrEqual(world.summary.counts.enemies);
    },
  );

  it('is exported by the route in every format of its game, and imports again', async () => {
    const player = await guest((await serve()).url);
    const world = await player.importWorld(await upload(fixturePath('late')));
    const { formats } = (await player.server()).games.find(({ id }) => id === 'island');
    expect(formats.map(({ id }) => id)).toEqual(['tide', 'json', 'atlantis']);
    for (const { id } of formats) {
      const { bytes, notes } = await player.exportWorld(world.id, id);
      expect(notes.length > 0).toBe(id === 'atlantis');
      expect((await player.importWorld(bytes)).summary).toEqual(world.summary);
    }
  });

  it('is named after its file, with a number if need be, and an export to it says what it leaves out', async () => {
    const player = await guest((await serve()).url);
    const zip = await upload(fixturePath('late'));
    const worlds = [];
    for (const fileName of ['Reef.zip', 'Reef.zip', '', ''])
      worlds.push(await player.importWorld(zip, fileName));
    expect(worlds.map(({ name }) => name)).toEqual([
      'Reef',
      'Reef 2',
      'Imported Island',
      'Imported Island 2',
    ]);
    await (await enter(player, worlds[0])).save('Dusk');
    expect((await player.exportWorld(worlds[0].id, 'atlantis')).notes[0]).toContain('named saves "Dusk"');
  });

  it('that is unsound is refused by every door, and no world is made', async () => {
    const server = await serve();
    const player = await guest(server.url);
    const out = join(scratchFolder(), 'out.tide');
    const conflicted = [[fixturePath('conflicted'), 'Crystal.json, line 4']];
    if (SAMPLES) conflicted.push([join(SAMPLES, 'atlantis', CONFLICTED), 'Environmental.json, line 4']);
    for (const [path, place] of conflicted) {
      await expect(player.importWorld(await upload(path))).rejects.toThrow(place);
      for (const command of [
        ['inspect', path],
        ['convert', path, out],
        ['worlds', 'import', path, '--store', server.store],
      ]) {
        expect(await tidekeep(...command)).toEqual({
          status: 1,
          stdout: '',
          stderr: expect.stringContaining(place),
        });
      }
    }
    const zip = await upload(fixturePath('late'));
    const bomb = zipSync({ 'Enemies.json': new Uint8Array(2 ** 25) }, { level: 1 });
    const bad = {
      save_empty: Buffer.alloc(0),
      save_cut: zip.subarray(0, 300),
      save_foreign: Buffer.from('GIF89a'),
      too_large: bomb,
    };
    for (const [code, bytes] of Object.entries(bad))
      await expect(player.importWorld(bytes)).rejects.toMatchObject({ code });
    expect(JSON.parse((await tidekeep('worlds', 'list', '--json', '--store', server.store)).stdout)).toEqual(
      [],
    );
  });
});

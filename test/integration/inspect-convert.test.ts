import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { canonicalHash } from '../../server/storage/canonical.ts';
import { runGame } from '../../server/testing/index.ts';
import { fixturePath, importTexts, textsOf } from '../support/atlantis.ts';
import { garden } from '../support/garden-game.ts';
import { scratchFolder } from '../support/processes.ts';
import { tidekeep } from '../support/serve.ts';

const LATE = fixturePath('late');
const DAT = '30\n2\nhard\n1\nNoor;SHIP2;15;40;100;200;0;0\n0\nENDL#\n';

const inspect = async (path) => JSON.parse((await tidekeep('inspect', path, '--json')).stdout);
const succeeds = { status: 0, stdout: '' };
const fails = (cause) => ({
  status: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^.*${cause}.*\n$`)),
});

function scratch() {
  const folder = scratchFolder();
  return (name = '') => join(folder, name);
}

describe('inspect', () => {
  it('says how to pass games that are written in TypeScript', async () => {
    const module = scratch()('game.tsx');
    writeFileSync(module, '');
    expect(await tidekeep('--games', module, 'inspect', LATE)).toMatchObject(fails('npx tsx'));
  });

  it('describes a save in JSON and in text', async () => {
    expect(await inspect(LATE)).toMatchObject({
      game: 'island',
      tick: 0,
      hash: canonicalHash((await importTexts(textsOf(LATE))).world),
      day: 3,
      counts: { obstacles: 5, structures: 5, enemies: 2 },
      notes: expect.arrayContaining([expect.stringContaining('turret')]),
    });
    expect((await tidekeep('inspect', LATE)).stdout).toMatch(/^crystal +level 2, health 1111$/m);
  });

  it('describes a save of a game that it lacks, and lets none of its text act on the terminal', async () => {
    const path = scratch()('plot.tide');
    const run = runGame(garden);
    run.world.sign = '\x1b[2J\x9b31m\nforged \u202e';
    writeFileSync(path, await run.save());
    for (const options of [[], ['--json']]) {
      const { stdout } = await tidekeep('inspect', path, ...options);
      expect(stdout).toContain('garden');
      expect(stdout).not.toMatch(/[^\n -~]|^forged/m);
    }
    expect(await inspect(path)).toMatchObject({ sign: run.world.sign, hash: canonicalHash(run.world) });
  });

  it('names the cause in one line when there is no save', async () => {
    const at = scratch();
    expect(await tidekeep('inspect', at('none'))).toEqual(fails('no file or folder'));
    expect(await tidekeep('inspect', at())).toEqual(fails('empty'));
    writeFileSync(at('large'), Buffer.alloc(17 * 2 ** 20));
    expect(await tidekeep('inspect', at())).toEqual(fails('larger than'));
  });
});

describe('convert', () => {
  it('takes the format from the name, and loses nothing on the way round', async () => {
    const at = scratch();
    const chain = [LATE, at('a.tide'), at('b.JSON'), at('new/c.zip'), at('new/Saves')];
    for (const [index, to] of chain.slice(1).entries()) {
      expect(await tidekeep('convert', chain[index], to)).toMatchObject(succeeds);
    }
    expect((await inspect(at('new/Saves'))).hash).toBe((await inspect(LATE)).hash);
    expect(readdirSync(at('new')).sort()).toEqual(['Saves', 'c.zip']);
  });

  it('writes a format that no extension names, and puts notes on standard error', async () => {
    const at = scratch();
    writeFileSync(at('in.dat'), DAT);
    const { stderr } = await tidekeep('convert', at('in.dat'), at('java.dat'), '--format', 'dat-utf');
    expect(stderr).toMatch(/^note: /);
    expect(readFileSync(at('java.dat')).subarray(0, 4)).toEqual(Buffer.from('\x00\x0230'));
    await tidekeep('convert', at('java.dat'), `${at('out')}/`, '--format', 'dat');
    expect(readFileSync(at('out/Noor.dat'), 'utf8')).toBe(DAT);
  });

  it('writes nothing when it fails, and replaces a file only when told to', async () => {
    const at = scratch();
    expect(await tidekeep('convert', LATE, at('a.dat'))).toEqual(fails('island cannot be written as .dat'));
    expect(existsSync(at('a.dat'))).toBe(false);
    writeFileSync(at('a.tide'), 'mine');
    expect(await tidekeep('convert', LATE, at('a.tide'))).toEqual(fails('--force'));
    expect(await tidekeep('convert', at('a.tide'), at('a.tide'), '--force')).toEqual(fails('not a save'));
    expect(readFileSync(at('a.tide'), 'utf8')).toBe('mine');
    expect(await tidekeep('convert', LATE, at('a.tide'), '--force')).toMatchObject(succeeds);
    expect([readdirSync(at()), (await inspect(at('a.tide'))).day]).toEqual([['a.tide'], 3]);
  });

  it('replaces the whole of an earlier save in a folder, and nothing else in it', async () => {
    const at = scratch();
    cpSync(LATE, at(), { recursive: true });
    writeFileSync(at('enemies.JSON'), readFileSync(at('Enemies.json')));
    writeFileSync(at('diary.txt'), 'mine');
    expect(await tidekeep('convert', fixturePath('old'), at())).toEqual(fails('not empty'));
    expect((await tidekeep('convert', fixturePath('old'), at(), '--force')).stderr).toContain('diary.txt');
    expect((await inspect(at())).counts).toEqual({ obstacles: 4, structures: 3, enemies: 0 });
    expect([readdirSync(at()).length, readFileSync(at('diary.txt'), 'utf8')]).toEqual([7, 'mine']);
  });
});

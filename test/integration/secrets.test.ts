import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { useServer } from '../support/in-process.ts';
import { enter } from '../support/ledger.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';
import { faults, ledger, vault } from '../support/vault-game.mjs';

const here = useServer({
  games: [vault, ledger],
  gameModules: [new URL('../support/vault-game.mjs', import.meta.url)],
  allowOrigins: ['*'],
});

/** A process that has ended stays listed, as a zombie, until its new parent collects it. */
const isRunning = (pid) =>
  existsSync(`/proc/${pid}/stat`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

describe('a game that opens nothing', () => {
  const refusal = (deed) => ({ code: 'forbidden', message: expect.stringMatching(`"vault" .* ${deed}`) });

  test('refuses its owner an export, an import and a seed, which the admin keeps', async () => {
    const owner = await guest(here.url);
    const admin = new TidekeepClient({ url: here.url, token: owner.token, adminToken: ADMIN_TOKEN });
    await expect(owner.createWorld({ game: 'vault', seed: 0 })).rejects.toMatchObject(refusal('choose'));
    const { id } = await admin.createWorld({ game: 'vault', seed: 7 });
    for (const format of ['tide', 'json']) {
      await expect(owner.exportWorld(id, format)).rejects.toMatchObject(refusal('export'));
      const { bytes } = await admin.exportWorld(id, format);
      await expect(owner.importWorld(bytes)).rejects.toMatchObject(refusal('import'));
    }
    expect(await owner.listWorlds()).toHaveLength(1);
    const { bytes } = await admin.exportWorld(id, 'json');
    expect(JSON.parse(Buffer.from(bytes)).world.rng).toBe(7);
    expect(await admin.importWorld(bytes)).toMatchObject({ game: 'vault' });
  });

  test('says so in the list of games', async () => {
    expect((await new TidekeepClient({ url: here.url }).server()).games).toMatchObject([
      { id: 'vault', allow: { export: false, import: false, seed: false } },
      { id: 'ledger', allow: { export: true, import: true, seed: true } },
    ]);
  });

  test('tells no secret through an error or the size of a save, and logs the cause', async () => {
    const owner = await guest(here.url);
    const world = await owner.createWorld({ game: 'vault' });
    expect((await owner.history(world.id))[0]).not.toHaveProperty('bytes');
    faults.check = true;
    onTestFinished(() => void Object.assign(faults, { check: false }));
    for (const call of [
      () => enter(owner, world),
      () => owner.rollback(world.id, 1),
      () => owner.retry(world.id),
    ]) {
      const { code, message } = await call().catch((error) => error);
      expect([code, message]).toEqual(['save_invalid', expect.not.stringContaining('secret')]);
    }
    expect(here.logged.join()).toContain('the secret is');
  });
});

test('a game in TypeScript under tsx is opened in another process, which ends with a killed server', async () => {
  const folder = scratchFolder();
  const urlOf = (path) => pathToFileURL(resolve(path)).href;
  writeFileSync(
    join(folder, 'game.mts'),
    `import { ledger } from '${urlOf('test/support/ledger-game.mjs')}';
    const read = (): never => { throw new Error('read by ' + process.pid); };
    export const game = { ...ledger, formats: [{ id: 'who', title: 'Who', extension: '.who', read }] };`,
  );
  writeFileSync(
    join(folder, 'server.mts'),
    `import { createServer } from '${urlOf('dist/server/index.js')}';
    import { game } from './game.mts';
    const gameModules = [new URL('./game.mts', import.meta.url)];
    const { url } = await createServer({ games: [game], gameModules, port: 0, store: ${JSON.stringify(join(folder, 'data'))} });
    console.log(url + ' ' + process.pid + ' ready');`,
  );
  const server = launch(process.execPath, ['node_modules/.bin/tsx', join(folder, 'server.mts')]);
  const [, port, serverPid] = await server.printed(/localhost:(\d+) (\d+) ready/);
  const player = await guest(`http://127.0.0.1:${port}`);
  const world = await player.createWorld({ game: 'ledger', name: 'Typed' });
  expect(await player.importWorld((await player.exportWorld(world.id)).bytes)).toMatchObject({
    name: 'Typed',
  });

  const { message } = await player.importWorld(Buffer.from('who')).catch((error) => error);
  const [, readerPid] = /read by (\d+)/.exec(message);
  expect(readerPid).not.toBe(serverPid);
  process.kill(Number(serverPid), 'SIGKILL');
  await expect.poll(() => isRunning(readerPid)).toBe(false);
});

describe("the token's cookie", () => {
  const url = () => `${here.url}/api/players/cookie/token`;
  const remember = async ({ token }, headers) =>
    (
      await fetch(url(), { method: 'PUT', headers: { Authorization: `Bearer ${token}`, ...headers } })
    ).headers.getSetCookie();

  test('gives the token back to the own page, and opens nothing else', async () => {
    const ada = await guest(here.url);
    const [set] = await remember(ada);
    expect(set.split('; ').slice(1).sort()).toEqual(['HttpOnly', 'Max-Age=34560000', 'SameSite=Strict']);
    const Cookie = `tidekeep-elsewhere=a.b; ${set.split(';')[0]}`;
    const own = await fetch(url(), { headers: { Cookie, Origin: 'http://localhost:1' } });
    expect(await own.json()).toEqual({ token: ada.token });
    expect(own.headers.has('Access-Control-Allow-Credentials')).toBe(false);
    for (const site of ['same-site', 'cross-site', 'none'])
      expect((await fetch(url(), { headers: { Cookie, 'Sec-Fetch-Site': site } })).status).toBe(403);
    expect((await fetch(`${here.url}/api/worlds`, { headers: { Cookie } })).status).toBe(401);
    expect((await fetch(url(), { method: 'PUT', headers: { Cookie } })).status).toBe(401);
  });

  test("is secure over HTTPS, and replaces another player's but not another store's", async () => {
    const [ada, ben] = [await guest(here.url), await guest(here.url)];
    const Cookie = `tidekeep-elsewhere=a.b; ${(await remember(ada))[0].split(';')[0]}`;
    expect(await remember(ben, { Cookie, Origin: 'https://localhost' })).toEqual([
      expect.stringContaining(`tidekeep-${ada.playerId}=; Max-Age=0`),
      expect.stringMatching(`^tidekeep-${ben.playerId}=.*Secure`),
    ]);
  });
});

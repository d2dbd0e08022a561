import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { CLI, guest, serve, tidekeep } from '../support/serve.ts';

test('serve prints its link and mentions --lan, and sends the page compressed under a strict policy', async () => {
  const server = await serve();
  await server.printed(/--lan/);
  const page = await fetch(server.url);
  const policy = page.headers.get('Content-Security-Policy');
  expect(policy).toContain("default-src 'self'");
  expect(policy).not.toMatch(/unsafe|upgrade-insecure/);
  expect(page.headers.get('Cache-Control')).toBe('no-cache');
  const [, script] = /src="\.\/(assets\/[^"]+\.js)"/.exec(await page.text());
  for (const encoding of ['br', 'gzip']) {
    const asset = await fetch(`${server.url}/${script}`, { headers: { 'Accept-Encoding': encoding } });
    expect(asset.headers.get('Content-Encoding')).toBe(encoding);
  }
  for (const path of ['healthz', 'readyz']) expect((await fetch(`${server.url}/${path}`)).status).toBe(200);
});

test('options come from variables, an empty or false one is off, and with no admin token nobody is admin', async () => {
  const variables = {
    PORT: '0',
    STORE: scratchFolder(),
    LAN: 'false',
    ADMIN_TOKEN: '',
    PUBLIC_URL: 'https://play.example/one/',
  };
  const env = Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [`TIDEKEEP_${name}`, value]),
  );
  const server = launch(process.execPath, [CLI, 'serve'], { env: { ...process.env, ...env } });
  const [, port] = await server.printed(/localhost:(\d+)\n.* at https:\/\/play.example\/one/);
  expect(server.stdout).not.toContain('Friends on your network');
  const url = `http://127.0.0.1:${port}`;
  const owner = await guest(url);
  const world = await owner.createWorld({ game: 'arcade' });
  expect((await owner.reserveSeat(world.id)).publicAddress).toBe('play.example/one');
  await expect(guest(url, 'Eve', { adminToken: 'undefined' })).rejects.toThrow(/no admin token/);
});

test.each([
  [['serve', '--port', 'eighty'], /whole number/],
  [['serve', '--public-url', 'play.example'], /https:\/\//],
  [['serve', '--store', 'redis://:secret@127.0.0.1:1'], /^(?!.*secret).*Redis/],
  [['worlds', 'list', '--store', 'no-such-folder'], /no-such-folder/],
  [['replay', 'missing.tide'], /missing\.tide/],
])('%j fails with one line that names the cause', async (args, cause) => {
  const { status, stdout, stderr } = await tidekeep(...args);
  expect([status, stdout, stderr.trim().split('\n')]).toEqual([1, '', [expect.stringMatching(cause)]]);
});

test('a port in use is named, and the store is left free', async () => {
  const { port } = await serve();
  const store = join(scratchFolder(), 'data');
  const clash = await tidekeep('serve', '--port', port, '--store', store);
  expect(clash).toMatchObject({ status: 1, stderr: expect.stringContaining(`Port ${port} is in use`) });
  await serve({ store });
});

test.each([-1, 1])('a server whose date is %i day off resumes a crashed world as it was', async (days) => {
  const server = await serveLedger();
  const { owner, world, session } = await startPlaying(server.url);
  await ticksPass(session);
  await session.pause();
  const before = session.view.toJSON();
  await server.stop('SIGKILL');
  session.leave();
  const shift = `const{now}=Date;Date.now=()=>now()+${days * 86_400_000}`;
  await serveLedger({
    store: server.store,
    port: server.port,
    env: { NODE_OPTIONS: `--import=data:text/javascript,${shift}` },
  });
  const back = await enter(owner, world);
  expect(back.view.toJSON()).toEqual(before);
  await back.save();
  const [{ savedAt }] = await owner.history(world.id);
  expect(Math.round((savedAt - Date.now()) / 86_400_000)).toBe(days);
});

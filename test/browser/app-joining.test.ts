import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { inviteLink } from '../../client/net/index.ts';
import {
  button,
  heading,
  inGame,
  joinAs,
  playAsOwner,
  presentIn,
  press,
  readLink,
} from '../support/app-page.ts';
import { LAN_NAME, openPage } from '../support/browser.ts';
import { selfSignedCertificate } from '../support/certificate.ts';
import { guest, serve } from '../support/serve.ts';

/** Ends TLS and passes bytes on, telling the server nothing. */
async function tlsTunnel(port) {
  const { key, cert } = selfSignedCertificate();
  const tunnel = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}),
  );
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tunnel.close());
  return `https://${LAN_NAME}:${tunnel.address().port}`;
}

test('Play puts a newcomer on an island, by keyboard alone and in under 600 kB', async () => {
  const server = await serve();
  const page = await openPage(server.url);
  const name = await page.getByLabel('Your name').inputValue();
  expect(name).toMatch(/\w+ \w+/);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await inGame(page);
  await page.locator('.game canvas').first().waitFor();

  const { worlds, bytes } = await page.evaluate(async () => {
    const headers = { Authorization: `Bearer ${JSON.parse(localStorage['tidekeep.identity']).tokens[0]}` };
    return {
      bytes: performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0),
      worlds: await (await fetch('api/worlds', { headers })).json(),
    };
  });
  expect(worlds).toMatchObject([{ game: 'island', live: true, members: [{ name }] }]);
  expect(page.url()).toBe(`${server.url}/#/play/${worlds[0].id}`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThan(600_000);
});

test.each([
  ['plain HTTP on a name that is not localhost', async (port) => `http://${LAN_NAME}:${port}`],
  ['a TLS tunnel', tlsTunnel],
])('an invite works, and can be copied, over %s', async (_, reach) => {
  const server = await serve();
  const owner = await guest(server.url, 'Ada');
  const world = await owner.createWorld({ game: 'arcade', name: 'Arcade' });
  const session = await joinAs(owner, world);
  const link = inviteLink(await reach(server.port), world.id, world.invite);

  const page = await openPage(link);
  await page.getByText('Join Ada in Arcade').waitFor();
  await page.getByLabel('Your name').fill('Ben');
  await press(page, 'Play');
  await inGame(page);
  await expect.poll(() => presentIn(session)).toEqual(['p1 Ada', 'p2 Ben']);
  expect(page.url()).not.toContain(world.invite);

  await press(page, 'Invite', 'Copy', 'Close', 'Menu', 'Named save');
  await page.getByLabel('Name', { exact: true }).evaluate((input) => input.removeAttribute('maxlength'));
  await page.getByLabel('Name', { exact: true }).press('Control+V');
  expect(await page.getByLabel('Name', { exact: true }).inputValue()).toBe(link);
});

test('with --lan, an invite made on loopback carries the shared address', async () => {
  const { page, owner, world } = await playAsOwner({ server: await serve({ args: ['--lan'] }) });
  const { shareUrl } = await owner.server();
  expect(shareUrl).toMatch(/^http:\/\/[\d.]+:\d+/);
  await press(page, 'Invite');
  expect(await page.getByText('only on this computer').count()).toBe(0);
  expect(await readLink(page, 'Invite link')).toBe(inviteLink(shareUrl, world.id, world.invite));
});

test('a stranger is told of a wrong invite, a full world, and an address that is no invite', async () => {
  const server = await serve();
  const owner = await guest(server.url);
  const world = await owner.createWorld({ game: 'arcade' });
  for (let place = 2; place <= 8; place++)
    await (await guest(server.url)).reserveSeat(world.id, world.invite);

  const page = await openPage(`${server.url}/#/play/${world.id}`, { allowErrors: /status of 40[39]/ });
  await heading(page, 'This world is not open to you');
  for (const [invite, title] of [
    ['wrong', 'This invite does not work'],
    [world.invite, 'This world is full'],
  ]) {
    await page.goto(inviteLink(server.url, world.id, invite));
    await heading(page, title);
  }
  await press(page, 'Back to the start');
  await button(page, 'Play').waitFor();
});

test('a server with a create key asks for it once', async () => {
  const server = await serve({ args: ['--create-key', 'open sesame, please'] });
  const page = await openPage(server.url, { allowErrors: /status of 403/ });
  const startArcade = async () => {
    await press(page, 'New world');
    await page.getByRole('radio', { name: /arcade/i }).check();
    await press(page, 'Start');
  };
  await startArcade();
  await page.getByLabel('Key', { exact: true }).fill('a guess');
  await press(page, 'Go on');
  expect(await page.getByRole('alert').textContent()).toMatch(/not the key/);
  await page.getByLabel('Key', { exact: true }).fill('open sesame, please');
  await press(page, 'Go on');
  await inGame(page);
  await page.goto(server.url);
  await startArcade();
  await inGame(page);
});

test('a page with its storage blocked, opened while the server is away, still gets in', async () => {
  const server = await serve();
  const world = await (await guest(server.url)).createWorld({ game: 'arcade' });
  const page = await openPage(`${server.url}/healthz`, { allowErrors: /ERR_FAILED|status of 404/ });
  await page.addInitScript(() => {
    Object.defineProperty(window, 'localStorage', {
      get() {
        throw new DOMException('Access is denied', 'SecurityError');
      },
    });
  });
  await page.route('**/api/**', (route) => route.abort());
  await page.goto(inviteLink(server.url, world.id, world.invite));
  await heading(page, 'The server is away');
  await page.unrouteAll();
  await press(page, 'Play');
  await inGame(page);
});

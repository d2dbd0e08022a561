import { appendFileSync, cpSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { inviteLink } from '../../client/net/index.ts';
import {
  button,
  expectTicking,
  heading,
  inGame,
  joinAs,
  openAsOwner,
  playAsOwner,
  presentIn,
  press,
} from '../support/app-page.ts';
import { openPage, SERVER_AWAY } from '../support/browser.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { guest, serve } from '../support/serve.ts';
import { openForTest } from '../support/stored-worlds.ts';
import { flipBit, tamper } from '../support/tamper.ts';

const saveStatus = (page) =>
  page.getByRole('navigation', { name: 'World' }).getByRole('status').textContent();
const whoIsBack = (page) =>
  page
    .getByRole('list', { name: 'Who is back' })
    .getByRole('listitem')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.children]
          .slice(1)
          .map((cell) => cell.textContent)
          .join(': '),
      ),
    );
const joinFriend = async (server, world) => joinAs(await guest(server.url, 'Ben'), world);

/** The built package with another page. Returns its CLI. */
function anotherRelease() {
  const folder = scratchFolder();
  for (const name of ['dist', 'package.json']) cpSync(name, join(folder, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const index = join(folder, 'dist/web/index.html');
  for (const compressed of ['.br', '.gz']) rmSync(index + compressed);
  appendFileSync(index, '<p id="next-release" hidden></p>');
  return join(folder, 'dist/server/cli/main.js');
}

test('Save and quit pauses, and Continue shows who is back; a refresh does not pause', async () => {
  const { page, server, owner, world } = await playAsOwner();
  await press(page, 'Save');
  await expect.poll(() => saveStatus(page)).toBe('Saved');
  expect(await owner.history(world.id)).toContainEqual(expect.objectContaining({ kind: 'manual' }));

  const benClient = await guest(server.url, 'Ben');
  let ben = await joinAs(benClient, world);
  await page.reload();
  await inGame(page);
  await expect.poll(() => presentIn(ben)).toEqual(['p1 Ada', 'p2 Ben']);
  await expectTicking(ben);

  await press(page, 'Menu', 'Save and quit', 'Save and let them play on');
  await heading(page, 'Saved worlds');
  await expect.poll(() => presentIn(ben)).toEqual(['p2 Ben']);
  await expectTicking(ben);

  ben.leave();
  await expect.poll(async () => (await owner.getWorld(world.id)).live).toBe(false);
  await press(page, 'Continue', 'Menu', 'Save and quit');
  await heading(page, 'Saved worlds');
  const { tick } = await owner.getWorld(world.id);
  await press(page, 'Continue');
  await expect.poll(() => whoIsBack(page)).toEqual(['Ada (you): here', 'Ben: away']);
  ben = await joinAs(benClient, world);
  await expect.poll(() => whoIsBack(page)).toEqual(['Ada (you): here', 'Ben: here']);
  expect(ben.view.tick).toBe(tick);
  await press(page, 'Resume');
  await expectTicking(ben);

  await page.keyboard.press('p');
  await expect.poll(() => ben.status.paused).toBe(true);
  await page.keyboard.press('Escape');
  await heading(page, 'Menu');
  await page.keyboard.press('Escape');
  await button(page, 'Resume').waitFor();
});

test("a dialog pauses a world for someone alone, and ends that pause but not a friend's", async () => {
  const { page, server, owner, world } = await playAsOwner();
  const benClient = await guest(server.url, 'Ben');
  const isPaused = async () =>
    JSON.parse(Buffer.from((await owner.exportWorld(world.id, 'json')).bytes)).paused;
  await press(page, 'Invite');
  await expect.poll(isPaused, { interval: 250 }).toBe(true);
  let ben = await joinAs(benClient, world);
  await expect.poll(() => ben.status.pausedBy).toEqual(['p1']);
  await ben.pause();
  await press(page, 'Close');
  await expect.poll(() => ben.status.pausedBy).toEqual(['p2']);
  await page
    .getByRole('region', { name: 'Paused' })
    .getByText(/by .Ben/)
    .waitFor();
  await press(page, 'Resume');
  await expectTicking(ben);

  ben.leave();
  await press(page, 'Menu');
  await expect.poll(isPaused, { interval: 250 }).toBe(true);
  ben = await joinAs(benClient, world);
  await press(page, 'Save and quit', 'Save and let them play on');
  await heading(page, 'Saved worlds');
  await expectTicking(ben);
});

test('a friend is told who rolled back, and to what', async () => {
  const server = await serve();
  const owner = await guest(server.url, 'Ada');
  const world = await owner.createWorld({ game: 'arcade' });
  const { revision } = await (await joinAs(owner, world)).save('Calm');
  const page = await openPage(inviteLink(server.url, world.id, world.invite), { allowErrors: SERVER_AWAY });
  await press(page, 'Play');
  await inGame(page);
  await owner.rollback(world.id, revision);
  await page.locator('.banner', { hasText: /Ada.*Calm/ }).waitFor();
});

test('the page rejoins a killed server with no click, and reloads for another release', async () => {
  const { page, server, world } = await playAsOwner({ allowErrors: SERVER_AWAY });
  const ben = await joinFriend(server, world);
  const banner = page.getByText('Reconnecting');
  const { store, port } = server;
  let loads = 0;
  page.on('load', () => loads++);

  await server.stop('SIGKILL');
  await banner.waitFor();
  await press(page, 'Save');
  await expect.poll(() => saveStatus(page)).toBe('Save failed');
  const restarted = await serve({ store, port });
  await banner.waitFor({ state: 'detached' });
  await expect.poll(() => saveStatus(page)).not.toBe('Save failed');
  await press(page, 'Save');
  await expect.poll(() => saveStatus(page)).toBe('Saved');
  await expectTicking(ben);
  expect(loads).toBe(0);

  await restarted.stop();
  await serve({ store, port, cli: anotherRelease() });
  await page.locator('#next-release').waitFor({ state: 'attached' });
  await inGame(page);
  await expectTicking(ben);
  await expect.poll(() => presentIn(ben)).toEqual(['p1 Ada', 'p2 Ben']);
  expect(loads).toBe(1);
});

test('a banner shows while the store is away', async () => {
  const redis = await startRedis();
  const { page } = await playAsOwner({ server: await serve({ store: redis.url }), allowErrors: SERVER_AWAY });
  const banner = page.getByText('The server cannot save right now');
  redis.process.signal('SIGSTOP');
  await banner.waitFor();
  redis.process.signal('SIGCONT');
  await page.locator('.banner').waitFor({ state: 'detached' });
  await press(page, 'Save');
  await expect.poll(() => saveStatus(page)).toBe('Saved');
});

test('a character that is taken elsewhere can be taken back, and a deleted world says so', async () => {
  const { page, owner, world } = await playAsOwner({ allowErrors: /status of 404/ });
  const elsewhere = await joinAs(owner, world);
  await heading(page, 'You are playing somewhere else');
  await press(page, 'Play here');
  await inGame(page);
  await expect.poll(() => elsewhere.closedBy?.code).toBe('replaced');
  await owner.deleteWorld(world.id);
  await heading(page, 'This world is not open to you');
});

test('a world that is too new, parked or damaged says so, and offers the way on', async () => {
  const { page, server, owner, world } = await openAsOwner({ allowErrors: /status of (409|422)/ });
  const store = await openForTest(server.store);
  const session = await joinAs(owner, world);
  await session.pause();
  for (const name of ['Sound', 'Older', 'Newer']) await session.save(name);
  session.leave();
  const continueAfter = async (change) => {
    await page.goto(`${server.url}/#/`);
    await expect.poll(async () => (await owner.getWorld(world.id)).live).toBe(false);
    // Tampering takes the world away for a moment, so the page must have listed it first.
    await button(page, 'Continue').waitFor();
    await tamper(store, world.id, change);
    await press(page, 'Continue');
  };

  await continueAfter(({ revisions }) => revisions.at(-1).info.gameVersion++);
  await heading(page, 'This save is from a newer version');

  await continueAfter(({ record, revisions }) => {
    revisions.at(-1).info.gameVersion--;
    record.parked = 'Its rules hung three times';
  });
  await page.getByText('Its rules hung three times').waitFor();
  await button(page, 'History').waitFor();
  await press(page, 'Try again');
  await inGame(page);

  await continueAfter(({ revisions }) => flipBit(revisions.at(-1)));
  await page.locator('.banner', { hasText: 'damaged' }).waitFor();
  await press(page, 'Dismiss');
  await page.locator('.banner').waitFor({ state: 'detached' });

  await continueAfter(({ revisions }) => revisions.slice(-2).forEach(flipBit));
  await heading(page, 'This save is damaged');
  await press(page, 'History');
  await button(page.getByRole('listitem').filter({ hasText: 'Sound' }), 'Roll back').click();
  await press(page, 'Roll back');
  await page.getByText('Back to Sound').waitFor();
  await press(page, 'Close', 'Try again');
  await inGame(page);
});

test('Controls lists gestures in place of keys on a touch screen', async () => {
  const { page } = await playAsOwner({ hasTouch: true, isMobile: true });
  await press(page, 'Menu', 'Controls');
  const listed = await page.getByRole('term').allTextContents();
  expect(listed).toContain('Drag anywhere');
  expect(listed).not.toContain('Esc');
});

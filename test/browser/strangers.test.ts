import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { enterAs, inWorld, LONG_DAY, QUICK } from '../support/island-page.ts';
import { kept } from '../support/lounge.ts';
import { guest, serve } from '../support/serve.ts';

const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const buttonsIn = (locator) => locator.getByRole('button').allTextContents();

test('quick play leads to others, where nothing pauses, and a troll is muted and voted out', async () => {
  const { url } = await serve();
  const arrive = async (name) => kept((await guest(url, name)).quickPlay({ game: 'island' }));
  const page = await openPage(url, QUICK);
  await press(page, 'Quick play');
  await inWorld(page);
  const [ada, troll] = [await arrive('Ada'), await arrive('Troll')];
  expect(page.url()).toBe(`${url}/#/play/${ada.worldId}`);

  const chat = page.getByRole('log', { name: 'Chat' });
  await page.keyboard.press('KeyT');
  const row = page.getByRole('listitem', { name: 'Troll' });
  await press(row, 'Mute');
  await troll.request('chat', { text: 'rude' });
  await ada.request('chat', { text: 'kind' });
  await chat.getByText('kind').waitFor();
  expect(await chat.textContent()).not.toContain('rude');
  await press(row, 'Vote out');
  await row.getByText('Vote out 1/2').waitFor();
  await ada.request('voteOut', { character: troll.character, vote: true });
  await chat.getByText('Troll was voted out').waitFor();
  await press(page, 'Close');

  await page.keyboard.press('KeyP');
  await press(page, 'Menu');
  expect(await buttonsIn(page.getByRole('dialog'))).not.toContain('Pause');
  expect([ada.status.paused, await page.locator('.toasts').textContent()]).toEqual([false, '']);
  await press(page, 'Find other players');
  await page.getByText('You are the first here').waitFor();
  expect(page.url()).not.toContain(ada.worldId);
});

test('an owner opens their world, and a watch link has a free camera until they end it', async () => {
  const { url } = await serve();
  const owner = await guest(url, 'Owner');
  const world = await owner.createWorld({ game: 'island', options: LONG_DAY });
  const page = await enterAs(owner, world);
  await press(page, 'Invite');
  await page.getByLabel('Open to strangers').check();
  await expect.poll(() => owner.listOpenWorlds({ game: 'island', joinable: true })).toHaveLength(1);
  const visitor = await kept((await guest(url)).quickPlay({ game: 'island' }));
  expect([visitor.worldId, visitor.status.paused]).toEqual([world.id, false]);
  await page.getByLabel('Let anyone watch').check();
  const link = await page.getByRole('textbox', { name: 'Watch link' }).inputValue();

  await page.goto(link);
  // Without the owner's token, or they could watch as a member.
  await page.context().clearCookies();
  await page.evaluate(() => localStorage.removeItem('tidekeep.identity'));
  await page.reload();
  await page.getByText('1 watching').waitFor();
  const tag = page.locator('.island-label-name');
  const tagX = () => tag.evaluate(({ style }) => Number.parseFloat(style.translate));
  const middle = QUICK.viewport.width / 2;
  await press(page, 'Guest');
  await expect.poll(tagX).toBeCloseTo(middle, -1);
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  await expect.poll(tagX).toBeGreaterThan(middle + 80);
  await page.keyboard.down('KeyD');
  await expect.poll(tagX).toBeLessThan(middle);
  await page.keyboard.up('KeyD');

  await owner.setWatchLink(world.id, false);
  await page.getByText('This watch link does not work any more').waitFor();
});

test('without WebGL, the island says so after two tries, and takes no seat', async () => {
  const { url } = await serve();
  const page = await openPage('about:blank', { otherOrigin: url });
  await page.addInitScript(() => {
    window.tries = 0;
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
      if (!kind.startsWith('webgl')) return getContext.call(this, kind, ...rest);
      window.tries++;
      return null;
    };
  });
  await page.goto(url);
  await press(page, 'Play');
  await page.getByRole('alert').getByText('WebGL 2').waitFor();
  await press(page, 'Quick play');
  await page.getByText('This browser cannot draw the game').waitFor();
  expect(await page.evaluate(() => window.tries)).toBe(2);
  expect(await (await guest(url)).listOpenWorlds({ game: 'island' })).toEqual([]);
});

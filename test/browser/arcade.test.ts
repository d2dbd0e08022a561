import { expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { button } from '../support/app-page.ts';
import { emptyLevel } from '../support/arcade.ts';
import { openPage } from '../support/browser.ts';
import { serve } from '../support/serve.ts';

const settings = { reducedMotion: true };
const secondsShown = async (page) => Number(await page.getByRole('timer').textContent());

/** The page's one world as it is stored now. */
async function storedWorld(page, url) {
  const token = await page.evaluate(() => JSON.parse(localStorage['tidekeep.identity']).tokens[0]);
  const client = new TidekeepClient({ url, token });
  const [{ id }] = await client.listWorlds();
  return JSON.parse(Buffer.from((await client.exportWorld(id, 'json')).bytes).toString()).world;
}

async function importAndPlay(page, name, bytes) {
  await button(page, 'Saved worlds').click();
  await page.getByRole('button', { name: 'Import' }).first().click();
  const file = { name, mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) };
  await page.locator('input[type=file]').first().setInputFiles(file);
  await button(page, 'Play it now').click();
}

test('a player flies, saves in mid-level, leaves, and resumes at the same second', async () => {
  const { url } = await serve();
  const page = await openPage(url, { settings });
  await button(page, 'New world').click();
  await page.getByRole('radio', { name: /^Arcade/ }).check();
  await button(page, 'Start').click();
  await page.getByRole('heading', { name: 'Level 1' }).waitFor();
  await page.keyboard.down('ArrowUp');
  await expect.poll(async () => (await storedWorld(page, url)).players[0].y, { interval: 1000 }).toBe(0);
  await page.keyboard.up('ArrowUp');
  await expect.poll(() => secondsShown(page)).toBeLessThan(58);
  expect(await page.locator('.arcade-field').textContent()).toBe('');
  const shades = await page.getByRole('img', { name: 'The field' }).evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
  expect(shades).toBeGreaterThan(1000);

  await button(page, 'Menu').click();
  await button(page, 'Save and quit').click();
  await page.getByText(/Level 1, \d+ s left/).waitFor();
  const saved = await storedWorld(page, url);
  expect(saved.enemies.length).toBeGreaterThanOrEqual(3);

  await page.goto(url);
  await button(page, 'Continue').click();
  await button(page, 'Resume').waitFor();
  const seconds = Math.ceil(saved.ticksLeft / 20);
  expect(await secondsShown(page)).toBe(seconds);
  expect(await storedWorld(page, url)).toEqual({
    ...saved,
    players: [{ ...saved.players[0], present: true }],
  });
  await button(page, 'Resume').click();
  await expect.poll(() => secondsShown(page)).toBeLessThan(seconds);
});

test('on a phone, a player buys a ship between levels and steers by dragging', async () => {
  const { url } = await serve();
  const page = await openPage(url, { viewport: { width: 390, height: 780 }, hasTouch: true, settings });
  const { run, world, ship } = emptyLevel();
  run.run(220);
  // So that a slow machine neither misses the shop nor is wrecked.
  world.ticksLeft = 6000;
  Object.assign(ship, {
    coins: 1005,
    effects: [{ kind: 'TemporaryInvincible', magnitude: 0, ticksLeft: 6000 }],
  });
  await importAndPlay(page, 'shop.tide', await run.save());
  await page.getByRole('button', { name: 'Manta' }).tap();
  await page.getByRole('button', { name: 'Manta', pressed: true }).waitFor();
  await button(page, 'Ready').tap();
  await button(page, 'Ready').waitFor({ state: 'detached' });
  await page.mouse.move(200, 500);
  await page.mouse.down();
  await page.mouse.move(200, 420);
  // On a tall screen the field lies on its side, so up is towards x = 0.
  const stored = async () => (await storedWorld(page, url)).players[0];
  await expect.poll(stored, { interval: 1000 }).toMatchObject({ x: 0, y: 375, skin: 'SHIP3', coins: 5 });
});

test('a wrecked player sees the game over, and tries the level again', async () => {
  const page = await openPage((await serve()).url, { settings });
  const enemies = Array(4).fill('EnemyObject;BOUNCER;300;450;0;0');
  await importAndPlay(
    page,
    'ace.dat',
    [40, 3, 'hard', 1, 'ace;SHIP1;0;0;300;450;0;0', 4, ...enemies, 'ENDL#'].join('\n'),
  );
  await button(page, 'Resume').waitFor();
  expect(await secondsShown(page)).toBe(40);
  await button(page, 'Resume').click();
  await page.getByRole('heading', { name: 'Game over' }).waitFor();
  const takesPressesUnseen = await page.getByRole('region', { name: 'Game over' }).evaluate((panel) => {
    // Starts its entrance again.
    for (const value of ['none', '']) {
      panel.style.animationName = value;
      panel.getAnimations();
    }
    return getComputedStyle(panel.querySelector('button')).pointerEvents !== 'none';
  });
  expect(takesPressesUnseen).toBe(false);
  await button(page, 'Try on medium').click();
  await page.getByText('The Hunt, medium').waitFor();
});

test('a save from between levels opens at the shop, and shows no pay that was not given', async () => {
  const page = await openPage((await serve()).url, { settings });
  await importAndPlay(page, 'ace.dat', '0\n3\neasy\n1\nace;SHIP1;1000;600;300;450;0;0\nENDL#');
  const shop = page.getByRole('region', { name: 'Before level 3' });
  await expect.poll(() => shop.locator('th').allTextContents()).toEqual(['Pilot', 'Total score']);
});

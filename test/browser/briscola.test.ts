import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { expect, test } from 'vitest';
import { openPage, SERVER_AWAY } from '../support/browser.ts';
import { launch, scratchFolder } from '../support/processes.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/briscola', import.meta.url));
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** Builds the page, and returns what starts the example's own server on it. */
async function prepare() {
  const folder = scratchFolder();
  const [PAGE, STORE, RATINGS] = ['page', 'store', 'ratings'].map((name) => join(folder, name));
  await build({ root: join(EXAMPLE, 'page'), configFile: false, logLevel: 'error', build: { outDir: PAGE } });
  return async (PORT = '0') => {
    const env = { ...process.env, PAGE, STORE, RATINGS, PORT };
    const server = launch(process.execPath, ['--import', 'tsx', join(EXAMPLE, 'server.ts')], { env });
    const [url, port] = await server.printed(/http:\/\/localhost:(\d+)/);
    return Object.assign(server, { url, port });
  };
}

const open = (url, options) => openPage(url, { allowErrors: SERVER_AWAY, frameGapMs: 0, ...options });
const headline = (page) => page.getByRole('status').textContent();
const handOf = (page) =>
  page.locator('#near .hand .card').evaluateAll((cards) => cards.map((card) => card.ariaLabel));

async function quickPlay(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.getByRole('button', { name: 'Quick play' }).click();
  await page.locator('#table').waitFor();
}

/** Whoever's turn it is plays their first card. */
async function playCard(pages) {
  const playable = (page) => page.locator('#near .hand button:enabled');
  const counts = () => Promise.all(pages.map((page) => playable(page).count()));
  await expect.poll(async () => Math.max(...(await counts()))).toBeGreaterThan(0);
  const page = pages[(await counts()).findIndex((count) => count > 0)];
  const card = page.getByRole('button', { name: (await handOf(page))[0] });
  await card.dispatchEvent('click');
  await card.waitFor({ state: 'detached' });
}

test('two strangers play a whole match through a kill, before a spectator, and are rated', async () => {
  const start = await prepare();
  const server = await start();
  const ada = await open(`${server.url}/?seconds=600`, { viewport: { width: 1100, height: 760 } });
  const bo = await open(`${server.url}/?seconds=600`, PHONE);
  await quickPlay(ada, 'Ada');
  expect(await headline(ada)).toBe('Waiting for an opponent…');
  await quickPlay(bo, '<b>Bo</b>');
  await expect.poll(() => Promise.all([ada, bo].map(headline))).toEqual(['Your turn', 'Ada to play']);
  expect(await ada.locator('#far .plate bdi').textContent()).toBe('<b>Bo</b>');
  expect(new Set([...(await handOf(ada)), ...(await handOf(bo))]).size).toBe(6);
  await bo.locator('#near .card').first().waitFor();
  const overflow = () => [
    document.documentElement.scrollWidth - innerWidth,
    document.documentElement.scrollHeight - innerHeight,
  ];
  expect(await bo.evaluate(overflow)).toEqual([0, 0]);

  const fan = await open(server.url);
  await fan.getByRole('link', { name: 'Watch' }).click();
  await ada.getByText('1 watching').waitFor();
  await expect.poll(() => fan.locator('.hand .back').count()).toBe(6);
  expect(await fan.getByRole('button').count()).toBe(0);

  for (let move = 0; move < 7; move++) await playCard([ada, bo]);
  const hands = await Promise.all([ada, bo].map(handOf));
  await server.stop('SIGKILL');
  await ada.getByRole('alert').getByText('Reconnecting').waitFor();
  await start(server.port);
  await bo.reload();
  await ada.getByRole('alert').waitFor({ state: 'hidden' });
  await expect.poll(() => Promise.all([ada, bo].map(handOf))).toEqual(hands);

  for (let move = 7; move < 40; move++) await playCard([ada, bo]);
  await expect.poll(() => headline(fan)).toMatch(/wins, \d+ to \d+$|^A draw/);
  const ratingOf = async (page) =>
    Number(/\d+/.exec(await page.getByText('Your rating is now').textContent()));
  const ratings = [await ratingOf(ada), await ratingOf(bo)];
  expect(ratings.toSorted()).toEqual((await headline(fan)).includes('draw') ? [1200, 1200] : [1184, 1216]);
  await ada.getByRole('link', { name: 'Lobby' }).click();
  await expect.poll(() => ada.locator('#ratings li').allTextContents()).toContain(`Ada${ratings[0]}`);
});

test('a player alone meets the computer, and loses by letting the timer run out', async () => {
  const server = await (await prepare())();
  const page = await open(`${server.url}/?seconds=2`, PHONE);
  await quickPlay(page, 'Ada');
  await page.getByRole('button', { name: 'Play the computer' }).tap();
  await page
    .getByRole('timer')
    .getByText(/^[012] s$/)
    .waitFor();
  await expect.poll(() => headline(page)).toBe('Computer wins by forfeit');
  await page.getByText('Your rating is now 1184').waitFor();
  await page.getByRole('button', { name: 'Play again' }).tap();
  await expect.poll(() => headline(page)).toBe('Waiting for an opponent…');
});

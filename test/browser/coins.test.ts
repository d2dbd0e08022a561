import { expect, test } from 'vitest';
import { openPage, SERVER_AWAY } from '../support/browser.ts';
import { examplePage } from '../support/example-page.ts';

/** Runs in the page. A player's name is drawn at their place. */
function notePlaces() {
  window.places = [];
  CanvasRenderingContext2D.prototype.fillText = (_name, x) => window.places.push(x);
}

test('the coins page replaces an unknown token, draws between ticks, and walks on after a kill', async () => {
  const { pageUrl, serverUrl, serve } = await examplePage('coins');
  const server = await serve();
  const allowErrors = new RegExp(`${SERVER_AWAY.source}|status of 401`);
  const page = await openPage(pageUrl, { allowErrors, otherOrigin: serverUrl, frameGapMs: 0 });
  await page.waitForFunction(() => localStorage.token);
  await page.evaluate(() => localStorage.setItem('token', 'of a deleted store'));
  await page.addInitScript(notePlaces);
  await page.reload();
  await page.waitForFunction(() => window.places.length > 0);

  // A tick's step is 5 pixels.
  await page.keyboard.down('ArrowRight');
  await page.waitForFunction(() => window.places.some((x) => Math.abs((x % 5) - 2.5) < 1));
  await page.waitForFunction(() => window.places.at(-1) > 370);
  await page.keyboard.up('ArrowRight');

  await server.stop('SIGKILL');
  await page.keyboard.down('ArrowLeft');
  await serve();
  await expect.poll(() => page.evaluate(() => window.places.at(-1))).toBeLessThan(300);
});

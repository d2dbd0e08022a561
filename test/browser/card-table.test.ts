import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openPage, SERVER_AWAY } from '../support/browser.ts';
import { cardTable, SDK_MIN_UPTIME_MS } from '../support/card-table.ts';

test("the card table's page plays on through a kill, with its hand, its turn and no reload", async () => {
  const { pageUrl, serverUrl, serve } = await cardTable();
  const server = await serve();
  const page = await openPage(pageUrl, { allowErrors: SERVER_AWAY, otherOrigin: serverUrl });
  const says = (text) => page.getByRole('status').getByText(text).waitFor();
  const layAndWait = async () => {
    await page.getByRole('button').first().click();
    await says('is thinking');
    await says('Your turn');
  };
  await says('Your turn');
  await Promise.all([layAndWait(), sleep(SDK_MIN_UPTIME_MS)]);
  const table = await page.locator('body').innerText();
  await page.evaluate(() => Object.assign(window, { isSamePage: true }));

  await server.stop('SIGKILL');
  await says('Reconnecting');
  await serve();
  await says('Your turn');
  expect(await page.locator('body').innerText()).toBe(table);
  await page.getByRole('button').first().click();
  await expect.poll(() => page.locator('body').innerText()).not.toBe(table);
  expect(await page.evaluate(() => window.isSamePage)).toBe(true);
});

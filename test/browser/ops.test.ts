import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { serveLedger, startPlaying } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest, serve } from '../support/serve.ts';

test("the operator's page asks for the token, follows play, and says when the server is gone", async () => {
  const server = await serveLedger();
  const page = await openPage(`${server.url}/#/ops`, { allowErrors: /403|ERR_(CONNECTION|EMPTY)/ });
  const enterToken = async (token) => {
    await page.getByLabel('Admin token').fill(token);
    await page.keyboard.press('Enter');
  };
  await enterToken('a guess');
  expect(await page.getByRole('alert').textContent()).toContain('needs the admin token');
  await enterToken(ADMIN_TOKEN);
  const stateRoomsPlayers = async () => (await page.getByRole('cell').allTextContents()).slice(1, 4);
  await expect.poll(stateRoomsPlayers).toEqual(['open', '0', '0']);

  await startPlaying(server.url);
  await expect.poll(stateRoomsPlayers).toEqual(['open', '1', '1']);
  const legend = (title) =>
    page.locator('section', { hasText: title }).locator('.u-value').nth(1).textContent();
  await expect.poll(() => legend('Commit time')).toMatch(/\d/);
  expect(await page.locator('canvas').count()).toBe(6);

  await page.reload();
  await expect.poll(stateRoomsPlayers).toEqual(['open', '1', '1']);
  await server.stop('SIGKILL');
  expect(await page.getByRole('alert').textContent()).toContain('does not answer');
  await page.getByRole('button', { name: 'Lock' }).click();
  await page.getByLabel('Admin token').waitFor();
  expect(
    await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, location.href])),
  ).not.toContain(ADMIN_TOKEN);
});

test("the operator's page lists an effect that keeps failing", async () => {
  const game = fileURLToPath(new URL('../support/clerk-game.mjs', import.meta.url));
  const server = await serve({ args: ['--games', game] });
  const ann = await guest(server.url);
  const session = await ann.join((await ann.createWorld({ game: 'clerk' })).id);
  await session.request('effect', ['pay', null]);
  session.leave();
  const page = await openPage(`${server.url}/#/ops`);
  await page.getByLabel('Admin token').fill(ADMIN_TOKEN);
  await page.keyboard.press('Enter');
  expect(await page.getByRole('alert').textContent()).toContain('An effect keeps failing');
  const row = page.getByRole('row', { name: session.worldId });
  expect(await row.textContent()).toContain('There is no handler for the effect "pay"');
});

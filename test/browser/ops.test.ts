import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { consoleOf, serveMounted } from '../support/console.ts';
import { enter, next, serveLedger, startPlaying } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest, serve } from '../support/serve.ts';

async function enterToken(page, token = ADMIN_TOKEN) {
  await page.getByLabel('Admin token').fill(token);
  await page.keyboard.press('Enter');
}

const button = (within, name) => within.getByRole('button', { name, exact: true });

/** Presses an action's button, and then the one that confirms it. */
async function act(page, verb, typed) {
  await button(page, verb).first().click();
  const dialog = page.getByRole('dialog');
  if (typed) await dialog.getByRole('textbox').fill(typed);
  await button(dialog, verb).click();
  await dialog.waitFor({ state: 'detached' });
}

test("the operator's page asks for the token, follows play, and says when the server hangs or is gone", async () => {
  const server = await serveLedger();
  const page = await openPage(`${server.url}/#/ops`, { allowErrors: /403|ERR_(CONNECTION|EMPTY)/ });
  for (const wrong of ['a guess', 'ключ']) {
    await enterToken(page, wrong);
    expect(await page.getByRole('alert').textContent()).toContain('Wrong token');
  }
  await enterToken(page);
  const stateRoomsPlayers = async () => (await page.getByRole('cell').allTextContents()).slice(1, 4);
  await expect.poll(stateRoomsPlayers).toEqual(['open', '0', '0']);

  await startPlaying(server.url);
  await expect.poll(stateRoomsPlayers).toEqual(['open', '1', '1']);
  const legend = (title) =>
    page.locator('.charts section', { hasText: title }).locator('.u-value').nth(1).textContent();
  await expect.poll(() => legend('Commit time')).toMatch(/\d/);
  expect(await page.locator('canvas').count()).toBe(6);

  await page.reload();
  await expect.poll(stateRoomsPlayers).toEqual(['open', '1', '1']);
  process.kill(server.pid, 'SIGSTOP');
  try {
    expect(await page.getByRole('alert').textContent({ timeout: 15_000 })).toContain('does not answer');
    expect((await stateRoomsPlayers())[0]).toBe('unknown');
  } finally {
    process.kill(server.pid, 'SIGCONT');
  }
  await page.getByRole('alert').waitFor({ state: 'detached' });
  const droppedTotal = async () => Number(await page.locator('dt:text("Dropped ticks") + dd').textContent());
  await expect.poll(droppedTotal).toBeGreaterThan(20);
  await expect.poll(() => legend('Dropped ticks')).toBe('0');
  expect(await droppedTotal()).toBeGreaterThan(20);

  await server.stop('SIGKILL');
  expect(await page.getByRole('alert').textContent()).toContain('does not answer');
  await button(page, 'Lock').click();
  await page.getByLabel('Admin token').waitFor();
  expect(
    await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, location.href])),
  ).not.toContain(ADMIN_TOKEN);
});

test('the console finds a world and a player, shows their text as text, and asks before it acts', async () => {
  const server = await serveLedger();
  const markup = '<img src=x>';
  const owner = await guest(server.url, markup);
  const world = await owner.createWorld({ game: 'ledger', name: `<b>Isle</b>` });
  const session = await enter(owner, world);
  await session.request('buy', markup);
  const page = await openPage(`${server.url}/console#/live`, { allowErrors: /404/ });
  await enterToken(page);
  await page.getByRole('searchbox').fill('nothing');
  await page.getByText('No live world matches').waitFor();
  await page.getByRole('searchbox').fill('isle');
  await page.getByRole('link', { name: '<b>Isle</b>' }).click();
  await button(page, 'receipts').click();
  await page.locator('.state').getByText(markup).waitFor();
  expect(await page.locator('main :is(img, b)').count()).toBe(0);

  const notice = next(session, 'notice');
  await act(page, 'Announce', 'Low tide soon');
  expect((await notice).message).toBe('Low tide soon');
  await button(page, 'Delete').click();
  expect(await page.getByRole('dialog').textContent()).toContain('1 player will be disconnected');
  // The focus starts on Cancel.
  await page.keyboard.press('Enter');
  await act(page, 'Park', 'For repair');
  await page.getByRole('alert').getByText('For repair').waitFor();
  await act(page, 'Roll back');
  await page.getByText('Before the rollback').waitFor();
  await act(page, 'Unpark');

  await page.getByRole('link', { name: markup }).click();
  await act(page, 'Ban', 'Markup');
  await expect(owner.me()).rejects.toMatchObject({ code: 'banned' });
  await act(page, 'Lift ban');
  await page.getByRole('link', { name: 'Log', exact: true }).click();
  const logged = ['unban', 'ban', 'unpark', 'rollback', 'park', 'announce'];
  await expect.poll(() => page.locator('.badge').allTextContents()).toEqual(logged);
});

test("a SavedRoom server's own console works under its path, on a phone", async () => {
  const server = await serveMounted();
  const room = await server.join('ann:1', { saveId: 'harbour' });
  await room.request('add');
  const page = await openPage(server.url, { viewport: { width: 360, height: 640 }, hasTouch: true });
  await enterToken(page);
  await page.getByRole('link', { name: 'Stored' }).click();
  await page.getByRole('link', { name: 'harbour' }).click();
  await page.getByRole('link', { name: 'Captain ann' }).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await act(page, 'Close');
  await room.left;
});

test("a player's page shows an announcement, and says why they were put out", async () => {
  const server = await serve();
  const api = consoleOf(server);
  const ann = await guest(server.url);
  const world = await ann.createWorld({ game: 'arcade' });
  const page = await openPage(`${server.url}/#/join/${world.id}/${world.invite}`, { allowErrors: /403/ });
  await button(page, 'Play').click();
  await expect.poll(async () => (await api.liveWorlds()).worlds[0]?.players).toBe(1);
  await api.announce('<i>Low</i> tide');
  await page.getByRole('alert').getByText('<i>Low</i> tide').waitFor();
  const [{ playerId }] = (await api.world(world.id)).people;
  await api.ban(playerId, 'Too good');
  await button(page, 'Join again').click();
  await page.getByText('Too good').first().waitFor();
});

test("the operator's page lists an effect that keeps failing", async () => {
  const game = fileURLToPath(new URL('../support/clerk-game.mjs', import.meta.url));
  const server = await serve({ args: ['--games', game] });
  const ann = await guest(server.url);
  const session = await ann.join((await ann.createWorld({ game: 'clerk' })).id);
  await session.request('effect', ['pay', null]);
  session.leave();
  const page = await openPage(`${server.url}/#/ops`);
  await enterToken(page);
  expect(await page.getByRole('alert').textContent()).toContain('An effect keeps failing');
  const row = page.getByRole('row', { name: session.worldId });
  expect(await row.textContent()).toContain('There is no handler for the effect "pay"');
});

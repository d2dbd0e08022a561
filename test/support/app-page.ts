import { expect, onTestFinished } from 'vitest';
import { openPage } from './browser.ts';
import { guest, serve } from './serve.ts';

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const topDialog = (page) => page.getByRole('dialog').last();
export const inGame = (page) => page.getByRole('navigation', { name: 'World' }).waitFor();
export const heading = (page, name) => page.getByRole('heading', { name, exact: true }).waitFor();

/** Presses each button in turn, in the top dialog while there is one. */
export async function press(page, ...names) {
  for (const name of names)
    await button(page.locator('dialog:modal, body:not(:has(dialog))').last(), name).click();
}

export async function readLink(page, label) {
  const link = await page.getByLabel(label).inputValue();
  await press(page, 'Close');
  return link;
}

/** A member who plays from Node, and so sees what the server really does. */
export async function joinAs(client, world) {
  const session = await client.join(world.id, world.invite);
  onTestFinished(() => session.leave());
  return session;
}

export const presentIn = (session) =>
  session.status.characters.filter(({ present }) => present).map(({ id, name }) => `${id} ${name}`);

export async function expectTicking(session) {
  const { tick } = session.view;
  await expect.poll(() => session.view.tick).toBeGreaterThan(tick + 2);
}

/** Ada's browser at the title screen. Her world is an arcade, which is cheap to draw without a GPU. */
export async function openAsOwner({ server, ...pageOptions } = {}) {
  server ??= await serve();
  const owner = await guest(server.url, 'Ada');
  const world = await owner.createWorld({ game: 'arcade', name: 'First' });
  const page = await openPage(`${server.url}/#/identity/${owner.token}`, pageOptions);
  await button(page, 'Continue').waitFor();
  return { server, owner, world, page };
}

export async function playAsOwner(options) {
  const opened = await openAsOwner(options);
  await press(opened.page, 'Continue');
  await inGame(opened.page);
  return opened;
}

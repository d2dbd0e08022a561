import { expect, test } from 'vitest';
import { button, inGame, press, readLink } from '../support/app-page.ts';
import { openPage } from '../support/browser.ts';
import { startLan } from '../support/network.ts';
import { scratchFolder } from '../support/processes.ts';
import { CLI } from '../support/serve.ts';

const settings = { reducedMotion: true };

test('a friend on another machine opens the link that --lan prints, joins by invite and plays', async () => {
  const { host, friend } = await startLan();
  const server = host.launch(process.execPath, CLI, 'serve', '--lan', '--store', scratchFolder());
  const [, ownLink, lanLink] = await server.printed(
    /Play at (\S+)\nFriends on your network can open (\S+)\n/,
  );
  expect(new URL(lanLink).hostname).toBe(host.address);

  const ada = await openPage(ownLink, { launch: host.chromiumFor('127.0.0.1'), settings });
  await press(ada, 'New world');
  await ada.getByRole('radio', { name: /^Arcade/ }).check();
  await press(ada, 'Start');
  await inGame(ada);
  // Paused, so that nobody is wrecked while a slow machine starts the second browser.
  await press(ada, 'Menu', 'Pause', 'Invite');
  const invite = await readLink(ada, 'Invite link');
  expect(new URL(invite).origin).toBe(new URL(lanLink).origin);

  const bo = await openPage(lanLink, { launch: friend.chromiumFor(host.address), settings });
  await button(bo, 'Play').waitFor();
  expect(await bo.evaluate(() => isSecureContext)).toBe(false);
  await bo.goto(invite);
  await bo.getByRole('heading', { name: /invite/ }).waitFor();
  await bo.getByRole('textbox').fill('Bo');
  await press(bo, 'Play');
  await inGame(bo);
  await press(ada, 'Resume');
  const scoreOfBo = ada
    .getByRole('list', { name: 'Scores' })
    .getByRole('listitem')
    .filter({ hasText: /^Bo\b|^Bo\d/ })
    .locator('b');
  await expect.poll(async () => Number(await scoreOfBo.textContent())).toBeGreaterThan(0);

  // What Bo does reaches Ada, and Bo is still known after a reload.
  await press(bo, 'Menu', 'Pause');
  await button(ada, 'Resume').waitFor();
  await press(bo, 'Save');
  await bo.getByText('Saved', { exact: true }).waitFor();
  await bo.reload();
  await bo.getByRole('list', { name: 'Who is back' }).getByText('Bo (you)').waitFor();
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { joinAs, presentIn } from '../support/app-page.ts';
import { openInFirefox } from '../support/firefox.ts';
import { guest, serve } from '../support/serve.ts';

test('in Firefox, a player starts an arcade, saves, continues after a reload, invites and exports', async () => {
  const { url } = await serve();
  const page = await openInFirefox(url);
  const secondsShown = async () => Number((await page.textOf('[role=timer]')) ?? Number.NaN);
  await page.press('New world');
  await page.click('dialog label', '^Arcade');
  await page.press('Start');
  await expect.poll(secondsShown).toBeGreaterThan(0);
  await page.keyDown('w');
  await expect.poll(secondsShown).toBeLessThan(59);
  await page.keyUp('w');
  await page.press('Menu', 'Pause', 'Save');
  await expect.poll(() => page.textOf('.save-status')).toBe('Saved');
  const seconds = await secondsShown();

  await page.goto(url);
  await page.press('Continue');
  await expect.poll(() => page.textOf('.pause h2')).toBe('Paused');
  expect(await secondsShown()).toBe(seconds);

  await page.press('Invite');
  const readLink = () => page.evaluate(() => document.querySelector('dialog input')?.value);
  await expect.poll(readLink).toContain(url);
  const [id, invite] = (await readLink()).split('/').slice(-2);
  const friend = await joinAs(await guest(url, 'Bo'), { id, invite });
  expect(presentIn(friend)).toHaveLength(2);
  const { name, y } = friend.view.players.get('p1');
  expect(y).toBeLessThan(375);

  await page.press('Close', 'Menu', 'Export', 'Arcade save \\(.dat\\)');
  await expect.poll(() => readdirSync(page.downloads)).toEqual([`${name}.dat`]);
  await expect
    .poll(() => readFileSync(join(page.downloads, `${name}.dat`), 'utf8'))
    .toMatch(new RegExp(`^${seconds}\n1\neasy\n2\n${name};.*ENDL#\n$`, 's'));
  expect(page.errors).toEqual([]);
});

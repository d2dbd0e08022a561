import { expect, test } from 'vitest';
import { readClock } from '../../shared/island/clock.ts';
import { SERVER_AWAY } from '../support/browser.ts';
import {
  clickTile,
  inWorld,
  joinByInvite,
  joinHeadless,
  LONG_DAY,
  near,
  purseOf,
  recordHeadlines,
  stageWorld,
  storedWorld,
} from '../support/island-page.ts';
import { emptyStore, guest, STORE_KINDS, serve } from '../support/serve.ts';

/** A person cannot press Pause within the third of a second that a shot flies, so the owner's client does. */
async function pauseWithShotInFlight(owner, session, world) {
  for (;;) {
    await new Promise((resolve) => {
      const stop = session.on('view', ({ tick, structures }) => {
        if (![...structures.values()].some(({ firedTick }) => firedTick > tick - 2)) return;
        stop();
        resolve(session.pause());
      });
    });
    const stored = await storedWorld(owner, world.id);
    if (stored.shots.length > 0 && stored.enemies.length > 0) return;
    await session.resume();
  }
}

const seenBy = async (page) => ({
  name: await page.locator('.island-pin.own').getAttribute('title'),
  purse: await purseOf(page),
  timer: await page.getByRole('timer').textContent(),
  enemies: await page.locator('.island-wave').first().textContent(),
});

const essence = ({ tick, clock, wave, enemies, shots, structures, crystal }) => ({
  tick,
  clock,
  wave,
  enemies,
  shots,
  structures,
  crystal,
});

test.each(STORE_KINDS)('two browsers save in mid-night and go on after a restart, on %s', async (kind) => {
  const server = await serve({ store: await emptyStore(kind) });
  const owner = await guest(server.url, 'Owner');
  const options = { ...LONG_DAY, duskMs: 1000, nightMs: 50_000 };
  const world = await stageWorld(owner, { options }, (world) => {
    world.obstacles = [];
  });
  const join = (name) =>
    joinByInvite(server.url, world, {
      name,
      allowErrors: SERVER_AWAY,
      viewport: { width: 480, height: 540 },
    });
  const pages = [await join('Ada'), await join('Ben')];
  const [ada, ben] = pages;
  await ada.keyboard.press('2');
  await clickTile(ada, near(-2, 0));
  await ben.keyboard.press('3');
  await clickTile(ben, near(2, 0));
  await expect.poll(async () => (await storedWorld(owner, world.id)).structures).toHaveLength(2);

  const earlier = await recordHeadlines(ada);
  for (const page of pages) await page.keyboard.press('n');
  await expect.poll(earlier).toContain('Night 1: Protect the crystal');
  const session = await joinHeadless(owner, world);
  await pauseWithShotInFlight(owner, session, world);
  session.leave();
  for (const page of pages) await page.getByRole('region', { name: 'Paused' }).waitFor();
  await ada.getByRole('button', { name: 'Save' }).click();
  await ada.getByText('Saved', { exact: true }).waitFor();
  const saved = await storedWorld(owner, world.id);
  const before = await Promise.all(pages.map(seenBy));
  expect(before.map(({ name }) => name)).toEqual(['Ada', 'Ben']);
  expect(before[0].purse).not.toEqual(before[1].purse);
  expect(before[0].timer).toMatch(/^Dawn in/);

  // Ada's page stays open and finds its way back. Ben closes his, and comes back to the same address.
  const address = ben.url();
  await ben.goto('about:blank');
  const adaHeadlines = await recordHeadlines(ada);
  expect(await server.stop()).toBe(0);
  await serve({ store: server.store, port: server.port });
  await ben.goto(address);
  await inWorld(ben);
  const benHeadlines = await recordHeadlines(ben);
  for (const page of pages) await expect.poll(() => page.locator('.island-pin[title]').count()).toBe(2);
  await expect.poll(() => ben.getByRole('list', { name: 'Who is back' }).locator('.present').count()).toBe(2);
  expect(await Promise.all(pages.map(seenBy))).toEqual(before);
  expect(essence(await storedWorld(owner, world.id))).toEqual(essence(saved));
  expect(await ben.locator('.island-headlines').textContent()).toBe('');

  await ben.getByRole('button', { name: 'Resume' }).click();
  for (const [index, page] of pages.entries()) {
    await expect.poll(() => page.getByRole('timer').textContent()).not.toBe(before[index].timer);
  }
  expect([...(await adaHeadlines()), ...(await benHeadlines())]).toEqual([]);
  const later = await storedWorld(owner, world.id);
  expect(readClock(later.clock, later.tick)).toMatchObject({ day: 1, phase: 'night' });
  expect(later.wave).toEqual({ ...saved.wave, left: expect.toSatisfy((left) => left <= saved.wave.left) });
});

import { expect, test } from 'vitest';
import { hasEffect } from '../../shared/arcade/movement.ts';
import { button, expectTicking, joinAs, press } from '../support/app-page.ts';
import { emptyLevel } from '../support/arcade.ts';
import { playRun } from '../support/arcade-page.ts';
import { SERVER_AWAY } from '../support/browser.ts';
import { joinByInvite, LONG_DAY, stageWorld } from '../support/island-page.ts';
import { startLink } from '../support/link.ts';
import { guest, serve } from '../support/serve.ts';

const banner = (page) => page.getByText('Reconnecting…');

/** A paused level that outlasts the test, in which an enemy wrecks a ship that is still in play 5.3 s after the pause. */
async function playOverLink(ships) {
  const { run, put, world, ship } = emptyLevel(ships);
  world.ticksLeft = 6000;
  put('enemies', 'BOUNCER', { x: ship.x + 20, y: ship.y, appearsInTicks: 40 });
  run.pause(true);
  run.step();
  let link;
  const urlOf = async ({ port }) => {
    link = await startLink(port);
    return `http://127.0.0.1:${link.port}`;
  };
  const opened = await playRun(run, { urlOf, allowErrors: SERVER_AWAY });
  return { ...opened, link };
}

test('a ship whose link goes silent leaves the level unwrecked, and comes back with a shield', async () => {
  const { server, world, page, link } = await playOverLink(2);
  const friend = await joinAs(await guest(server.url, 'Bo'), world);
  const ship = () => friend.view.players.get('p1');
  link.stall();
  await friend.resume();
  await banner(page).waitFor();
  await expect.poll(() => ship().present).toBe(false);
  const { health } = ship();
  expect(health).toBeGreaterThan(0);
  await expect.poll(() => [...friend.view.enemies.values()][0].appearTick).toBe(0);
  await expectTicking(friend);

  const returned = new Promise((resolve) => {
    friend.on('view', () => {
      if (ship().present)
        resolve({ health: ship().health, isShielded: hasEffect(ship(), 'TemporaryInvincible') });
    });
  });
  link.restore();
  expect(await returned).toEqual({ health, isShielded: true });
  await banner(page).waitFor({ state: 'detached' });
});

test('a solo level stands still while its link is silent, and then goes on', async () => {
  const { page, link, stored } = await playOverLink(1);
  await press(page, 'Resume');
  await button(page, 'Resume').waitFor({ state: 'detached' });
  link.stall();
  await expect.poll(async () => (await stored()).players[0].present, { interval: 250 }).toBe(false);
  const left = await stored();
  expect(left.players[0].health).toBeGreaterThan(0);
  await banner(page).waitFor();
  expect(await stored()).toEqual(left);

  link.restore();
  await banner(page).waitFor({ state: 'detached' });
  await expect.poll(async () => (await stored()).ticksLeft, { interval: 250 }).toBeLessThan(left.ticksLeft);
});

test('an islander whose link goes silent is away until it is back, while a friend plays on', async () => {
  const server = await serve();
  const link = await startLink(server.port);
  const owner = await guest(server.url, 'Bo');
  const world = await stageWorld(owner, { options: LONG_DAY }, () => {});
  const friend = await joinAs(owner, world);
  const page = await joinByInvite(`http://127.0.0.1:${link.port}`, world, { allowErrors: SERVER_AWAY });
  const islander = () => friend.view.players.get('p2');
  await expect.poll(() => islander()?.present).toBe(true);

  const { tick } = friend.view;
  link.stall();
  await expect.poll(() => islander().present).toBe(false);
  expect(friend.view.tick - tick).toBeLessThan(100);
  await banner(page).waitFor();
  await expectTicking(friend);
  link.restore();
  await banner(page).waitFor({ state: 'detached' });
  await expect.poll(() => islander().present).toBe(true);
});

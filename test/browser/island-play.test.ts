import { expect, test } from 'vitest';
import { newEnemy, newObstacle, newStructure } from '../../server/games/island/entities.ts';
import { cycleMs, usualClock } from '../../shared/island/clock.ts';
import { playerRules, structureTypes, weaponTypes } from '../../shared/island/content.ts';
import { CENTRE, CRYSTAL_TILE, distanceToTile, tileX, tileY } from '../../shared/island/terrain.ts';
import { LAN_NAME, openPage } from '../support/browser.ts';
import {
  addOwnPlayer,
  clickTile,
  enterAs,
  joinHeadless,
  LONG_DAY,
  lookAtCanvas,
  makeNight,
  middleOf,
  near,
  nextFrame,
  ownPlace,
  pressPlay,
  purseOf,
  QUICK,
  recordHeadlines,
  spotOf,
  stageWorld,
  storedWorld,
} from '../support/island-page.ts';
import { guest, serve } from '../support/serve.ts';

const hintOf = (page) => page.getByRole('complementary', { name: 'Hint' }).textContent();
const kindsIn = ({ structures }) => [...structures.values()].map(({ kind }) => kind);

/** By taps, so that a slow machine does not hold a key for too long. */
async function walkNextTo(page, tile) {
  for (;;) {
    const { x, y } = await ownPlace(page);
    if (distanceToTile(x, y, tile) < playerRules.gatherReach - 0.2) return;
    const [dx, dy] = [tileX(tile) - x, tileY(tile) - y];
    const key = Math.abs(dx) > Math.abs(dy) ? (dx < 0 ? 'a' : 'd') : dy < 0 ? 'ArrowUp' : 'ArrowDown';
    await page.keyboard.press(key, { delay: 80 });
    await nextFrame(page);
  }
}

test('a newcomer walks, gathers and builds, led by one hint at a time, on a light first load', async () => {
  const server = await serve();
  const page = await openPage(`http://${LAN_NAME}:${server.port}/`, QUICK);
  // Play makes a world with the usual day, which a slow machine would outlast.
  await page.route('**/api/worlds', (route) => {
    const body = route.request().postDataJSON();
    return route.continue(
      body ? { postData: { ...body, seed: 1, options: { ...body.options, ...LONG_DAY } } } : {},
    );
  });
  await pressPlay(page);
  expect((await lookAtCanvas(page)).colours).toBeGreaterThan(60);

  expect(await hintOf(page)).toContain('Walk with');
  const tree = near(-3, 3);
  await walkNextTo(page, tree);

  await expect.poll(() => hintOf(page)).toContain('tree or rock');
  const { x, y } = await spotOf(page, tree);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.getByText('+10 wood').first().waitFor({ state: 'attached' });
  await page.mouse.up();
  expect((await purseOf(page)).wood).toBeGreaterThan(playerRules.purse.wood);

  await expect.poll(() => hintOf(page)).toContain('wall');
  await page.keyboard.press('1');
  const [from, to] = [await spotOf(page, near(-1, -2)), await spotOf(page, near(2, -3))];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move((from.x + to.x) / 2, from.y);
  // The hand strays by a row, and the line stays straight: four walls, not five.
  await page.mouse.move(to.x, to.y);
  await page.mouse.up();
  const afterWalls = playerRules.purse.stone - 4 * structureTypes.wall.price.stone;
  await expect.poll(() => purseOf(page)).toMatchObject({ stone: afterWalls });

  await expect.poll(() => hintOf(page)).toContain('tower');
  await page.keyboard.press('2');
  const crystal = await spotOf(page, CRYSTAL_TILE);
  await page.mouse.move(crystal.x, crystal.y);
  await page.getByText('Something is already there').waitFor();
  await clickTile(page, near(2, 0));
  await expect
    .poll(() => purseOf(page))
    .toMatchObject({ stone: afterWalls - structureTypes.tower1.price.stone });
  await expect.poll(() => hintOf(page)).toContain('upgrade');

  const loaded = await page.evaluate(() =>
    [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')].map(
      ({ name, transferSize }) => ({ name, transferSize }),
    ),
  );
  expect(loaded.find(({ name }) => /screen.*\.js/.test(name)).transferSize).toBeGreaterThan(0);
  expect(loaded.reduce((sum, { transferSize }) => sum + transferSize, 0)).toBeLessThan(400_000);

  await page.reload();
  await expect.poll(() => hintOf(page)).toContain('upgrade');
  await page.setViewportSize({ width: 500, height: 400 });
  await expect
    .poll(() => page.locator('.island-canvas').getAttribute('width'))
    .toBe(String(500 * QUICK.deviceScaleFactor));
});

test('a player buys a sword, upgrades and sells a tower, grows the island, chats and pings', async () => {
  const { url } = await serve();
  const owner = await guest(url, 'Marina');
  const world = await stageWorld(owner, { options: LONG_DAY }, (world) => {
    world.structures.push(newStructure('tower1', near(2, 0)));
  });
  const page = await enterAs(owner, world);
  const friend = await joinHeadless(await guest(url, '<i>Finn'), world);
  const heard = [];
  friend.on('events', (events) => heard.push(...events));

  await page.keyboard.press('b');
  await page.getByRole('button', { name: 'Buy sword' }).click();
  await expect.poll(() => friend.view.players.get('p1').weapon).toBe('sword');
  await expect
    .poll(() => purseOf(page))
    .toMatchObject({ gold: playerRules.purse.gold - weaponTypes.sword.gold });
  expect(await page.getByRole('button', { name: 'Buy trident' }).isDisabled()).toBe(true);
  await page.keyboard.press('Escape');

  await clickTile(page, near(2, 0));
  await page.getByRole('button', { name: 'Upgrade' }).click();
  await page.getByRole('heading', { name: 'Arrow tower, level 2' }).waitFor();
  await page.getByRole('button', { name: 'Sell' }).click();
  await expect.poll(() => kindsIn(friend.view)).toEqual([]);

  const headlines = await recordHeadlines(page);
  await friend.request('upgradeCrystal');
  await expect.poll(headlines).toContainEqual(expect.stringContaining('The island grows'));

  await friend.request('chat', { text: '<b>hello</b>' });
  await page.getByRole('log').getByText('<i>Finn: <b>hello</b>').waitFor();
  await page.keyboard.press('Enter');
  await page.keyboard.type('was 1 b');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Map' }).click();
  await expect
    .poll(() => heard.filter(({ character }) => character === 'p1'))
    .toMatchObject([{ type: 'chat', text: 'was 1 b' }, { type: 'ping' }]);
  // What was typed was not also taken for keys of the game.
  expect(friend.view.players.get('p1').seq).toBe(0);
  expect(await page.getByRole('dialog').count()).toBe(0);
});

test('a night is announced, is dark, and ends in a victory that can go on', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const options = { ...LONG_DAY, days: 1, difficulty: 'easy', duskMs: 1500, nightMs: 8000 };
  const world = await stageWorld(owner, { options }, (world) => {
    world.obstacles = [];
    for (let along = -6; along <= 6; along += 2) {
      for (const dy of [-5, -3, 4, 6])
        world.structures.push(newStructure('tower3', near(along, dy), { level: 3 }));
    }
  });
  const page = await enterAs(owner, world);
  const byDay = await lookAtCanvas(page);
  const headlines = await recordHeadlines(page);
  await page.getByRole('button', { name: 'Call the night' }).click();
  await expect.poll(async () => (await lookAtCanvas(page)).brightness).toBeLessThan(byDay.brightness * 0.75);

  const victory = page.getByRole('region', { name: 'Victory' });
  expect(await victory.textContent()).toMatch(/Enemies beaten: [1-9]/);
  expect(await headlines()).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/enemies will come from the (north|south|east|west)/),
      expect.stringContaining('The last night'),
    ]),
  );
  await victory.getByRole('button', { name: 'endless' }).click();
  await page.getByRole('toolbar', { name: 'Hotbar' }).waitFor();
  expect(await storedWorld(owner, world.id)).toMatchObject({ days: 0, outcome: 'playing' });
});

test('a defeat shows a summary, and retrying goes back to the dawn', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const options = { ...LONG_DAY, offsetMs: cycleMs({ ...usualClock, ...LONG_DAY }) };
  const world = await stageWorld(owner, { options }, (world) => {
    world.wave.day = 1;
    for (const dx of [-1, 0, 1]) world.enemies.push(newEnemy(world, 'crab', near(dx, -6), 50));
  });
  const page = await enterAs(owner, world);
  const defeat = page.getByRole('region', { name: 'Defeat' });
  expect(await defeat.textContent()).toContain('Lost on day 2');
  const crystal = page.getByRole('meter', { name: 'Crystal' });
  expect(await crystal.getAttribute('aria-valuenow')).toBe('0');

  await defeat.getByRole('button', { name: 'Retry from the last dawn' }).click();
  await page.waitForFunction(
    () =>
      document.querySelector('[aria-label=Crystal]')?.ariaValueNow > 0 &&
      document.querySelector('.island-hotbar'),
  );
  expect(await page.getByRole('region', { name: 'Clock' }).textContent()).toContain('Day 2');
});

test('after a defeat in endless mode, Retry says that it goes back to its start', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await stageWorld(owner, { options: LONG_DAY }, (world) => {
    world.outcome = 'won';
    for (const dx of [-1, 0, 1]) world.enemies.push(newEnemy(world, 'crab', near(dx, -6), 50));
  });
  const page = await enterAs(owner, world);
  await page.getByRole('button', { name: 'Go on in endless mode' }).click();
  await page.getByRole('button', { name: 'Retry from the start of endless mode' }).click();
  await expect
    .poll(async () => (await owner.history(world.id)).map(({ name }) => name))
    .toContain('Back to Start of endless mode');
});

test('a player who falls is told so, and comes back at the crystal', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await stageWorld(owner, { options: LONG_DAY }, (world, state) => {
    addOwnPlayer(world, state, { x: CENTRE + 6, y: CENTRE, health: 1 });
    world.obstacles = [7, 8, 9, 10, 11, 12].map((dx) => newObstacle('geyser', near(dx, 0)));
    makeNight(world);
  });
  const page = await enterAs(owner, world);
  // The first painted frame compiles the shaders, which on a busy machine takes longer than a fall is shown.
  await lookAtCanvas(page);
  await page.keyboard.down('d');
  await page.getByText('You fell. Back at the crystal in').waitFor();
  await page.keyboard.up('d');
  await page.getByText('You fell').waitFor({ state: 'detached' });
  await expect.poll(async () => Math.abs((await ownPlace(page)).x - CENTRE)).toBeLessThan(3);
  expect((await purseOf(page)).gold).toBe(playerRules.purse.gold * (1 - playerRules.deathToll));
});

test('on a phone, the stick walks, the button gathers and a tap builds', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await stageWorld(owner, { options: LONG_DAY }, (world) => {
    // A row that stops the player wherever the stick is let go.
    world.obstacles = [1, 2, 3].map((dy) => newObstacle('rock', near(2, dy)));
  });
  const viewport = { width: 360, height: 700 };
  const page = await enterAs(owner, world, { viewport, hasTouch: true, isMobile: true });
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints });

  for (const button of await page.locator('.island-hud button').all()) {
    const { x, y, width, height } = await button.boundingBox();
    expect([x >= 0, y >= 0, x + width <= viewport.width, y + height <= viewport.height]).not.toContain(false);
  }
  expect(await hintOf(page)).toContain('stick');
  const stick = await middleOf(page.getByLabel('Walk', { exact: true }));
  const pushed = { id: 0, x: stick.x + 40, y: stick.y };
  await touch('touchStart', { id: 0, ...stick });
  await touch('touchMove', pushed);
  await expect.poll(async () => (await ownPlace(page)).x).toBeGreaterThan(CENTRE + 1);
  await touch('touchStart', pushed, { id: 1, ...(await middleOf(page.getByLabel('Gather or fight'))) });
  await expect.poll(async () => (await purseOf(page)).stone).toBeGreaterThan(playerRules.purse.stone);
  await touch('touchEnd');

  await page.getByRole('button', { name: 'Arrow tower' }).tap();
  const { x, y } = await spotOf(page, near(-1, 2));
  await page.touchscreen.tap(x, y);
  await expect
    .poll(async () => (await storedWorld(owner, world.id)).structures)
    .toMatchObject([{ kind: 'tower1', tile: near(-1, 2) }]);
});

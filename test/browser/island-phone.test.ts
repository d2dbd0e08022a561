import { expect, test } from 'vitest';
import { newObstacle, newStructure } from '../../server/games/island/entities.ts';
import {
  addOwnPlayer,
  addStillEnemy,
  enterAs,
  joinHeadless,
  LONG_DAY,
  makeNight,
  middleOf,
  near,
  spotOf,
  stageWorld,
} from '../support/island-page.ts';
import { guest, serve } from '../support/serve.ts';

const UPRIGHT = { width: 390, height: 664 };
const WALL = near(-2, 2);

/** A hurt archer with every item, at night, beside a wall and with an enemy in range. */
async function enterOnPhone(arrange = (_world) => {}) {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await stageWorld(owner, { options: LONG_DAY }, (world, state) => {
    const items = { potion: 2, clock: 2, bed: 2 };
    addOwnPlayer(world, state, { health: 40, gold: 5000, weapon: 'bow', weapons: ['bow'], items });
    makeNight(world);
    world.obstacles = [1, 2, 3].map((dy) => newObstacle('rock', near(2, dy)));
    world.structures.push({ ...newStructure('wall', WALL), health: 50 });
    addStillEnemy(world, 'boss', near(-4, -2), 50);
    arrange(world);
  });
  const page = await enterAs(owner, world, { viewport: UPRIGHT, hasTouch: true, isMobile: true });
  const friend = await joinHeadless(await guest(url, 'Finn'), world);
  return { page, friend, me: () => friend.view.players.get('p1') };
}

async function tapTile(page, tile) {
  const { x, y } = await spotOf(page, tile);
  await page.touchscreen.tap(x, y);
}

test('every button works while a thumb holds the stick or the fight button', async () => {
  const { page, friend, me } = await enterOnPhone();
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints });
  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  let thumb;
  async function tap(name) {
    const finger = { id: 1, ...(await middleOf(button(name))) };
    await touch('touchStart', thumb, finger);
    await touch('touchEnd', finger);
  }

  await tapTile(page, WALL);
  await page.getByRole('heading', { name: 'Wall, level 1' }).waitFor();
  expect(me().swungTick).toBe(0);

  const stick = await middleOf(page.getByLabel('Walk', { exact: true }));
  thumb = { id: 0, x: stick.x + 40, y: stick.y };
  await touch('touchStart', thumb);
  await tap('Potion');
  await expect.poll(() => me().health).toBe(100);
  await tap(/Upgrade/);
  await page.getByRole('heading', { name: 'Wall, level 2' }).waitFor();
  await tap('Arrow tower');
  await page.getByRole('button', { name: 'Arrow tower', pressed: true }).waitFor();
  await tap('Save');
  await page.getByRole('navigation').getByText('Saved').waitFor();
  // The thumb has been steering all the while.
  expect(me().stepOrigin).not.toBe(0);
  await touch('touchEnd');

  thumb = { id: 0, ...(await middleOf(button('Gather or fight'))) };
  await touch('touchStart', thumb);
  await tap('Clock');
  await expect.poll(() => me().owned.get('clock')).toBe(1);
  const { swungTick } = me();
  await expect.poll(() => me().swungTick).toBeGreaterThan(swungTick);
  await tap('Menu');
  await page.getByRole('dialog').waitFor();
  await tap('Close');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await touch('touchEnd');

  // The times are given, so that these are a double tap on a machine of any speed.
  await button('Select the crystal').tap();
  const upgrade = await middleOf(button(/Upgrade/));
  const timestamp = Date.now() / 1000;
  for (const after of [0, 0.2]) {
    const at = { timestamp: timestamp + after };
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [upgrade], ...at });
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], ...at });
    await page.getByRole('heading', { name: 'Crystal, level 2' }).waitFor();
  }
  await button('Clock').tap();
  await page.getByRole('button', { name: 'Wall', exact: true }).tap();
  await page.getByRole('button', { name: 'Wall', exact: true, pressed: true }).waitFor();
  await friend.save();
  expect(friend.view.crystal.level).toBe(2);
});

/** Runs in the page. Names each pair of panels that overlap, and each that is off the screen or cuts its text. */
function findClashes() {
  const panels = [
    '.bar button, .island-clock, .island-resources, .island-vitals, .island-gauge, .island-wave, .island-minimap',
    '.island-tools, .island-stick, .island-swing, .island-slot, .island-card, .island-hint, .island-refusals p',
    '.island-chat p:last-child',
  ];
  const boxes = [...document.querySelectorAll(panels.join())].map((element) => ({
    name: element.ariaLabel ?? `${element.className} ${element.textContent.trim()}`,
    ...element.getBoundingClientRect().toJSON(),
  }));
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  boxes.push({ name: 'the character', left: x - 20, right: x + 20, top: y - 30, bottom: y + 18 });
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return [
    ...boxes.flatMap((a, index) =>
      boxes.slice(index + 1).flatMap((b) => (overlap(a, b) ? [`${a.name} meets ${b.name}`] : [])),
    ),
    ...boxes
      .filter(
        ({ left, top, right, bottom }) => left < 0 || top < 0 || right > innerWidth || bottom > innerHeight,
      )
      .map(({ name }) => `${name} is off the screen`),
    ...[...document.querySelectorAll('.island-card p, .island-deeds button, .island-meter')]
      .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
      .map(({ textContent }) => `${textContent} is cut short`),
  ];
}

test('on a phone either way up, nothing covers anything else in the busiest moment', async () => {
  const { page, friend } = await enterOnPhone((world) => {
    world.days = 1;
    world.crystal.health = 300;
    const later = { startTick: 900_000, endTick: 900_000 };
    Object.assign(world.wave, { size: 120, left: 120, bearings: [12, 20], ...later });
    world.structures.push({ ...newStructure('tower3', near(-4, 2), { level: 2 }), health: 50 });
  });
  const screens = [
    [390, 664],
    [360, 640],
    [375, 553],
    [568, 320],
    [667, 331],
    [750, 342],
    [844, 304],
  ];
  async function checkEachScreen(name) {
    for (const [width, height] of screens) {
      await page.setViewportSize({ width, height });
      // A line of chat and a refusal each go after a while, so they are made again until both are there.
      await expect
        .poll(async () => {
          friend.send('chat', { text: 'More in the north!' });
          await page.getByRole('button', { name: 'Potion' }).dispatchEvent('click');
          return page.locator('.island-refusals p, .island-chat p:last-child').count();
        })
        .toBe(2);
      expect.soft(await page.evaluate(findClashes), `${name} at ${width} x ${height}`).toEqual([]);
    }
  }
  await page.getByRole('complementary', { name: 'Hint' }).waitFor();
  await checkEachScreen('a hint');
  await page.setViewportSize(UPRIGHT);
  await tapTile(page, near(-4, 2));
  await page.getByRole('heading', { name: 'Storm tower' }).waitFor();
  await checkEachScreen('a card');
});

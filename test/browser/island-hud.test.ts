import { expect, test } from 'vitest';
import { newStructure } from '../../server/games/island/entities.ts';
import { cycleMs, usualClock } from '../../shared/island/clock.ts';
import {
  addOwnPlayer,
  addStillEnemy,
  CUT_LINK,
  clickTile,
  enterAs,
  joinByInvite,
  joinHeadless,
  LONG_DAY,
  makeNight,
  middleOf,
  near,
  QUICK,
  spotOf,
  stageWorld,
} from '../support/island-page.ts';
import { startLink } from '../support/link.ts';
import { guest, serve } from '../support/serve.ts';

/** A bare island in a browser, and a friend without one who sees what the server does. */
async function enterWithFriend(arrange, pageOptions) {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await stageWorld(owner, { options: LONG_DAY }, (world, state) => {
    world.obstacles = [];
    arrange(world, state);
  });
  const page = await enterAs(owner, world, pageOptions);
  const friend = await joinHeadless(await guest(url, 'Finn'), world);
  return { page, friend, me: () => friend.view.players.get('p1') };
}

const button = (page, name) => page.getByRole('button', { name });

const boxesOfButtons = (page, within) =>
  page
    .locator(`${within} button`)
    .evaluateAll((all) => all.map((each) => [each.offsetLeft, each.offsetTop, each.offsetWidth].join()));

/** The second click comes once the first has been answered, and lands on whatever is under the pointer by then. */
async function doubleClick(page, { x, y }, untilAnswered) {
  await page.mouse.click(x, y);
  await untilAnswered();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

test('a double click is one purchase, and moves no button of the HUD or the shop', async () => {
  const tower = near(2, 0);
  const { page, friend, me } = await enterWithFriend((world, state) => {
    addOwnPlayer(world, state, { gold: 5000, items: { potion: 0, clock: 1, bed: 0 } });
    world.structures.push({ ...newStructure('tower1', tower, { level: 2 }), health: 100 });
  });
  const shown = (text) => () => page.getByText(text).first().waitFor();
  const press = async (name, answer) => {
    await button(page, name).hover();
    await doubleClick(page, await middleOf(button(page, name)), shown(answer));
  };

  await clickTile(page, tower);
  await button(page, 'Sell').waitFor();
  const before = await boxesOfButtons(page, '.island-hud');
  await press('Upgrade', 'Arrow tower, level 3');
  await press('Repair', 'Health 300 / 300');
  await press('Clock', /^[1-5] s$/);
  await press('Call the night', '1/2');
  expect(await boxesOfButtons(page, '.island-hud')).toEqual(before);

  await button(page, 'Select the crystal').click();
  await press('Upgrade', 'Crystal, level 2');

  await press('Shop', 'Closes in');
  const inShop = await boxesOfButtons(page, '.island-shop [aria-label=Items]');
  await press('Buy potion', 'Potion ×1');
  await press('Buy sword', 'Attack 40 ·');
  expect(await boxesOfButtons(page, '.island-shop [aria-label=Items]')).toEqual(inShop);

  // Commands keep their order, so once this one is done, so is any that a second click sent.
  await button(page, 'Buy shield').click();
  await expect.poll(() => me().owned.toJSON()).toEqual({ axe: 1, sword: 1, shield: 1, potion: 1 });
  expect([friend.view.structures.size, friend.view.crystal.level, me().callsNight]).toEqual([1, 2, true]);
});

test('with an enemy in bow range a click opens a wall, whose card says what an upgrade gives', async () => {
  const wall = near(3, 2);
  const { page, me } = await enterWithFriend((world, state) => {
    addOwnPlayer(world, state, { weapon: 'bow', weapons: ['bow'] });
    world.structures.push(newStructure('wall', wall));
    addStillEnemy(world, 'crab', near(5, 2), 50);
  });
  await clickTile(page, wall);
  const card = page.getByRole('region', { name: 'Wall, level 1' });
  expect(await card.textContent()).toContain('Health 120 / 120 → 260');

  const { x, y } = await spotOf(page, wall);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await card.waitFor({ state: 'detached' });
  await expect.poll(() => me().target).toBeGreaterThan(0);
});

test('the keyboard alone builds, upgrades, and calls the night and takes that back', async () => {
  const { page, friend, me } = await enterWithFriend(addOwnPlayer);
  const built = () =>
    [...friend.view.structures.values()].map(({ kind, tile, level }) => [kind, tile, level]);
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // A new character stands at (0, 2), and faces south.
  await type('2', 'Space');
  await expect.poll(built).toEqual([['tower1', near(0, 3), 1]]);
  await page.getByRole('list', { name: 'Resources' }).getByText('300').waitFor();
  await type('e', 'u', '1', 'j', 'j', 'Space', 'i', 'Space');
  await expect.poll(built).toEqual([
    ['tower1', near(0, 3), 2],
    ['wall', near(-2, 3), 1],
    ['wall', near(-2, 2), 1],
  ]);

  await type('n');
  await page.getByRole('button', { name: 'Call the night', pressed: true }).waitFor();
  await type('n');
  await page.getByRole('button', { name: 'Call the night', pressed: false }).waitFor();
  await expect.poll(() => me().callsNight).toBe(false);
});

test('a bed shows its time and a second is kept, and the shop says why it does not sell in a pause', async () => {
  const { page, friend, me } = await enterWithFriend((world, state) => {
    addOwnPlayer(world, state, { health: 1, items: { potion: 0, clock: 0, bed: 2 } });
    makeNight(world);
  });
  await page.keyboard.press('c');
  expect(await button(page, 'Bed').getByRole('timer').textContent()).toMatch(/^1?\d s$/);
  await page.keyboard.press('c');
  await page.getByText('You still have that effect').waitFor();
  expect(me().owned.get('bed')).toBe(1);

  await page.keyboard.press('b');
  const reason = page.getByRole('dialog', { name: 'Shop' }).getByRole('alert');
  await reason.getByText('The shop is closed at night').waitFor();
  await friend.pause();
  await reason.getByText('The game is paused').waitFor();
});

test('past the last night, the goal is still in sight while its boss lives', async () => {
  const { page } = await enterWithFriend((world) => {
    world.clock.offsetMs = 4 * cycleMs({ ...usualClock, ...LONG_DAY });
    world.wave.day = 4;
    addStillEnemy(world, 'boss', near(0, -9));
  });
  expect(await page.getByRole('region', { name: 'Clock' }).textContent()).toContain('Day 5');
  await page.locator('.island-warnings').getByText('Beat the Tide king to win').waitFor();
});

test('a newcomer whose colour is taken wears another, and a line typed while rejoining is kept', async () => {
  const server = await serve();
  const finn = await guest(server.url, 'Finn');
  const world = await finn.createWorld({ game: 'island', options: LONG_DAY });
  const friend = await joinHeadless(finn, world);
  const heard = [];
  friend.on('events', (events) => heard.push(...events.filter(({ type }) => type === 'chat')));
  const link = await startLink(server.port);
  const options = { allowErrors: CUT_LINK, settings: { ...QUICK.settings, colour: 0 } };
  const page = await joinByInvite(`http://127.0.0.1:${link.port}`, world, options);
  await page.getByRole('log').getByText('Coral is taken here, so you wear Sky').waitFor();

  link.cut();
  await page.getByText('Reconnecting').waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('textbox', { name: 'Message' }).fill('wait for me');
  await page.keyboard.press('Enter');
  await page.getByText('Not sent yet').waitFor();
  link.restore();
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await page.keyboard.press('Enter');
  await expect.poll(() => heard).toMatchObject([{ text: 'wait for me' }]);
});

import { expect, test } from 'vitest';
import { arcade } from '../../server/games/arcade/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { button, joinAs, press } from '../support/app-page.ts';
import { emptyLevel, openShop } from '../support/arcade.ts';
import { playRun } from '../support/arcade-page.ts';
import { middleOf } from '../support/island-page.ts';
import { guest } from '../support/serve.ts';

const shipButton = (page, name) => page.getByRole('button', { name });
const flying = (page, name) => page.getByRole('button', { name, pressed: true }).waitFor();
const addFriend = async ({ server, world }) => joinAs(await guest(server.url, 'Bo'), world);
const buttonBoxes = (page) =>
  page
    .locator('.arcade-panel button')
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));

test('the first countdown counts down and goes, and a later message shows in its place', async () => {
  const run = runGame(arcade);
  for (const id of ['p1', 'p2']) run.join(id);
  run.step();
  run.world.players[0].health = 0;
  run.pause(true);
  run.step();
  const opened = await playRun(run);
  const { page } = opened;
  const field = page.locator('.arcade-field');
  await expect.poll(() => field.textContent()).toMatch(/^Open Water3Survive for 60 seconds/);
  await addFriend(opened);
  const counted = field.evaluate(
    (element) =>
      new Promise((resolve) => {
        const numbers = new Set();
        new MutationObserver(() => {
          const number = element.querySelector('b');
          if (number) numbers.add(number.textContent);
          else resolve([...numbers]);
        }).observe(element, { childList: true, subtree: true });
      }),
  );
  await press(page, 'Resume');
  await expect.poll(() => field.textContent()).toMatch(/^You are wrecked/);
  expect(await counted).toEqual(['2', '1']);
});

test('in the shop no button moves, a double-click counts once, and Enter is Ready', async () => {
  const opened = await playRun(openShop(2500).run, { viewport: { width: 800, height: 760 } });
  const { page, stored } = opened;
  await shipButton(page, 'Manta').hover();
  const boxes = await buttonBoxes(page);
  const friend = await addFriend(opened);
  const isReady = () => friend.view.players.get('p1').ready;

  await shipButton(page, 'Manta').dblclick({ delay: 100 });
  await flying(page, 'Manta');
  await page.keyboard.press('Enter');
  await button(page, 'Waiting for the others…').waitFor();
  expect(await buttonBoxes(page)).toEqual(boxes);
  expect((await stored()).players[0]).toMatchObject({ coins: 1500, ownedSkins: ['SHIP1', 'SHIP3'] });

  await page.mouse.click(5, 700);
  await page.keyboard.press('Enter');
  await expect.poll(isReady).toBe(false);
  await button(page, 'Ready').dblclick({ delay: 200 });
  await shipButton(page, 'Yours').click();
  await expect.poll(() => friend.view.players.get('p1').skin).toBe('SHIP1');
  expect(isReady()).toBe(true);

  // Resume lies over the ships, so the second click lands on one that is for sale.
  await page.keyboard.press('p');
  await button(page, 'Resume').hover();
  const { x, y } = await middleOf(button(page, 'Resume'));
  await page.mouse.click(x + 20, y);
  await button(page, 'Resume').waitFor({ state: 'detached' });
  const under = await page.evaluate(
    (at) => document.elementFromPoint(...at).closest('button').textContent,
    [x + 20, y],
  );
  expect(under).toMatch(/Buy$/);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.keyboard.press('Enter');
  await expect.poll(isReady).toBe(false);
  expect(friend.view.players.get('p1').coins).toBe(1500);
});

test('a paused shop still sells, and says why a ship cannot be bought', async () => {
  const { run } = openShop(1200);
  run.pause(true);
  run.step();
  const { page } = await playRun(run);
  const ships = page.locator('.arcade-shop button');
  await ships.nth(7).click();
  await ships.nth(7).getByText('Flying').waitFor();
  await ships.nth(8).click();
  await page.getByText('A ship costs 1000 coins, and you have 200').waitFor();
});

test('a pilot who scored nothing is shown what they were paid', async () => {
  const { run, world, ship } = emptyLevel(2);
  Object.assign(world, { level: 5 });
  ship.health = 0;
  run.run(220);
  const { page } = await playRun(run);
  const cells = page.getByRole('row', { name: 'Ada' }).getByRole('cell');
  await expect.poll(async () => (await cells.allTextContents()).slice(1)).toEqual(['0', '+100', '0']);
  await page.mouse.click(5, 400);
  await page.keyboard.press('Enter');
  await page.getByText('Open Water, easy').waitFor();
});

test('buttons take a second finger while the first one steers', async () => {
  const phone = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };
  const { page } = await playRun(openShop(1000).run, phone);
  await shipButton(page, 'Manta').click({ trial: true });
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send('Input.dispatchTouchEvent', { type, touchPoints });
  const thumb = { id: 0, x: 30, y: 30 };
  const tap = async (target) => {
    const finger = { id: 1, ...(await middleOf(target)) };
    await touch('touchStart', thumb, finger);
    await touch('touchEnd', finger);
  };
  await touch('touchStart', thumb);
  await tap(shipButton(page, 'Manta'));
  await flying(page, 'Manta');
  await tap(button(page, 'Ready'));
  await button(page, 'Ready').waitFor({ state: 'detached' });
  await tap(button(page, 'Menu'));
  await button(page, 'Controls').waitFor();
  expect(await page.locator('.arcade-stick.tip').count()).toBe(1);
  await touch('touchEnd');
  await button(page, 'Controls').tap();
  await page.getByRole('dialog').getByText('Drag anywhere').waitFor();
});

const PHONES = [
  { width: 568, height: 304 },
  { width: 750, height: 342 },
  { width: 390, height: 664 },
];

/** Runs in the page. Names each of these elements that is off the screen, or overlaps another. */
function findClashes(elements) {
  const boxes = elements.map((element) => [
    element.textContent || element.tagName,
    element.getBoundingClientRect(),
  ]);
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return boxes.flatMap(([name, box], index) => [
    ...(box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight
      ? [`${name} is cut off`]
      : []),
    ...boxes
      .slice(0, index)
      .flatMap(([other, its]) => (overlap(box, its) ? [`${name} overlaps ${other}`] : [])),
  ]);
}

async function expectToFitPhones(page, selector) {
  for (const size of PHONES) {
    await page.setViewportSize(size);
    await expect
      .poll(() => page.locator(selector).evaluateAll(findClashes), {
        message: `at ${size.width} x ${size.height}`,
      })
      .toEqual([]);
  }
}

test('on small phones, nothing covers the field or the gauges of eight ships', async () => {
  const { run, world, ship } = emptyLevel(8);
  world.ticksLeft = 6000;
  ship.effects = ['Faster', 'Freeze', 'TemporaryInvincible'].map((kind) => ({
    kind,
    magnitude: 0,
    ticksLeft: 6000,
  }));
  const { page } = await playRun(run, { hasTouch: true, isMobile: true });
  await expect.poll(() => page.locator('.arcade li').count()).toBe(11);
  await expectToFitPhones(page, '.bar, .arcade :is(canvas, header > *, li, .arcade-status p)');
});

test('on small phones, the shop shows its first ships and Ready without scrolling', async () => {
  const { page } = await playRun(openShop(0, 8).run, { hasTouch: true, isMobile: true });
  await button(page, 'Ready').click({ trial: true });
  await expectToFitPhones(
    page,
    '.bar, .arcade-panel :is(h2, h3, footer button), .arcade-shop :nth-child(-n + 8 of button)',
  );
});

import { expect, test } from 'vitest';
import { arcade } from '../../dist/server/games/arcade/index.js';
import { island } from '../../dist/server/games/island/index.js';
import { button, inGame, press } from '../support/app-page.ts';
import { openPage } from '../support/browser.ts';
import { lookAtCanvas } from '../support/island-page.ts';
import { lookInto } from '../support/ledger.ts';
import { takeWorld } from '../support/past.ts';
import { scratchFolder } from '../support/processes.ts';
import { guest, serve } from '../support/serve.ts';

const clock = (page) => page.getByRole('timer', { name: 'Time played' });
const slider = (page) => page.getByRole('slider', { name: 'Timeline' });
const expectClock = (page, time) => expect.poll(() => clock(page).textContent()).toMatch(time);
const mark = (page, name) => page.getByRole('list', { name: 'Marks' }).getByRole('button', { name });

/** Ada's browser, after she has stood still in a world until it was lost. */
async function afterDefeat(game, isLost, pageOptions) {
  const store = scratchFolder();
  const server = await serve({ store });
  const owner = await guest(server.url, 'Ada');
  const world = await owner.createWorld({
    game: game.id,
    name: 'First',
    seed: 3,
    options: { difficulty: 'hard' },
  });
  const run = await takeWorld(await lookInto(store), game, world.id);
  await run.join('p1');
  await run.play(199);
  await run.save({ kind: 'named', name: 'Calm' });
  while (!isLost(run.simulation.state.world)) await run.play(20);
  await run.save();
  await run.release();
  const page = await openPage(`${server.url}/#/identity/${owner.token}`, pageOptions);
  return { owner, world, page, lostAt: run.simulation.state.world.tick };
}

test('an arcade is scrubbed by mouse and keyboard, and played on as a copy and as a rollback', async () => {
  const { owner, world, page } = await afterDefeat(arcade, ({ phase }) => phase === 'lost');
  await press(page, 'Saved worlds', 'History');
  await page.getByText('Game over').waitFor();
  await mark(page, /^Wrecked in level/).waitFor();
  await mark(page, 'Calm, 0:10').click();
  await expectClock(page, '0:10');
  await page.getByText('Game over').waitFor({ state: 'detached' });
  await slider(page).press('ArrowRight');
  await expectClock(page, '0:15');
  await slider(page).press('PageDown');
  await expectClock(page, '0:10');
  await slider(page).press('Space');
  await expectClock(page, /0:1[1-9]/);
  await press(page, 'Pause');
  await button(page, 'Play').waitFor();

  const { x, y, width, height } = await slider(page).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x, y + height / 2, { steps: 8 });
  await expectClock(page, '0:00');
  await page.mouse.up();

  await mark(page, 'Calm, 0:10').click();
  await slider(page).press('ArrowLeft');
  await press(page, 'Play on from here', 'In a copy');
  await inGame(page);
  const copy = (await owner.listWorlds()).find(({ name }) => name === 'First 2');
  expect((await owner.history(copy.id)).at(-1)).toMatchObject({ name: 'Start', tick: 100 });

  await page.evaluate((id) => location.assign(`#/history/${id}`), world.id);
  await mark(page, 'Calm, 0:10').click();
  await slider(page).press('ArrowRight');
  await press(page, 'Play on from here', 'Roll this world back');
  await inGame(page);
  expect((await owner.history(world.id)).find(({ undo }) => undo)).toMatchObject({ tick: 300, by: 'Ada' });
});

test('on a phone, a lost island shows how it fell, and a finger drags along its timeline', async () => {
  const phone = {
    viewport: { width: 360, height: 640 },
    deviceScaleFactor: 0.5,
    hasTouch: true,
    isMobile: true,
  };
  const { page, lostAt } = await afterDefeat(island, ({ outcome }) => outcome === 'lost', phone);
  await press(page, 'Continue', 'Watch how it fell');
  await button(page, 'Pause').waitFor();
  await mark(page, /^The crystal fell/).waitFor();
  expect(Number(await slider(page).inputValue())).toBeGreaterThan(lostAt - 21 * 20);
  expect(Number(await slider(page).inputValue())).toBeLessThan(lostAt);

  const { x, y, width, height } = await slider(page).boundingBox();
  const touches = await page.context().newCDPSession(page);
  const touch = (type, ...shares) =>
    touches.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: shares.map((share) => ({ x: x + width * share, y: y + height / 2 })),
    });
  await touch('touchStart', 0.6);
  for (const share of [0.4, 0.2, 0]) await touch('touchMove', share);
  await expectClock(page, '0:00');
  await touch('touchEnd');
  await button(page, 'Play').waitFor();
  expect((await lookAtCanvas(page)).colours).toBeGreaterThan(20);
  await press(page, 'Back');
  await page.getByRole('heading', { name: 'The crystal has fallen' }).waitFor();
});

import { expect, test } from 'vitest';
import { enemyKinds } from '../../shared/island/content.ts';
import { footings, moveStep } from '../../shared/island/movement.ts';
import { CENTRE, distanceToTile } from '../../shared/island/terrain.ts';
import { inviteLink } from '../../shared/protocol/invite-link.ts';
import { openPage } from '../support/browser.ts';
import {
  CUT_LINK,
  enterAs,
  fromMinimap,
  inWorld,
  joinByInvite,
  joinHeadless,
  LONG_DAY,
  lookAtCanvas,
  nextFrame,
  ownPlace,
  pressPlay,
  stageWorld,
} from '../support/island-page.ts';
import { startLink } from '../support/link.ts';
import { ADMIN_TOKEN, guest, serve } from '../support/serve.ts';

const EVERY_FRAME = { viewport: { width: 400, height: 300 }, deviceScaleFactor: 0.5, frameGapMs: 0 };

/** The draw calls of one frame, and how many instances they drew. */
const countDraws = (page) =>
  page.evaluate(async () => {
    const gl = WebGL2RenderingContext.prototype;
    const names = Object.getOwnPropertyNames(gl).filter((name) =>
      /^draw(Arrays|Elements|RangeElements)/.test(name),
    );
    const originals = Object.fromEntries(names.map((name) => [name, gl[name]]));
    const counts = { calls: 0, instances: 0 };
    await new Promise(requestAnimationFrame);
    for (const name of names) {
      gl[name] = function (...values) {
        counts.calls++;
        counts.instances += name.endsWith('Instanced') ? values.at(-1) : 1;
        return originals[name].apply(this, values);
      };
    }
    await new Promise(requestAnimationFrame);
    Object.assign(gl, originals);
    return counts;
  });

test('a horde takes no more draw calls than one enemy of each kind', async () => {
  const { url } = await serve();
  const owner = await guest(url, 'Admin', { adminToken: ADMIN_TOKEN });
  // Paused and bare, so that no shot, splash or faded tree is in one frame and not in the other.
  const stage = (choose) =>
    stageWorld(owner, { scenario: 'horde' }, (world, state) => {
      const distance = ({ to }) => distanceToTile(CENTRE, CENTRE, to);
      world.enemies.sort((a, b) => distance(a) - distance(b));
      Object.assign(world, { obstacles: [], enemies: choose(world.enemies) });
      state.paused = true;
    });
  const few = await stage((enemies) =>
    enemyKinds.map((kind) => enemies.find((enemy) => enemy.kind === kind)),
  );
  const horde = await stage((enemies) => enemies);

  const page = await enterAs(owner, few);
  await page.getByText('4 enemies').waitFor();
  const withFew = await countDraws(page);
  await page.goto(`${url}/#/play/${horde.id}`);
  await page.getByText('2000 enemies').waitFor();
  await inWorld(page);
  const withHorde = await countDraws(page);
  expect(withHorde.instances).toBeGreaterThan(withFew.instances + 1000);
  expect(withHorde.calls).toBeLessThanOrEqual(withFew.calls);
});

/** A graphics card that cannot keep up: it does not own up to being software, and its frames are slow. */
function poseAsWeakCard() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    if (!options?.failIfMajorPerformanceCaveat) return getContext.call(this, kind, options);
    return { getExtension: () => null };
  };
  const { drawArraysInstanced } = WebGL2RenderingContext.prototype;
  window.smoothing = new Set();
  WebGL2RenderingContext.prototype.drawArraysInstanced = function (...values) {
    if (this.canvas.className === 'island-canvas')
      window.smoothing.add(this.getContextAttributes().antialias);
    drawArraysInstanced.apply(this, values);
  };
  requestAnimationFrame(function dawdle() {
    for (const until = performance.now() + 50; performance.now() < until; );
    requestAnimationFrame(dawdle);
  });
}

test('auto starts on the high tier, and drops to the low one when frames stay slow', async () => {
  const { url } = await serve();
  const owner = await guest(url);
  const world = await owner.createWorld({ game: 'island', options: LONG_DAY });
  const page = await openPage(url, { ...EVERY_FRAME, settings: { quality: 'auto' } });
  await page.addInitScript(poseAsWeakCard);
  await page.goto('about:blank');
  await page.goto(inviteLink(url, world.id, world.invite));
  await pressPlay(page);
  await page.waitForFunction(() => window.smoothing.size === 2);
  expect(await page.evaluate(() => [...window.smoothing])).toEqual([true, false]);
  expect((await lookAtCanvas(page)).colours).toBeGreaterThan(60);
});

/** Runs ahead of the game in every frame, so it reads what the frame before drew. */
function filmPins() {
  window.film = [];
  requestAnimationFrame(function shoot() {
    requestAnimationFrame(shoot);
    const [own, other] = ['.island-pin.own', '.island-pin[title=Finn]'].map(
      (pin) => document.querySelector(pin)?.style.left,
    );
    if (window.filming) window.film.push({ own, other });
    if (!window.pressKey) return;
    // No message can arrive between here and the game's drawing of this same frame.
    document.body.dispatchEvent(new KeyboardEvent('keydown', { code: window.pressKey, bubbles: true }));
    for (const until = performance.now() + 16; performance.now() < until; );
    Object.assign(window, { pressKey: undefined, filming: true });
  });
}

function strideTiles() {
  const mover = { x: 0, y: 0, hasteSteps: 0 };
  moveStep(mover, 1, 0, { footingAt: () => footings.open });
  return mover.x;
}

const steps = (places) => places.slice(1).map((place, index) => place - places[index]);

test('with 150 ms of round trip, a key answers in the same frame, nothing snaps back, and held input outlasts a lost link', async () => {
  const server = await serve();
  const finn = await guest(server.url, 'Finn');
  const world = await stageWorld(finn, { options: LONG_DAY }, (world) => {
    world.obstacles = [];
  });
  const friend = await joinHeadless(finn, world);
  const link = await startLink(server.port);
  const options = { ...EVERY_FRAME, allowErrors: CUT_LINK };
  const page = await joinByInvite(`http://127.0.0.1:${link.port}`, world, options);
  await page.addInitScript(filmPins);
  await page.reload();
  await inWorld(page);
  link.delay(75);
  const onServer = () => friend.view.players.get('p2');
  const start = await ownPlace(page);
  const friendStart = friend.view.players.get('p1').x;

  await page.evaluate(() => {
    window.pressKey = 'KeyD';
  });
  friend.send('move', { dx: -1, dy: 0 });
  await expect.poll(() => onServer().x).toBeGreaterThan(start.x + 5);
  await page.keyboard.up('d');
  await expect.poll(async () => Math.abs((await ownPlace(page)).x - onServer().x)).toBeLessThan(0.01);
  await nextFrame(page);
  const film = await page.evaluate(() => window.film);

  const own = film.map((frame) => fromMinimap(frame.own));
  expect(own[0]).toBeGreaterThan(start.x + 0.02);
  expect(Math.min(...steps(own))).toBeGreaterThan(-0.01);
  const other = film.map((frame) => fromMinimap(frame.other));
  expect(Math.max(...steps(other))).toBeLessThan(0.01);
  // The server moves a player by whole strides, so any place between two was interpolated.
  const strides = other.map((x) => (friendStart - x) / strideTiles());
  expect(strides.filter((count) => Math.abs(count - Math.round(count)) > 0.05).length).toBeGreaterThan(1);

  link.cut();
  await expect.poll(() => onServer().present).toBe(false);
  const stoppedAt = onServer().x;
  await page.keyboard.down('a');
  link.restore();
  await expect.poll(() => onServer().x).toBeLessThan(stoppedAt - 3);
});

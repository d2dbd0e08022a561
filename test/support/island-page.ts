import { expect, onTestFinished } from 'vitest';
import { chartReach } from '../../client/island/chart.ts';
import { Camera } from '../../client/island/render/camera.ts';
import { capture, createState, openSnapshot, seal } from '../../server/define-game/snapshot.ts';
import { newEnemy, newPlayer } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { CENTRE, tileAt, tileX, tileY } from '../../shared/island/terrain.ts';
import { inviteLink } from '../../shared/protocol/invite-link.ts';
import { openPage } from './browser.ts';

/** A day that outlasts any test. */
export const LONG_DAY = { dayMs: 3_000_000 };
/** Small, because every pixel is drawn in software. Under reduced motion the camera neither swoops nor shakes. */
export const QUICK = {
  viewport: { width: 760, height: 540 },
  deviceScaleFactor: 0.5,
  settings: { reducedMotion: true },
};

/** What Chromium logs of a request to a link that closes each connection without an answer. */
export const CUT_LINK =
  /^Failed to load resource: net::ERR_(CONNECTION_RESET|EMPTY_RESPONSE|SOCKET_NOT_CONNECTED)$/;

/** The tile at an offset from the crystal. */
export const near = (dx, dy) => tileAt(CENTRE + dx, CENTRE + dy);

/** Imports a new world that `arrange` has changed. */
export async function stageWorld(client, setup, arrange) {
  const state = createState(island, { seed: 1, ...setup });
  arrange(state.world, state);
  return client.importWorld(await seal(island, capture(island, state)));
}

/** Puts the importer's own character into a world that is being staged. */
export function addOwnPlayer(world, { characters }, fields = {}) {
  characters.push({ id: 'p1', name: 'Guest', present: false });
  world.players.push({ ...newPlayer('p1', 'Guest'), ...fields });
}

/** An enemy that stays where it is put. */
export const addStillEnemy = (world, kind, tile, tier = 1) =>
  world.enemies.push({ ...newEnemy(world, kind, tile, tier), ticks: 9999 });

/** Makes it the first night, which outlasts any test and has no wave. Nobody heals by themselves at night. */
export function makeNight(world) {
  Object.assign(world.clock, { dayMs: 1000, nightMs: 3_000_000, offsetMs: 40_000 });
  world.wave.day = 1;
}

export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The world as the server last stored it. */
export async function storedWorld(client, id) {
  return (await openSnapshot(island, (await client.exportWorld(id)).bytes)).state.world;
}

export async function pressPlay(page, name) {
  if (name) await page.getByRole('textbox').fill(name);
  await page.getByRole('button', { name: 'Play', exact: true }).click();
  await inWorld(page);
}

export const inWorld = (page) => page.locator('.island-label-name').first().waitFor();

export async function joinByInvite(url, world, { name, ...options } = {}) {
  const page = await openPage(inviteLink(url, world.id, world.invite), { ...QUICK, ...options });
  await pressPlay(page, name);
  return page;
}

/** Opens a world in a browser that has the client's identity. */
export async function enterAs(client, world, options = {}) {
  const identity = { name: 'tidekeep.identity', value: JSON.stringify({ tokens: [client.token] }) };
  const storageState = { cookies: [], origins: [{ origin: client.url, localStorage: [identity] }] };
  const page = await openPage(`${client.url}/#/play/${world.id}`, { ...QUICK, storageState, ...options });
  // A draw call that WebGL refuses is only a warning.
  page.on('console', (message) => expect.soft(message.text()).not.toMatch(/INVALID_/));
  await inWorld(page);
  return page;
}

/** A player without a browser. */
export async function joinHeadless(client, world) {
  const session = await client.join(world.id, world.invite);
  onTestFinished(() => session.leave());
  return session;
}

export async function purseOf(page) {
  const amounts = await page.getByRole('list', { name: 'Resources' }).locator('b').allTextContents();
  const [gold, wood, stone] = amounts.map(Number);
  return { gold, wood, stone };
}

/** From a pin's `left` or `top` on the minimap of a new island, to tiles. */
export const fromMinimap = (percent) => CENTRE + (Number.parseFloat(percent) / 50 - 1) * chartReach(1);

export async function ownPlace(page) {
  const [left, top] = await page.locator('.island-pin.own').evaluate(({ style }) => [style.left, style.top]);
  return { x: fromMinimap(left), y: fromMinimap(top) };
}

/** Where a tile is on the screen, once the camera has caught up with the player. */
export async function spotOf(page, tile) {
  const camera = Object.assign(new Camera(), page.viewportSize());
  const middle = page.viewportSize().width / 2;
  const tags = () =>
    page.locator('.island-label-name').evaluateAll((all) => all.map(({ style }) => style.translate));
  await expect
    .poll(async () => (await tags()).some((tag) => Math.abs(Number.parseFloat(tag) - middle) < 1))
    .toBe(true);
  await expect.poll(async () => `${await tags()}` === `${await nextFrame(page).then(tags)}`).toBe(true);
  camera.aim(await ownPlace(page), 1);
  return camera.toScreen(tileX(tile), tileY(tile));
}

export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

export async function clickTile(page, tile) {
  const { x, y } = await spotOf(page, tile);
  await page.mouse.click(x, y);
}

/** The mean brightness of the canvas, from 0 to 255, and how many clearly different colours it has. */
export const lookAtCanvas = (page) =>
  page.evaluate(async () => {
    // The game draws earlier in the same frame, and its drawing is readable only until the frame ends.
    window.paintEveryFrame = true;
    await new Promise(requestAnimationFrame);
    window.paintEveryFrame = false;
    const copy = new OffscreenCanvas(96, 64).getContext('2d');
    copy.drawImage(document.querySelector('.island-canvas'), 0, 0, 96, 64);
    const { data } = copy.getImageData(0, 0, 96, 64);
    const colours = new Set();
    let sum = 0;
    for (let at = 0; at < data.length; at += 4) {
      colours.add(`${data[at] >> 4} ${data[at + 1] >> 4} ${data[at + 2] >> 4}`);
      sum += data[at] + data[at + 1] + data[at + 2];
    }
    return { brightness: sum / (data.length * 0.75), colours: colours.size };
  });

/** Headlines go by themselves, so they are written down as they come. Returns a function that lists them. */
export async function recordHeadlines(page) {
  await page.evaluate(() => {
    window.headlines = [];
    const seen = new WeakSet(document.querySelectorAll('.island-headlines > div'));
    new MutationObserver(() => {
      for (const headline of document.querySelectorAll('.island-headlines > div')) {
        if (!seen.has(headline))
          window.headlines.push([...headline.children].map((line) => line.textContent).join(': '));
        seen.add(headline);
      }
    }).observe(document.body, { childList: true, subtree: true });
  });
  return () => page.evaluate(() => window.headlines);
}

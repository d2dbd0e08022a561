import { afterEach, expect } from 'vitest';
import { launchChromium } from './chromium.ts';

export * from './chromium.ts';

/**
 * What Chromium logs of a server that is stopped, killed or draining under a page. It says that a socket is not
 * connected when the server closes that just after Chromium has chosen it for a request.
 */
export const SERVER_AWAY =
  /ERR_CONNECTION|ERR_EMPTY_RESPONSE|ERR_SOCKET_NOT_CONNECTED|WebSocket|status of 503/;

const opened = [];

// Before any `onTestFinished`, which would stop the servers under pages that are still loading from them.
afterEach(async () => {
  const pages = opened.splice(0);
  for (const { browser } of pages) await browser.close();
  expect(pages.flatMap(({ problems }) => problems)).toEqual([]);
});

/** Runs in the page. With no GPU, a game that draws as often as it can takes every core from the other tests. */
function spaceFrames(gapMs) {
  const nextFrame = requestAnimationFrame;
  const waiting = new Map();
  let lastId = 0;
  function runWaiting(nowMs) {
    setTimeout(nextFrame, gapMs, runWaiting);
    for (const id of [...waiting.keys()]) {
      const callback = waiting.get(id);
      if (waiting.delete(id)) callback(nowMs);
    }
  }
  nextFrame(runWaiting);
  window.requestAnimationFrame = (callback) => waiting.set(++lastId, callback) && lastId;
  window.cancelAnimationFrame = (id) => void waiting.delete(id);
}

/**
 * Runs in the page. Filling the island's pixels in software takes half a core, so only one frame in four is painted
 * unless a test sets `window.paintEveryFrame`. The game's own code still runs in every frame.
 */
function paintFewFrames() {
  let frame = 0;
  requestAnimationFrame(function count() {
    frame++;
    requestAnimationFrame(count);
  });
  const gl = WebGL2RenderingContext.prototype;
  for (const name of Object.keys(gl).filter((name) => /^(clear$|draw(Arrays|Elements))/.test(name))) {
    const paint = gl[name];
    gl[name] = function (...values) {
      const isSkipped = this.canvas.className === 'island-canvas' && frame % 4 !== 0;
      if (!isSkipped || window.paintEveryFrame) paint.apply(this, values);
    };
  }
}

/**
 * A page in a browser of its own, on the low quality tier because there is no GPU. The test fails on a
 * console error that `allowErrors` does not match, and on a request to any origin but its own and `otherOrigin`.
 */
export async function openPage(url, options = {}) {
  const {
    launch = launchChromium,
    allowErrors = /$^/,
    otherOrigin,
    settings = {},
    frameGapMs = 80,
    ...contextOptions
  } = options;
  const browser = await launch();
  const problems = [];
  opened.push({ browser, problems });
  const context = await browser.newContext({
    viewport: { width: 800, height: 500 },
    ignoreHTTPSErrors: true,
    ...contextOptions,
  });
  await context.addInitScript(
    (chosen) => {
      if (location.origin !== 'null') localStorage['tidekeep.settings'] ??= JSON.stringify(chosen);
    },
    { quality: 'low', muted: true, ...settings },
  );
  if (frameGapMs > 0) await context.addInitScript(`(${spaceFrames})(${frameGapMs}); (${paintFewFrames})()`);
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => {
    if (message.type() === 'error' && !allowErrors.test(message.text())) problems.push(message.text());
  });
  page.on('request', (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol.startsWith('http') && ![new URL(url).origin, otherOrigin].includes(origin))
      problems.push(`Fetched ${request.url()}`);
  });
  await page.goto(url);
  return page;
}

import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { afterEach, expect } from 'vitest';

/** A name that is not localhost, so not a secure context, and that leads to this machine. */
export const LAN_NAME = 'tidekeep.test';

/** What Chromium logs of a server that is stopped, killed or draining under a page. */
export const SERVER_AWAY = /ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket|status of 503/;

const opened = [];

// Before any `onTestFinished`, which would stop the servers under pages that are still loading from them.
afterEach(async () => {
  const pages = opened.splice(0);
  for (const { browser } of pages) await browser.close();
  expect(pages.flatMap(({ problems }) => problems)).toEqual([]);
});

export const programPath = (name) =>
  execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();

/** No name leads anywhere but to this machine, and the only address that can be reached is `address`. */
export function launchChromium({ executablePath = programPath('chromium'), address = '127.0.0.1' } = {}) {
  return chromium.launch({
    executablePath,
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      // Only WebGL goes through the software GPU, which is twenty times dearer for the rest.
      '--disable-gpu-compositing',
      '--disable-gpu-rasterization',
      '--disable-accelerated-2d-canvas',
      '--disable-quic',
      `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE ${address}`,
    ],
  });
}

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
  if (frameGapMs > 0) await context.addInitScript(spaceFrames, frameGapMs);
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

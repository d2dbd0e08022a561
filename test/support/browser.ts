import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

/** A name that is not localhost, so not a secure context, and that leads to this machine. */
export const LAN_NAME = 'tidekeep.test';

function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      // Only WebGL goes through the software GPU, which is twenty times dearer for the rest.
      '--disable-gpu-compositing',
      '--disable-gpu-rasterization',
      '--disable-accelerated-2d-canvas',
      '--disable-quic',
      `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  });
}

/**
 * A page in a browser of its own, on the low quality tier because there is no GPU. The test fails on a
 * console error that `allowErrors` does not match, and on a request to another origin.
 */
export async function openPage(url, { allowErrors = /$^/, settings = {}, ...contextOptions } = {}) {
  const browser = await launchChromium();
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
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => {
    if (message.type() === 'error' && !allowErrors.test(message.text())) problems.push(message.text());
  });
  page.on('request', (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol.startsWith('http') && origin !== new URL(url).origin)
      problems.push(`Fetched ${request.url()}`);
  });
  onTestFinished(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  return page;
}

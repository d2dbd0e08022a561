// `npm run docs:record` films two players of examples/card-table while its server gets a SIGKILL and is started
// again. It plays back in real time, and is written only if both players got their table back. It needs ffmpeg.
import { deepEqual } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'playwright-core';
import { cardTable, SDK_MIN_UPTIME_MS } from '../test/support/card-table.ts';
import { launchChromium } from '../test/support/chromium.ts';
import { atEnd, withCleanUp } from '../test/support/clean-up.ts';
import { scratchFolder } from '../test/support/processes.ts';

const OUTPUT = 'docs/images/kill.gif';
const FRAME_MS = 100;
/** Long enough for a viewer to read what has just happened. */
const BEAT_MS = 900;

const STAGE = `
  <style>
    body { display: grid; grid: 440px 1fr / 1fr 1fr; gap: 4px; height: 100vh; margin: 0; background: #111 }
    iframe { width: 100%; height: 100%; border: 0 }
    pre { grid-column: span 2; margin: 8px 16px; color: #ddd; font: 15px/1.4 monospace }
    mark { padding: 0 6px; margin: 0 -6px; background: #b91c1c; color: white; font-weight: bold }
  </style>
  <iframe name="first"></iframe><iframe name="second"></iframe><pre></pre>`;

/** Takes screenshots until the function that it returns is called, which writes them to a GIF. */
function film(page: Page) {
  const folder = scratchFolder();
  const script: string[] = [];
  let isFilming = true;
  const filming = (async () => {
    while (isFilming) {
      const startMs = performance.now();
      const name = `${script.length}.png`;
      await Promise.all([page.screenshot({ path: join(folder, name) }), sleep(FRAME_MS)]);
      script.push(`file ${name}\nduration ${(performance.now() - startMs) / 1000}\n`);
    }
  })();
  return async (output: string) => {
    isFilming = false;
    await filming;
    const list = join(folder, 'frames.txt');
    writeFileSync(list, script.join(''));
    const palette = 'split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none';
    execFileSync('ffmpeg', ['-v', 'error', '-y', '-f', 'concat', '-i', list, '-vf', palette, output]);
  };
}

/** Waits until the bots have played, and returns the player whose turn it then is. */
async function nextToPlay(players: Frame[]) {
  for (; ; await sleep(FRAME_MS)) {
    for (const player of players) if (await player.getByText('Your turn').isVisible()) return player;
  }
}

async function layCards(players: Frame[], count: number) {
  for (let laid = 0; laid < count; laid++) {
    const player = await nextToPlay(players);
    const hand = await player.locator('menu').textContent();
    await sleep(BEAT_MS);
    await player.getByRole('button').first().click();
    await player.waitForFunction((held) => document.querySelector('menu')?.textContent !== held, hand);
  }
}

await withCleanUp(async () => {
  const { pageUrl, serve } = await cardTable();
  const browser = await launchChromium();
  atEnd(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 840, height: 565 } });
  // A page from loopback may frame others from there, and a blank one may not.
  await page.goto(new URL('/state.ts', pageUrl).href);
  await page.setContent(STAGE);

  const print = (html: string) =>
    page.locator('pre').evaluate((terminal, line) => terminal.insertAdjacentHTML('beforeend', line), html);
  async function start() {
    await print('$ node --import tsx server.ts\n');
    const server = await serve();
    await print(server.stdout.match(/The card table.*\n/)?.[0] ?? '');
    return server;
  }

  const server = await start();
  const players = page.mainFrame().childFrames();
  for (const player of players) {
    await player.goto(pageUrl);
    await player.getByRole('button').first().waitFor();
  }
  const tables = () => Promise.all(players.map((player) => player.locator('body').innerText()));
  // One trick is played before the film starts, so that there is a score to lose.
  await Promise.all([layCards(players, 2).then(() => nextToPlay(players)), sleep(SDK_MIN_UPTIME_MS)]);

  const finish = film(page);
  await layCards(players, 1);
  await nextToPlay(players);
  await sleep(BEAT_MS);
  const before = await tables();

  await print(`<mark>$ kill -9 ${server.pid}</mark>\n`);
  await server.stop('SIGKILL');
  await start();
  for (const player of players) await player.getByText('Reconnecting').waitFor({ state: 'hidden' });
  deepEqual(await tables(), before);

  await layCards(players, 2);
  await sleep(2 * BEAT_MS);
  await finish(OUTPUT);
});

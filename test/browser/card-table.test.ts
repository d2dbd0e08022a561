import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { openPage, SERVER_AWAY } from '../support/browser.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/card-table/', import.meta.url));
/** The stock SDK reconnects only once it has been in a room for this long. */
const SDK_MIN_UPTIME_MS = 5000;

test("the card table's page plays on through a kill, with its hand, its turn and no reload", async () => {
  const env = { ...process.env, PORT: String(await freePort()), STORE: scratchFolder() };
  const serve = async () => {
    const server = launch(process.execPath, ['--import', 'tsx', `${EXAMPLE}server.ts`], { env });
    await server.printed(/http:/);
    return server;
  };
  const server = await serve();
  const port = await freePort();
  const vite = await createServer({
    ...{ root: EXAMPLE, configFile: false, cacheDir: scratchFolder(), logLevel: 'error' },
    server: { host: '127.0.0.1', port, ws: false },
  });
  onTestFinished(() => vite.close());
  await vite.listen();
  const page = await openPage(`http://127.0.0.1:${port}/?port=${env.PORT}`, {
    allowErrors: SERVER_AWAY,
    otherOrigin: `http://127.0.0.1:${env.PORT}`,
  });
  const says = (text) => page.getByRole('status').getByText(text).waitFor();
  const layAndWait = async () => {
    await page.getByRole('button').first().click();
    await says('is thinking');
    await says('Your turn');
  };
  await says('Your turn');
  await Promise.all([layAndWait(), sleep(SDK_MIN_UPTIME_MS)]);
  const table = await page.locator('body').innerText();
  await page.evaluate(() => Object.assign(window, { isSamePage: true }));

  await server.stop('SIGKILL');
  await says('Reconnecting');
  await serve();
  await says('Your turn');
  expect(await page.locator('body').innerText()).toBe(table);
  await page.getByRole('button').first().click();
  await expect.poll(() => page.locator('body').innerText()).not.toBe(table);
  expect(await page.evaluate(() => window.isSamePage)).toBe(true);
});

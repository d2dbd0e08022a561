import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { serveLedger, startPlaying } from '../support/ledger.ts';
import { freePort } from '../support/processes.ts';
import { emptyStore, guest } from '../support/serve.ts';

test('a page may open a socket to a server with another host name, which started after the page loaded', async () => {
  const first = await serveLedger({ store: await emptyStore('redis') });
  const port = await freePort();
  const otherOrigin = `http://localhost:${port}`;
  const page = await openPage(`${first.url}/healthz`, {
    otherOrigin,
    allowErrors: /404|Content Security Policy/,
  });
  const second = await serveLedger({ store: first.store, port, args: ['--public-url', otherOrigin] });
  const { world } = await startPlaying(second.url);
  const seat = await (await guest(first.url)).reserveSeat(world.id, world.invite);
  expect(seat.publicAddress).toBe(`localhost:${port}`);
  const outcomes = await page.evaluate(async ({ publicAddress, processId, roomId, sessionId }) => {
    const socket = new WebSocket(`ws://${publicAddress}/${processId}/${roomId}?sessionId=${sessionId}`);
    const heard = await new Promise((resolve) =>
      Object.assign(socket, { onmessage: resolve, onerror: resolve }),
    );
    const request = fetch(`http://${publicAddress}/healthz`, { mode: 'no-cors' });
    return [heard.type, await request.then(({ type }) => type).catch(() => 'blocked')];
  }, seat);
  expect(outcomes).toEqual(['message', 'blocked']);
});

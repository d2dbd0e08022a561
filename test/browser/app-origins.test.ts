import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { useServer } from '../support/in-process.ts';
import { guest } from '../support/serve.ts';

const here = useServer({ createKey: 'sesame', allowOrigins: ['*'] });

test("a page on another origin can send the create key and name a download, but cannot read the token's cookie", async () => {
  const site = createServer((_request, response) => response.end('Another site')).listen(0, '127.0.0.1');
  await once(site, 'listening');
  onTestFinished(() => void site.close().closeAllConnections());
  const { token } = await guest(here.url);
  const own = await openPage(`${here.url}/healthz`, { allowErrors: /status of 404/ });
  const recalled = await own.evaluate(async (token) => {
    await fetch('/api/players/cookie/token', {
      method: 'PUT',
      headers: { Authorization: `Bearer ${token}` },
    });
    return (await fetch('/api/players/cookie/token')).json();
  }, token);
  expect(recalled).toEqual({ token });

  const other = await own.context().newPage();
  await other.goto(`http://127.0.0.1:${site.address().port}`);
  const seen = await other.evaluate(
    async ([api, token]) => {
      const headers = { Authorization: `Bearer ${token}`, 'X-Create-Key': 'sesame' };
      const made = await fetch(`${api}/worlds`, { method: 'POST', headers, body: '{"game":"ledger"}' });
      const exported = await fetch(`${api}/worlds/${(await made.json()).id}/export`, { headers });
      const cookie = await fetch(`${api}/players/cookie/token`, { credentials: 'include' }).catch(
        () => 'blocked',
      );
      return [made.status, exported.headers.get('Content-Disposition'), cookie];
    },
    [`${here.url}/api`, token],
  );
  expect(seen).toEqual([201, expect.stringContaining('ledger.tide'), 'blocked']);
});

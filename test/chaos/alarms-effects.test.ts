import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/processes.ts';
import { emptyStore, guest, serve, tidekeep } from '../support/serve.ts';

const cli = fileURLToPath(new URL('../support/clerk-server.mjs', import.meta.url));

async function call(server, method, ...args) {
  const query = new URLSearchParams({ args: JSON.stringify(args) });
  return (await (await fetch(`${server.url}/worlds/${method}?${query}`)).json()).value;
}

const payments = (server) => server.stdout.match(/(?<=paying for ).*/g) ?? [];

/** A world with a player in it, an effect that hangs, and an alarm. */
async function busyWorld(server, alarmMs) {
  const ann = await guest(server.url, 'Ann');
  const { id } = await call(server, 'create', { game: 'clerk', accounts: [{ id: ann.playerId }] });
  const session = await ann.join(id);
  await session.request('effect', ['pay', { for: 'a win' }]);
  await server.printed(/paying for a win/);
  await session.request('set', ['bell', alarmMs]);
  return { id, session };
}

test('after a crash with nobody coming back, an effect and an alarm run, and so they do from a backup', async () => {
  const first = await serve({ cli, env: { HANG: '1' } });
  const { id, session } = await busyWorld(first, 1500);
  await first.stop('SIGKILL');
  session.leave();
  const [backup, copy] = [join(scratchFolder(), 'backup'), await emptyStore('redis')];
  expect((await tidekeep('backup', backup, '--store', first.store)).status).toBe(0);
  expect((await tidekeep('restore', backup, '--store', copy)).status).toBe(0);

  const servers = await Promise.all([first.store, copy].map((store) => serve({ cli, store })));
  for (const server of servers) {
    await expect.poll(() => payments(server)).toHaveLength(2);
    expect(payments(server)).toContain(payments(first)[0]);
    expect((await call(server, 'read', id)).world.log).toEqual(['bell']);
  }
  // The alarm ran in both stores, and a receiver that honours keys pays for it once.
  expect(payments(servers[0]).sort()).toEqual(payments(servers[1]).sort());
});

test("another process commands a world where it runs, and takes on a dead owner's alarm and effect", async () => {
  const first = await serve({ cli, store: await emptyStore('redis'), env: { HANG: '1' } });
  const { id, session } = await busyWorld(first, 600_000);
  const second = await serve({ cli, store: first.store });
  expect(await call(second, 'send', id, 'grant', 'gold')).toBe(1);
  expect(await call(second, 'send', id, 'grant', '')).toEqual({ code: 'no_gift' });
  await expect.poll(() => [...session.view.log]).toEqual(['gold']);
  await call(second, 'send', id, 'set', ['bell', 2000]);
  await first.stop('SIGKILL');
  session.leave();
  expect(await call(second, 'send', id, 'grant', 'silver')).toBeGreaterThan(1);
  await expect.poll(() => payments(second)).toHaveLength(2);
  expect(payments(second)).toContain(payments(first)[0]);
  expect((await call(second, 'read', id)).world.log.sort()).toEqual(['bell', 'gold', 'silver']);
});

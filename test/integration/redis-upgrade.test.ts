// Layout 1 is what release 0.1.0 left in Redis. `old-stores.test.ts` plays on from it.
import { copyFileSync, cpSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ask, infoOf } from '../support/redis-nodes.ts';
import { openForTest } from '../support/stored-worlds.ts';

const fixture = (name) => new URL(`../fixtures/stores/0.1.0/${name}`, import.meta.url);
const { id } = JSON.parse(readFileSync(fixture('keys.json'), 'utf8')).redis;

async function oldRedis() {
  const folder = scratchFolder();
  copyFileSync(fixture('dump.rdb'), join(folder, 'dump.rdb'));
  // With an append-only file Redis would not read the dump.
  const redis = await startRedis('--dir', folder, '--appendonly', 'no');
  await ask(redis, 'config', 'set', 'appendonly', 'yes');
  await expect.poll(() => infoOf(redis, 'aof_rewrite_in_progress')).toBe('0');
  return { ...redis, folder };
}

async function contentsOf(store) {
  const players = await Promise.all((await store.listPlayerIds()).map((each) => store.getPlayer(each)));
  return { players, worlds: await store.listWorldIds(players[0].id), world: await store.readWhole(id) };
}

test('a tool changes nothing, and the upgrade keeps everything wherever Redis is killed in it', async () => {
  const redis = await oldRedis();
  const tool = await openForTest(redis.url);
  const before = await contentsOf(tool);
  expect([before.worlds, before.world.journal.chunks.length > 0]).toEqual([[id], true]);
  expect(await ask(redis, 'get', 'tk:layout')).toBe('1');

  await (await openForTest(redis.url)).enlist({ id: 'new' });
  await expect(tool.getWorld(id)).rejects.toThrow('was upgraded');
  expect(await contentsOf(tool)).toEqual(before);

  await redis.process.stop('SIGKILL');
  const log = join(
    'appendonlydir',
    readdirSync(join(redis.folder, 'appendonlydir')).find((name) => name.endsWith('incr.aof')),
  );
  const text = readFileSync(join(redis.folder, log), 'latin1');
  const commandEnds = [...text.slice(0, text.indexOf('EXEC') + 10).matchAll(/\r\n\*/g)].map(
    ({ index }) => index + 2,
  );
  const layouts = [];
  for (const size of [...commandEnds, statSync(join(redis.folder, log)).size]) {
    const folder = scratchFolder();
    cpSync(redis.folder, folder, { recursive: true });
    truncateSync(join(folder, log), size);
    const restarted = await startRedis('--dir', folder);
    layouts.push(await ask(restarted, 'get', 'tk:layout'));
    const store = await openForTest(restarted.url);
    await store.enlist({ id: 'next' });
    expect(await contentsOf(store)).toEqual(before);
  }
  expect(layouts.join('')).toMatch(/^1{5,}2+$/);
});

test('the upgrade refuses while an old server runs, and afterwards what one sends first fails', async () => {
  const redis = await oldRedis();
  const store = await openForTest(redis.url);
  const oldHeartbeat = () => ask(redis, 'zadd', 'tk:leases', Date.now() + 60_000, 'old');
  await oldHeartbeat();
  await expect(store.enlist({ id: 'new' })).rejects.toThrow('in use by a server of an earlier release');
  expect(await ask(redis, 'hkeys', 'tk:positions')).toEqual([id]);

  // It freezes, so its lease lapses.
  await ask(redis, 'zadd', 'tk:leases', Date.now() + 300, 'old');
  await store.enlist({ id: 'new' });
  await expect(oldHeartbeat()).rejects.toThrow('WRONGTYPE');
  await expect(ask(redis, 'hget', 'tk:positions', id)).rejects.toThrow('WRONGTYPE');
  expect(await ask(redis, 'get', 'tk:layout')).toBe('2');
  expect(await store.listProcesses()).toEqual([{ id: 'new' }]);
});

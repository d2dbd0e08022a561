import { expect, test } from 'vitest';
import { limits } from '../../shared/protocol/limits.ts';
import { useServer } from '../support/in-process.ts';
import { kept, ownTable, serveLounge, stranger } from '../support/lounge.ts';
import { games } from '../support/lounge-games.mjs';
import { emptyStore, guest } from '../support/serve.ts';

const server = useServer({ games, gameModules: undefined });
const patiently = { timeout: 10_000 };

test('a world that everyone has left is offered to newcomers only for a while, and again once a player returns', async () => {
  const [game, options] = ['fleeting', ownTable()];
  const first = await stranger(server.url, options, game);
  const { worldId } = first.session;
  first.session.leave();
  const listed = async () => (await first.listOpenWorlds({ game })).find(({ id }) => id === worldId);
  await expect.poll(listed, { ...patiently, interval: 250 }).toMatchObject({ joinable: false });

  const second = await stranger(server.url, options, game);
  expect(second.session.worldId).not.toBe(worldId);
  await second.session.request('end');
  expect((await server.store.getWorld(worldId)).record.tags.join()).not.toContain('pool');

  expect((await kept(first.quickPlay({ game, options }))).worldId).toBe(worldId);
  expect((await stranger(server.url, options, game)).session.worldId).toBe(worldId);
});

test('an open world is deleted once it has long been empty, unless an alarm is waiting', async () => {
  const arrive = () => stranger(server.url, ownTable(), 'swept');
  const [stayer, waiter] = [await arrive(), await arrive()];
  await waiter.session.request('wait');
  waiter.session.leave();
  const own = await waiter.createWorld({ game: 'swept' });
  // The second is made only after the first is deleted, so the others have been passed over by then.
  for (let round = 0; round < 2; round++) {
    const leaver = await arrive();
    leaver.session.leave();
    await expect.poll(() => server.store.getWorld(leaver.session.worldId), patiently).toBeUndefined();
  }
  for (const id of [stayer.session.worldId, waiter.session.worldId, own.id])
    expect(await server.store.getWorld(id)).toBeDefined();
});

test('a load counts towards parking only once it is for more than spectators', async () => {
  const player = await stranger(server.url, ownTable());
  const { worldId } = player.session;
  const stored = () => server.store.getWorld(worldId);
  player.session.leave();
  await expect.poll(async () => (await stored()).owner, patiently).toBeUndefined();
  await kept((await guest(server.url)).watch(worldId));
  expect((await stored()).record.loads.count).toBe(0);
  await kept(player.join(worldId));
  expect((await stored()).record.loads.count).toBe(1);
});

test('spectators do not keep a world whose alarm fails from being parked', async () => {
  const player = await stranger(server.url, ownTable(), 'faulty');
  const watcher = await kept((await guest(server.url)).watch(player.session.worldId));
  await player.session.request('wait');
  player.session.leave();
  await expect.poll(() => watcher.closedBy?.code, patiently).toBe('parked');
});

test('a world that only spectators load is not parked by crashes', { timeout: 60_000 }, async () => {
  const store = await emptyStore('redis');
  let serving = await serveLounge({ store });
  const player = await stranger(serving.url, ownTable());
  const { worldId } = player.session;
  await player.session.request('say');
  player.session.leave();
  for (let crashes = 0; crashes <= limits.fruitlessLoads; crashes++) {
    await serving.stop('SIGKILL');
    serving = await serveLounge({ store });
    const watcher = await kept((await guest(serving.url)).watch(worldId));
    expect(watcher.view.said).toBe(1);
  }
});

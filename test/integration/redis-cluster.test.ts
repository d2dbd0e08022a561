import { expect, onTestFinished, test } from 'vitest';
import { TaskQueue } from '../../server/core/task-queue.ts';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { partitionIndex, spreadPartitions } from '../../server/storage/stores/redis/keys.ts';
import { enter, serveLedger, ticksPass } from '../support/ledger.ts';
import { ask, startCluster } from '../support/redis-nodes.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';
import { killStore, redisTarget } from '../support/store-kills.ts';
import { openForTest, playerRecord } from '../support/stored-worlds.ts';

const PARTITIONS = spreadPartitions(48);
const partitionOf = (id) => PARTITIONS[partitionIndex(id, 48)];
const shardOf = (id) => Math.floor(partitionIndex(id, 48) / 16);
const NO_FAILOVER = { replicas: 0, isDirect: true, downAfterMs: 60_000 };

/** Makes worlds until one lies on this shard. Making one fails if its own shard is away. */
async function worldOn(shard, owner) {
  for (;;) {
    const world = await owner
      .createWorld({ game: 'ledger' })
      .catch((error) => void expect(error.code).toBe('store_unavailable'));
    if (world && shardOf(world.id) === shard) return world;
  }
}

test('where a key lies never changes, since stored data depends on it', () => {
  const places = ['w', 'c9a4fb4277946c6ad299'].map((id) => partitionOf(id).keys.world);
  expect([...places, ...spreadPartitions(3).map(({ keys }) => keys.marks)]).toMatchInlineSnapshot(`
    [
      "tk:{68}w:",
      "tk:{55}w:",
      "tk:{3}marks",
      "tk:{12}marks",
      "tk:{0}marks",
    ]
  `);
  expect(PARTITIONS.map(({ slot }) => Math.floor((slot * 48) / 16_384))).toEqual([...PARTITIONS.keys()]);
});

test('play goes on through a resharding, and a shard that is away pauses only its own worlds', async () => {
  const { url, nodes } = await startCluster(NO_FAILOVER);
  const first = await serveLedger({ store: url });
  const owner = await guest(first.url, 'Owner', { adminToken: ADMIN_TOKEN });
  const worlds = [await worldOn(0, owner), await worldOn(1, owner), await worldOn(2, owner)];
  const sessions = await Promise.all(worlds.map((world) => enter(owner, world)));
  const roomIds = sessions.map(({ room }) => room.roomId);

  // As `redis-cli --cluster reshard` does it, with a command sent while the slot's keys are on two nodes.
  const [{ slot }, from, to] = [partitionOf(worlds[1].id), nodes[1], nodes[2]];
  await ask(to, 'cluster', 'setslot', slot, 'importing', from.id);
  await ask(from, 'cluster', 'setslot', slot, 'migrating', to.id);
  let bought;
  for (const key of await ask(from, 'cluster', 'getkeysinslot', slot, 1000)) {
    await ask(from, 'migrate', '127.0.0.1', to.port, key, 0, 5000);
    bought ??= sessions[1].request('buy', 'on the move');
  }
  for (const node of [to, from]) await ask(node, 'cluster', 'setslot', slot, 'node', to.id);
  await bought;
  expect(await sessions[1].request('receipts')).toEqual(['on the move']);
  expect(first.stderr).not.toMatch(/the store is away/);

  // The first shard holds a copy of the leases and of every player, and carries the bus.
  nodes[0].process.signal('SIGSTOP');
  await expect.poll(() => sessions[0].status.waitingForStore).toBe(true);
  const pausedAt = sessions[0].view.tick;
  const second = await serveLedger({ store: url, args: ['--no-balance'] });
  const friend = await guest(second.url, 'Friend', { adminToken: ADMIN_TOKEN });
  expect((await enter(friend, worlds[2])).room.roomId).toBe(roomIds[2]);
  const own = await enter(friend, await worldOn(2, friend));
  await ticksPass(own);
  expect((await owner.listWorlds()).map(({ id }) => id)).toContain(worlds[2].id);
  for (const server of [first, second]) expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  await Promise.all(sessions.slice(1).map((session) => ticksPass(session)));
  expect(sessions.map(({ status }) => status.waitingForStore)).toEqual([true, false, false]);
  expect(sessions[0].view.tick).toBe(pausedAt);

  nodes[0].process.signal('SIGCONT');
  await ticksPass(sessions[0]);
  expect(sessions.map(({ room }) => room.roomId)).toEqual(roomIds);

  // Even with its only world paused, a server could take others.
  nodes[2].process.signal('SIGSTOP');
  await expect.poll(() => own.status.waitingForStore).toBe(true);
  expect((await fetch(`${second.url}/readyz`)).status).toBe(200);
});

test('players and tasks outlast any one shard, and the number of partitions is fixed', async () => {
  const { url, nodes } = await startCluster(NO_FAILOVER);
  await expect(openStore(url, { mustExist: true })).rejects.toThrow('There is no store');
  const store = await openForTest(`${url}?partitions=6`);
  await expect(openStore(`${url}?partitions=12`)).rejects.toThrow('has 6 partitions');
  const ids = Array.from({ length: 20 }, (_, index) => `id-${index}`);
  await store.changeTasks(ids.map((id) => ({ kind: 'effect', id, dueAt: 1, data: '' })));
  await store.putPlayer(playerRecord('ann'));

  await nodes[0].process.stop('SIGKILL');
  await store.updatePlayer('ann', (player) => ({ ...player, name: 'Renamed' }));
  expect(await store.getPlayer('nobody')).toBeUndefined();
  await expect(store.deletePlayer('ann')).rejects.toMatchObject({ code: 'store_unavailable' });
  await expect(store.listWorldIds()).rejects.toMatchObject({ code: 'store_unavailable' });
  const claimed = await store.claimTasks('effect', { claim: 'c', dueBy: 1, until: 2, most: 99 });
  expect(claimed.map(({ id }) => id).sort()).toEqual(ids.filter((id) => partitionIndex(id, 6) >= 2).sort());
  await store.changeTasks(claimed.map(({ kind, id }) => ({ kind, id, claim: 'c' })));

  await nodes[0].start();
  await expect.poll(() => store.readTasks('effect')).toHaveLength(ids.length - claimed.length);
  await nodes[1].process.stop('SIGKILL');
  expect((await (await openForTest(url)).getPlayer('ann')).name).toBe('Renamed');

  // The outcome of the first task cannot be stored, and the second runs all the same.
  const wakeUpOn = (shard) => ({
    kind: 'wake',
    id: ids.find((id) => partitionIndex(id, 6) >> 1 === shard),
    dueAt: 1,
    data: '',
  });
  const ran = [];
  const queue = new TaskQueue(store, 'wake', 2, async ({ id }) => {
    if (ran.push(id) > 1) return;
    await nodes[0].process.stop('SIGKILL');
    setTimeout(() => store.changeTasks([wakeUpOn(2)]), 100);
  });
  onTestFinished(() => queue.stop());
  await store.changeTasks([wakeUpOn(0)]);
  await expect.poll(() => ran).toEqual([wakeUpOn(0).id, wakeUpOn(2).id]);
  await expect.poll(() => store.readTasks('wake', [wakeUpOn(2).id])).toEqual([]);
});

test('no seen tick is lost when a primary of a Cluster is killed while its replica lags', async () => {
  const target = { ...redisTarget(await startCluster()), mend() {} };
  const result = await killStore({ target, kills: 1, seed: 1, rooms: 10, lagShare: 1 });
  expect(result).toMatchObject({ ticksLost: 0, answersLost: 0, doubled: 0 });
  expect(result.answers).toBeGreaterThan(0);
});

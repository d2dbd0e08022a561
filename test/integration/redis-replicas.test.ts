import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { REPLICA_PATIENCE_MS } from '../../server/storage/stores/redis/replication.ts';
import { serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { ask, startNode, startReplica, startSentinels } from '../support/redis-nodes.ts';
import { ADMIN_TOKEN } from '../support/serve.ts';
import { killStore, redisTarget } from '../support/store-kills.ts';
import {
  openForTest,
  ownedWorld,
  playerRecord,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';

const MANAGED = ['--appendonly', 'no', '--rename-command', 'CONFIG', ''];

/** Returns a function that lets the wait for a replica run out, without the wait. */
function skippableClock() {
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onTestFinished(() => spy.mockRestore());
  return (ms = REPLICA_PATIENCE_MS) => {
    skippedMs += ms;
  };
}

/** Whether none of these has settled after far longer than a write takes. */
const areHeld = (...calls) =>
  Promise.race([
    ...calls.map((call) =>
      call.then(
        () => false,
        () => false,
      ),
    ),
    sleep(300, true),
  ]);
const alertsOf = (store) => store.alerts.map(({ name }) => name);

async function replicated({ count = 1, address = (primary) => primary.url, ...options } = {}) {
  const primary = await startNode();
  const replicas = [];
  while (replicas.length < count) replicas.push(await startReplica(primary));
  const store = await openForTest(await address(primary), options);
  await ownedWorld(store, 'w');
  return { primary, replicas, store };
}

test('every write waits for the replica, as do a refusal and a read that rest on one, but no heartbeat does', async () => {
  const { primary, replicas, store } = await replicated();
  await ownedWorld(store, 'old');
  await store.commit([tickWrite('old', 0)]);
  primary.lag(replicas[0]);
  // Redis now refuses the commit's script, which is then sent again after the question to the replica.
  await ask(primary, 'script', 'flush');
  const first = store.commit([tickWrite('w', 0)]);
  expect(await areHeld(first)).toBe(true);
  const calls = [
    first,
    store.commit([tickWrite('w', 1, 1)]),
    store.readJournal('w', 0),
    store.putRevision('w', 'fence-one', revision(2, 1)),
    store.updateWorld('w', (record) => ({ ...record, name: 'New' })),
    store.createWorld(worldContents('new')),
    store.deleteWorld('old'),
    store.putPlayer(playerRecord('ann')),
    store.changeTasks([{ kind: 'effect', id: 'e', dueAt: 1, data: '' }]),
  ];
  await store.heartbeat({ id: 'one' });
  expect(await areHeld(...calls)).toBe(true);
  primary.heal();
  expect((await Promise.all(calls)).slice(0, 2)).toEqual([['stored'], ['duplicate']]);
  expect(await ask(replicas[0], 'hget', 'tk:ends', 'w')).toBe('1');
  expect(store.alerts).toEqual([]);
});

test('of two replicas, one that lags is waited for, and then each is left behind and named, until it is back', async () => {
  const skip = skippableClock();
  const { primary, replicas, store } = await replicated({ count: 2 });
  async function commitAfter(ms, from) {
    const commit = store.commit([tickWrite('w', from)]);
    expect(await areHeld(commit)).toBe(true);
    skip(ms);
    expect(await commit).toEqual(['stored']);
  }
  primary.lag(replicas[0]);
  await commitAfter(REPLICA_PATIENCE_MS, 0);
  expect(alertsOf(store)).toEqual(['replica_behind']);
  await replicas[1].process.stop('SIGKILL');
  await commitAfter(REPLICA_PATIENCE_MS, 1);
  expect(alertsOf(store)).toEqual(['no_replica']);
  primary.heal();
  await expect.poll(() => store.commit([tickWrite('w', 2, 2)]).then(() => alertsOf(store))).toEqual([]);
  primary.lag(replicas[0]);
  await commitAfter(REPLICA_PATIENCE_MS, 2);
});

test('with `replicas`, no write goes on alone and no server starts alone; at 0 none waits', async () => {
  const skip = skippableClock();
  const { primary, replicas, store } = await replicated({ replicas: 1 });
  await expect((await openForTest(primary.url, { replicas: 2 })).enlist({ id: 'two' })).rejects.toThrow(
    'has fewer replicas than the 2',
  );
  primary.lag(replicas[0]);
  const commit = store.commit([tickWrite('w', 0)]);
  expect(await areHeld(commit)).toBe(true);
  await (await openForTest(primary.url, { replicas: 0 })).putPlayer(playerRecord('ann'));
  skip();
  await expect(commit).rejects.toThrow('has 0 of the 1 replicas');
  await expect(store.putPlayer(playerRecord('bob'))).rejects.toThrow('has 0 of the 1 replicas');
  expect(await store.listPlayerIds()).toEqual(['ann']);
  primary.heal();
  await expect.poll(() => store.commit([tickWrite('w', 0)])).toEqual(['duplicate']);
});

test('a primary whose address now leads to its promoted replica does not go on alone', async () => {
  const skip = skippableClock();
  let link;
  const address = async (primary) => {
    link = await startLink(primary.port);
    return `redis://127.0.0.1:${link.port}`;
  };
  const { replicas, store } = await replicated({ address });
  await ask(replicas[0], 'replicaof', 'no', 'one');
  link.repoint(replicas[0].port);
  const commit = store.commit([tickWrite('w', 0)]);
  expect(await areHeld(commit)).toBe(true);
  skip();
  await expect(commit).rejects.toMatchObject({ code: 'store_unavailable' });
  await expect.poll(() => store.commit([tickWrite('w', 0)])).toEqual(['stored']);
  expect(await ask(replicas[0], 'hget', 'tk:ends', 'w')).toBe('1');
});

test('a managed Redis needs no option, and play resumes after FAILOVER, and the loss of its replica is told', async () => {
  const primary = await startNode({ args: MANAGED, isDirect: true });
  const replica = await startReplica(primary, { args: MANAGED, isDirect: true });
  const link = await startLink(primary.port);
  const server = await serveLedger({ store: `redis://127.0.0.1:${link.port}` });
  const { session } = await startPlaying(server.url);
  const { roomId } = session.room;
  await ask(primary, 'failover');
  await primary.process.printed(/Failover target .* is synced|MASTER <-> REPLICA/);
  await expect.poll(() => server.stderr).toMatch(/is a replica/);
  await primary.process.stop('SIGKILL');
  link.repoint(replica.port);
  await ticksPass(session);
  expect(session.room.roomId).toBe(roomId);
  await expect.poll(() => server.stderr).toMatch(/Play goes on alone/);
  const metrics = await fetch(`${server.url}/metrics`, { headers: { 'X-Admin-Token': ADMIN_TOKEN } });
  expect(await metrics.text()).toMatch(/^tidekeep_store_alert\{.*name="no_replica".*\} 1$/m);
});

test('a primary that is cut off from its Sentinels takes nothing alone, and the store follows their choice', async () => {
  const skip = skippableClock();
  const { url, nodes, sentinels } = await startSentinels({ downAfterMs: 60_000 });
  const store = await openForTest(url);
  await ownedWorld(store, 'w');
  nodes[0].cutOff();
  const commit = store.commit([tickWrite('w', 0)]);
  const silenceOf = async (sentinel) => {
    const fields = await ask(sentinel, 'sentinel', 'master', 'game');
    return Number(fields[fields.indexOf('last-ok-ping-reply') + 1]);
  };
  await expect
    .poll(async () => Math.min(...(await Promise.all(sentinels.map(silenceOf)))))
    .toBeGreaterThan(2500);
  skip();
  await expect(commit).rejects.toThrow('may be taking its place');
  await ask(sentinels[2], 'sentinel', 'set', 'game', 'down-after-milliseconds', 2000);
  await expect.poll(() => ask(sentinels[2], 'sentinel', 'failover', 'game')).toBe('OK');
  await expect.poll(() => store.commit([tickWrite('w', 0)])).toEqual(['stored']);
  expect(await ask(nodes[1], 'hget', 'tk:ends', 'w')).toBe('1');
});

test('no seen tick is lost when a primary under Sentinels is killed while its replica lags', async () => {
  const target = { ...redisTarget(await startSentinels()), mend() {} };
  const result = await killStore({ target, kills: 1, seed: 1, rooms: 2, lagShare: 1 });
  expect(result).toMatchObject({ ticksLost: 0, answersLost: 0, doubled: 0 });
  expect(result.answers).toBeGreaterThan(0);
});

import { inspect } from 'node:util';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { DISCONNECTED_LEASE_MS, LEASE_MS } from '../../shared/protocol/time.ts';
import { selfSignedCertificate } from '../support/certificate.ts';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { freePort } from '../support/processes.ts';
import { startNarrowLink, startRedis } from '../support/redis.ts';
import { guest, serve, tidekeep } from '../support/serve.ts';
import {
  openForTest,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  tickWrite,
  worldContents,
} from '../support/stored-worlds.ts';

const UNAVAILABLE = { code: 'store_unavailable' };
const PASSWORD = 'p@ss/word#9';
const urlWith = (password, port, scheme = 'redis') =>
  `${scheme}://:${encodeURIComponent(password)}@127.0.0.1:${port}`;

function operatorOf(redis) {
  const client = new Redis(redis.url);
  onTestFinished(() => client.disconnect());
  return client;
}

const worksAgain = (store) => expect.poll(() => store.listWorldIds()).toEqual(['w']);

async function storeBehindLink() {
  const redis = await startRedis();
  const link = await startLink(redis.port);
  const store = await openForTest(`redis://127.0.0.1:${link.port}`);
  await ownedWorld(store, 'w');
  await store.commit([tickWrite('w', 0)]);
  return { redis, link, store };
}

test.each([
  ['appendonly', 'no'],
  ['appendfsync', 'everysec'],
  ['no-appendfsync-on-rewrite', 'yes'],
  ['maxmemory-policy', 'volatile-lru'],
])('a server refuses a Redis with %s %s, unless told to accept it', async (name, value) => {
  const { url } = await startRedis(`--${name}`, value);
  const refusal = new RegExp(`it has ${name} ${value}\\..*allowUnsafeRedis.*--allow-unsafe-redis`);
  await expect((await openForTest(url)).enlist({ id: 'one' })).rejects.toThrow(refusal);
  const accepting = await openForTest(url, { allowUnsafeRedis: true });
  await accepting.enlist({ id: 'two' });
  expect(await accepting.listProcesses()).toEqual([{ id: 'two' }]);
});

test.each([
  ['renamed', ['--rename-command', 'CONFIG', '']],
  ['denied', ['--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-config']],
])('serve needs the option where CONFIG is %s', async (_, args) => {
  const { url } = await startRedis(...args);
  const { status, stderr } = await tidekeep('serve', '--port', '0', '--store', url);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^tidekeep: .*blocks CONFIG.*--allow-unsafe-redis\n$/),
  ]);
  const server = await serve({ store: url, args: ['--allow-unsafe-redis'] });
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
});

test('a Cluster node and a replica are refused, whatever the options', async () => {
  const node = await startRedis('--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`);
  const replica = await startRedis('--replicaof', '127.0.0.1', `${(await startRedis()).port}`);
  await expect(openStore(node.url, { allowUnsafeRedis: true })).rejects.toThrow('is part of a Cluster');
  await expect(openStore(replica.url, { allowUnsafeRedis: true })).rejects.toThrow('is a replica');
});

test('database numbers keep stores apart, and one that does not exist is refused', async () => {
  const { url } = await startRedis();
  await (await openForTest(`${url}/3`)).createWorld(worldContents('w'));
  expect(await (await openForTest(url)).listWorldIds()).toEqual([]);
  expect(await (await openForTest(`${url}/3`)).listWorldIds()).toEqual(['w']);
  await expect(openStore(`${url}/99`)).rejects.toThrow('DB index is out of range');
});

test('a newer layout is refused, naming both versions', async () => {
  const redis = await startRedis();
  await operatorOf(redis).set('tk:layout', 3);
  await expect(openStore(redis.url)).rejects.toThrow(/layout version 3, and this release knows version 2/);
});

test('no error shows a password', async () => {
  const redis = await startRedis('--requirepass', PASSWORD);
  const failure = async (url) => inspect(await openStore(url).catch((error) => error), { depth: 9 });
  const failures = [
    await failure(urlWith('sesame', redis.port)),
    await failure(redis.url),
    await failure(`redis://:sesame/%@127.0.0.1:${redis.port}`),
    await failure(`redis://:sesame%@127.0.0.1:${redis.port}`),
  ];
  await redis.process.stop();
  failures.push(await failure(urlWith('sesame', redis.port)));
  const causes = [
    'WRONGPASS',
    'needs a password (NOAUTH)',
    'percent-encoded',
    'percent-encoded',
    'ECONNREFUSED',
  ];
  expect(failures).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(failures.join()).not.toContain('sesame');
});

test("a server's log shows no password, also when Redis stops taking it in mid-game", async () => {
  const redis = await startRedis('--requirepass', PASSWORD);
  const store = urlWith(PASSWORD, redis.port);
  const server = await serveLedger({ store, args: ['--log-level', 'debug'] });
  const { session } = await startPlaying(server.url);
  const operator = new Redis(store);
  onTestFinished(() => operator.disconnect());
  await operator.config('SET', 'requirepass', 'another');
  await operator.client('KILL', 'TYPE', 'normal');
  await expect.poll(() => server.stderr).toMatch(/the store is away/);
  session.leave();
  await expect.poll(async () => (await operator.acl('LOG'))[0]?.[1]).toBeGreaterThan(8);
  await expect.poll(() => server.stderr).toMatch(/WRONGPASS/);
  await operator.config('SET', 'requirepass', PASSWORD);
  await expect.poll(() => server.stderr).toMatch(/the store is back/);
  expect(server.stderr).not.toContain(PASSWORD);
});

test('two servers share a world over TLS with a password, and an untrusted certificate is refused', async () => {
  const { key, cert } = selfSignedCertificate();
  const port = await freePort();
  const tls = [
    '--tls-port',
    `${port}`,
    '--tls-cert-file',
    cert,
    '--tls-key-file',
    key,
    '--tls-auth-clients',
    'no',
  ];
  await startRedis(...tls, '--requirepass', PASSWORD);
  const store = `${urlWith(PASSWORD, port, 'rediss')}/2`;
  await expect(openStore(store)).rejects.toThrow(/self-signed certificate/);
  const env = { NODE_EXTRA_CA_CERTS: cert };
  const servers = [await serveLedger({ store, env }), await serveLedger({ store, env })];
  const { world, session } = await startPlaying(servers[0].url);
  const friend = await enter(await guest(servers[1].url), world);
  expect(friend.room.roomId).toBe(session.room.roomId);
  await ticksPass(friend);
  expect(servers.map(({ stdout, stderr }) => stdout + stderr).join()).not.toMatch(/p(@|%40)ss/);
});

test('a commit whose reply is lost settles, is not sent again, and is there once', async () => {
  const { redis, link, store } = await storeBehindLink();
  const operator = operatorOf(redis);
  await operator.config('RESETSTAT');
  link.swallowReplies();
  await expect(store.commit([tickWrite('w', 1)])).rejects.toMatchObject(UNAVAILABLE);
  link.restore();
  await worksAgain(store);
  expect(await operator.info('commandstats')).toContain('cmdstat_evalsha:calls=1,');
  expect(await store.commit([tickWrite('w', 1)])).toEqual(['duplicate']);
  expect((await store.readJournal('w', 0)).chunks.map(({ to }) => to)).toEqual([1, 2]);
});

test('a write that failed while the link was cut never lands later', async () => {
  const { link, store } = await storeBehindLink();
  link.cut();
  for (const id of ['in-flight', 'offline'])
    await expect(store.putPlayer(playerRecord(id))).rejects.toMatchObject(UNAVAILABLE);
  link.restore();
  await worksAgain(store);
  expect(await store.listPlayerIds()).toEqual([]);
});

test('calls settle while Redis is frozen, and all is there after it is killed', async () => {
  const { redis, store } = await storeBehindLink();
  redis.process.signal('SIGSTOP');
  await expect(store.getWorld('w')).rejects.toMatchObject(UNAVAILABLE);
  await redis.process.stop('SIGKILL');
  await redis.start();
  await worksAgain(store);
  expect(await store.commit([tickWrite('w', 0), tickWrite('w', 1)])).toEqual(['duplicate', 'stored']);
});

test('a full Redis refuses what grows, whole, and still serves leases, reads, pruning and deletes', async () => {
  const redis = await startRedis();
  const operator = operatorOf(redis);
  const store = await openForTest(redis.url);
  await Promise.all([ownedWorld(store, 'w'), ownedWorld(store, 'old')]);
  await store.commit([tickWrite('w', 0)]);
  await store.putRevision('w', 'fence-one', revision(2, 1));
  await operator.config('SET', 'maxmemory', '1');
  await operator.script('FLUSH');
  const growing = [
    store.commit([tickWrite('w', 1)]),
    store.putRevision('w', 'fence-one', revision(3, 1)),
    store.createWorld(worldContents('new')),
    store.putPlayer(playerRecord('ann')),
  ];
  expect((await Promise.allSettled(growing)).map(({ reason }) => reason?.code)).toEqual(
    Array(4).fill('store_full'),
  );
  await store.enlist({ id: 'one' });
  expect(await store.acquire('w', ownerOf('one'))).toEqual(ownerOf('one'));
  expect(await store.commit([tickWrite('w', 1, 1)])).toEqual(['duplicate']);
  await store.prune('w', { revisions: [1], journalTo: 1 });
  await store.deleteWorld('old');
  expect(await store.readJournal('w', 0)).toEqual({ trimmedTo: 1, position: 1, chunks: [] });
  expect([await store.listWorldIds(), (await store.usage()).freeBytes]).toEqual([['w'], 0]);
  await operator.config('SET', 'maxmemory', '0');
  expect(await store.commit([tickWrite('w', 1)])).toEqual(['stored']);
});

test('checking a fence writes nothing, and dead processes and deleted worlds leave nothing', async () => {
  const redis = await startRedis();
  const operator = operatorOf(redis);
  const store = await openForTest(redis.url);
  await ownedWorld(store, 'w');
  await store.commit([tickWrite('w', 0)]);
  const logSize = async () => /aof_current_size:(\d+)/.exec(await operator.info('persistence'))[1];
  const before = await logSize();
  expect(await store.commit([tickWrite('w', 1, 1)])).toEqual(['duplicate']);
  expect(await logSize()).toBe(before);
  for (let i = 0; i < 20; i++) await store.heartbeat({ id: `dead-${i}` });
  await expect.poll(() => store.listProcesses()).toEqual([]);
  await store.heartbeat({ id: 'one' });
  await store.retire('one');
  await store.deleteWorld('w');
  expect((await operator.keys('*')).sort()).toEqual(['tk:layout', 'tk:leases', 'tk:positions']);
});

/** Two servers that have enlisted, of which the first owns the world and is behind a link. */
async function twoServers(...redisArgs) {
  const redis = await startRedis(...redisArgs);
  const link = await startLink(redis.port);
  const [first, second] = await Promise.all(
    [`redis://127.0.0.1:${link.port}`, redis.url].map((url) => openForTest(url)),
  );
  await first.createWorld(worldContents('w'));
  await first.enlist({ id: 'first' });
  await first.acquire('w', { processId: 'first', fence: 'f1' });
  const operator = operatorOf(redis);
  /** As if its last heartbeat were so long ago, without the wait. */
  async function age(ms) {
    const [seconds, micros] = await operator.time();
    await operator.zadd('tk:live', seconds * 1000 + Math.floor(micros / 1000) + LEASE_MS - ms, 'first');
  }
  async function isOwnerAfter(ms) {
    await age(ms);
    return (await second.getWorld('w')).owner !== undefined;
  }
  return { link, operator, first, second, isOwnerAfter, age };
}

test('a lease ends early once its connection has closed, and never because its process is busy', async () => {
  const { link, operator, first, second, isOwnerAfter, age } = await twoServers();
  await expect
    .poll(() => first.heartbeat({ id: 'first' }).then(() => operator.sismember('tk:connected', 'first')))
    .toBe(1);
  expect(await isOwnerAfter(DISCONNECTED_LEASE_MS)).toBe(true);
  link.cut();
  await expect.poll(() => isOwnerAfter(DISCONNECTED_LEASE_MS)).toBe(false);
  expect(await second.listProcesses()).toEqual([]);
  await expect.poll(() => isOwnerAfter(0)).toBe(true);

  link.restore();
  await expect.poll(() => isOwnerAfter(DISCONNECTED_LEASE_MS)).toBe(true);
  link.cut();
  await age(DISCONNECTED_LEASE_MS);
  await expect
    .poll(async () => (await second.acquire('w', { processId: 'second', fence: 'f2' })).fence)
    .toBe('f2');
});

test.each(['-subscribe', '-pubsub'])('leases go by time alone on a Redis with %s', async (denied) => {
  const { link, isOwnerAfter } = await twoServers(
    '--user',
    'default',
    'on',
    'nopass',
    '~*',
    '&*',
    '+@all',
    denied,
  );
  link.cut();
  expect(await isOwnerAfter(DISCONNECTED_LEASE_MS)).toBe(true);
  expect(await isOwnerAfter(LEASE_MS)).toBe(false);
});

test('a large value that is still moving is not cut off, in either direction', async () => {
  const redis = await startRedis();
  const store = await openForTest(`redis://127.0.0.1:${await startNarrowLink(redis.port, 2000)}`);
  await ownedWorld(store, 'w');
  // It takes 2.5 s each way, and a silent link is dropped after 2 s.
  const bytes = Buffer.alloc(5_000_000, 'tide');
  expect(await store.putRevision('w', 'fence-one', revision(2, 0, { bytes }))).toBe('stored');
  expect(bytes.equals(await store.readRevision('w', 2))).toBe(true);
});

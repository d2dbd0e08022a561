// What a managed or guarded Redis does differently: users, TLS names, CONFIG, and links that fall silent.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { selfSignedCertificate } from '../support/certificate.ts';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { startRedis } from '../support/redis.ts';
import { ask, startSentinel, until } from '../support/redis-nodes.ts';
import { guest } from '../support/serve.ts';
import { openForTest, ownedWorld, playerRecord, revision, tickWrite } from '../support/stored-worlds.ts';

const [, DOCUMENTED_RULES] = /ACL SETUSER tidekeep on >\S+ ([^`]+)/.exec(
  readFileSync(new URL('../../docs/redis.md', import.meta.url), 'utf8'),
);

async function userWith(rules) {
  const redis = await startRedis();
  await ask(redis, 'acl', 'setuser', 'tidekeep', 'on', '>pw', ...rules.trim().split(/\s+/));
  return { redis, url: `redis://tidekeep:pw@127.0.0.1:${redis.port}` };
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function serveFrom(url) {
  const store = await openForTest(url);
  await store.enlist({ id: 'one' });
  const heard = [];
  await store.bus.subscribe('calls', (text) => heard.push(text));
  const isHeard = async (text) => {
    await expect.poll(() => store.bus.publish('calls', text) ?? heard).toContain(text);
  };
  return { store, isHeard };
}

test('the documented ACL rules are enough, and Sentinels that lack the user are asked without it', async () => {
  const { redis } = await userWith(DOCUMENTED_RULES);
  const sentinel = await startSentinel([`sentinel monitor game 127.0.0.1 ${redis.port} 1`]);
  const url = `redis+sentinel://tidekeep:pw@127.0.0.1:${sentinel.port}`;
  await expect(openStore(`${url}/other`)).rejects.toThrow('watches no primary named "other"');
  const { store, isHeard } = await serveFrom(`${url}/game/2`);
  await isHeard('hello');
  await store.putPlayer(playerRecord('ann'));
  await ownedWorld(store, 'w');
  await store.commit([{ ...tickWrite('w', 0), tasks: [{ kind: 'effect', id: 'e', dueAt: 1, data: '' }] }]);
  await store.putRevision('w', 'fence-one', revision(2, 1), { revisions: [1], journalTo: 1 });
  expect((await store.readWhole('w')).head.revision).toBe(2);
  expect(await store.claimTasks('effect', { claim: 'c', dueBy: 1, until: 2, most: 1 })).toHaveLength(1);
  expect([await store.listWorldIds(), await store.deleteWorld('w')]).toEqual([['w'], true]);
  expect(
    (await ask(redis, 'acl', 'log')).filter(
      (entry) => entry.includes('tidekeep') && !entry.includes('client|setinfo'),
    ),
  ).toEqual([]);
});

test.each([
  ['~* &* +@all -@dangerous', '+info'],
  ['~* &* +@all -xadd -wait', '+wait +xadd'],
  ['~* &* +@all -set', '+set'],
  ['~* &* +@all -@scripting', '+eval'],
  ['~* &* +@all -publish', '+publish'],
  ['~* &* +@all -subscribe', '+subscribe'],
  ['~other:* &* +@all', '~tk:*'],
  ['~* resetchannels +@all', '&tk:*'],
])('a user with %s is told to add %s', async (rules, missing) => {
  await expect(serveFrom((await userWith(rules)).url)).rejects.toThrow(
    `Add ${missing} to the user's ACL rules`,
  );
});

test('a Sentinel with a password of its own is named, and takes it from the URL', async () => {
  const redis = await startRedis();
  const { port } = await startSentinel([
    `sentinel monitor game 127.0.0.1 ${redis.port} 1`,
    'requirepass own',
  ]);
  const url = `redis+sentinel://127.0.0.1:${port}/game`;
  await expect(openStore(url)).rejects.toThrow('?sentinelPassword=');
  await expect(openStore(`redis+sentinel://127.0.0.1:${redis.port}/game`)).rejects.toThrow(
    'is not a Sentinel',
  );
  await expect(openStore(`redis+cluster://127.0.0.1:${redis.port}`)).rejects.toThrow(
    'is not part of a Cluster',
  );
  expect(await (await openForTest(`${url}?sentinelPassword=own`)).listWorldIds()).toEqual([]);
});

test.each([
  'redis://a:1,b:2',
  'redis://a?db=2',
  'redis+sentinel://:sesame@a:1',
  'redis+cluster://a:1,,b:2',
  'redis+cluster://a:1/3',
  'redis+cluster://a:1?partitions=2',
])('%s is refused, with the right form', async (url) => {
  await expect(openStore(url)).rejects.toThrow(/^A Redis URL has the form (?!.*sesame)/);
});

test.each(['rediss://@', 'rediss+sentinel://@/game', 'rediss+cluster://@'])(
  '%s sends the name of its host',
  async (form) => {
    const { key, cert } = selfSignedCertificate();
    const names = new Set();
    const SNICallback = (name, answer) => {
      names.add(name);
      answer(null);
    };
    const port = await listening(
      createTlsServer({ key: readFileSync(key), cert: readFileSync(cert), SNICallback }),
    );
    await expect(openStore(form.replace('@', `localhost:${port}`))).rejects.toThrow('self-signed');
    expect([...names]).toEqual(['localhost']);
  },
);

test.each([
  ['in part', ['appendfsync', 'appendfsynX'], 'hides appendfsync and no-appendfsync-on-rewrite from CONFIG'],
  ['with its own error', ['$3\r\nGET\r\n', '$3\r\nGOT\r\n'], 'blocks CONFIG'],
])('a service that answers CONFIG %s is told what it needs', async (_, [asked, sent], cause) => {
  const redis = await startRedis();
  const service = createServer((client) => {
    const target = connect(redis.port, '127.0.0.1').on('error', () => {});
    client.on('data', (bytes) => target.write(bytes.toString('latin1').replaceAll(asked, sent), 'latin1'));
    target.pipe(client.on('error', () => {}));
  });
  const refusal = new RegExp(`${cause}, so it cannot show.*or else a replica`);
  await expect(serveFrom(`redis://127.0.0.1:${await listening(service)}`)).rejects.toThrow(refusal);
});

test('a server starts on a full Redis, and deletes a world there', async () => {
  const redis = await startRedis();
  const first = await serveLedger({ store: redis.url });
  const owner = await guest(first.url);
  const world = await owner.createWorld({ game: 'ledger' });
  await first.stop();
  await ask(redis, 'config', 'set', 'maxmemory', 1);
  await serveLedger({ store: redis.url, port: first.port });
  await owner.deleteWorld(world.id);
  expect(await owner.listWorlds()).toEqual([]);
});

test('joins through another server work after open connections fall silent, and after a BUSY spell', async () => {
  const redis = await startRedis('--busy-reply-threshold', '10');
  const link = await startLink(redis.port);
  const start = () => serveLedger({ store: `redis://127.0.0.1:${link.port}` });
  const servers = await Promise.all([start(), start()]);
  const { world, session } = await startPlaying(servers[0].url);
  async function joinsThrough({ url }) {
    const friend = await until(async () => (await guest(url)).join(world.id, world.invite));
    await ticksPass(friend);
    await expect.poll(() => session.room.roomId).toBe(friend.room.roomId);
    await friend.leave();
  }
  link.silenceOpenConnections();
  await joinsThrough(servers[1]);

  const spell = ask(redis, 'eval', 'while true do end', 0).catch(() => {});
  await redis.process.printed(/Slow script detected/);
  // Connections that are made meanwhile cannot subscribe.
  link.cut();
  link.restore();
  await expect.poll(() => servers.every(({ stderr }) => stderr.includes('BUSY'))).toBe(true);
  await ask(redis, 'script', 'kill');
  await spell;
  await joinsThrough(servers[1]);
  await servers[0].stop('SIGKILL');
  await ticksPass(await enter(await guest(servers[1].url), world));
});

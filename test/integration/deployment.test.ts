import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { serveLedger } from '../support/ledger.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ADMIN_TOKEN } from '../support/serve.ts';

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const unquoted = (text) => text.replace(/^(['"])(.*)\1$/, '$2');

/** The lines of YAML that are indented under a key. Compose prints one plain style. */
const under = (yaml, key) => new RegExp(`^( *)${key}:\\n((?:\\1[ -].*\\n)*)`, 'm').exec(yaml)?.[2] ?? '';
const listIn = (yaml) => [...yaml.matchAll(/^ *- (.*)$/gm)].map(([, item]) => unquoted(item));
const mapIn = (yaml) =>
  Object.fromEntries([...yaml.matchAll(/^ *(\w+): (.*)$/gm)].map(([, key, value]) => [key, unquoted(value)]));

/** Each service as Compose resolves it, with this in its `.env` file. */
function composeServices(variables = '', file = 'docker-compose.yml') {
  const services = under(composeConfig(variables, file), 'services')
    .split(/^ {2}(?=\S)/m)
    .slice(1);
  return Object.fromEntries(services.map((text) => [text.slice(0, text.indexOf(':')), text]));
}

function composeConfig(variables, file) {
  const envFile = join(scratchFolder(), '.env');
  writeFileSync(envFile, variables);
  const hasPlugin = spawnSync('docker', ['compose', 'version']).status === 0;
  const [command, ...args] = hasPlugin ? ['docker', 'compose'] : ['docker-compose'];
  const files = ['--env-file', envFile, '--file', inRepository(file)];
  const { PATH, HOME } = process.env;
  return execFileSync(command, [...args, ...files, 'config'], {
    env: { PATH, HOME },
    encoding: 'utf8',
  });
}

const environmentOf = (service) => mapIn(under(service, 'environment'));

/** Ports for the proxy, held until it starts so that nothing started before it is given one of them. */
async function reserveSite() {
  const holders = Array.from({ length: 3 }, () => createServer().listen(0, '127.0.0.1').unref());
  await Promise.all(holders.map((holder) => once(holder, 'listening')));
  const [HTTPS_PORT, HTTP_PORT, HEALTH_PORT] = holders.map((holder) => holder.address().port);
  const home = scratchFolder();
  const authority = join(home, 'caddy/pki/authorities/local/root.crt');
  // For this name Caddy is its own authority, and asks nobody.
  const site = `https://localhost:${HTTPS_PORT}`;
  const statusOf = (path, headers = {}) =>
    new Promise((resolve, reject) => {
      const options = { ca: readFileSync(authority), headers, agent: false };
      get(site + path, options, (response) => resolve(response.resume().statusCode)).on('error', reject);
    });
  async function startProxy(service, a, b) {
    await Promise.all(holders.splice(0).map((holder) => once(holder.close(), 'close')));
    const proxy = launch('caddy', ['run', '--config', inRepository('deploy/Caddyfile')], {
      env: {
        ...environmentOf(service),
        ...{ PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home },
        ...{ BIND: '127.0.0.1', HTTPS_PORT, HTTP_PORT, HEALTH_PORT },
        ...{ SERVER_A: `127.0.0.1:${a.port}`, SERVER_B: `127.0.0.1:${b.port}` },
      },
    });
    await expect.poll(() => proxy.stderr).toContain('serving initial configuration');
    await expect.poll(() => statusOf('/readyz')).toBe(200);
    return proxy;
  }
  /** Resolves to a function that gives each player's state. */
  async function startCrowd() {
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: authority };
    const crowd = launch(process.execPath, [inRepository('test/support/site-players.mjs'), site], { env });
    await crowd.printed(/\n/);
    return () => JSON.parse(crowd.stdout.split('\n').at(-2));
  }
  return { site, statusOf, startProxy, startCrowd, HTTP_PORT, HEALTH_PORT };
}

async function allPlayOn(players, server = expect.any(String)) {
  const before = players();
  const expected = before.map(({ character }) => ({
    link: 'connected',
    character,
    server,
    receipts: 2,
    tick: true,
  }));
  const now = () => players().map((player, i) => ({ ...player, tick: player.tick > before[i].tick + 10 }));
  await expect.poll(now).toEqual(expected);
}

/** The compose file's services as local processes. Only addresses and folders differ. */
async function startDeployment() {
  const front = await reserveSite();
  const services = composeServices(`TIDEKEEP_URL=${front.site}\n`);
  const undurable = ['--appendonly', 'no', '--appendfsync', 'no'];
  const redis = await startRedis(...undurable, ...listIn(under(services.redis, 'command')).slice(1));
  const start = (name, port) => serveLedger({ store: redis.url, port, env: environmentOf(services[name]) });
  const [a, b] = [await start('server-a'), await start('server-b')];
  return { ...front, a, b, start, proxy: await front.startProxy(services.proxy, a, b) };
}

test('the compose file needs no variable, has no secret, and publishes only the proxy', () => {
  const services = composeServices();
  const having = (key) => Object.keys(services).filter((name) => under(services[name], key));
  expect(Object.keys(services).sort()).toEqual(['proxy', 'redis', 'server-a', 'server-b']);
  expect(having('ports')).toEqual(['proxy']);
  expect(under(services.redis, 'volumes')).toContain('/data');
  expect(under(services.redis, 'networks').trim()).toBe('store: null');
  expect(under(services.proxy, 'networks').trim()).toBe('front: null');
  expect(under(composeConfig('', 'docker-compose.yml'), 'front')).toContain('enable_ipv6: true');
  expect(environmentOf(services.proxy)).toEqual({
    SITE: 'http://localhost',
    SERVER_A: 'server-a:2567',
    SERVER_B: 'server-b:2567',
  });
  for (const letter of ['a', 'b']) {
    expect(environmentOf(services[`server-${letter}`])).toMatchObject({
      TIDEKEEP_ADMIN_TOKEN: '',
      TIDEKEEP_STORE: 'redis://redis:6379',
      TIDEKEEP_PUBLIC_URL: `http://localhost/${letter}`,
    });
  }
});

test('through the proxy, over wss, players reach both owners and outlive each', async () => {
  const { site, a, b, start, proxy, startCrowd, statusOf, HTTP_PORT, HEALTH_PORT } = await startDeployment();
  expect((await fetch(`http://127.0.0.1:${HEALTH_PORT}`)).status).toBe(200);
  const plain = await fetch(`http://localhost:${HTTP_PORT}/`, { redirect: 'manual' });
  expect(plain.headers.get('Location')).toMatch(/^https:\/\/localhost/);
  const byAddress = await fetch(`http://127.0.0.1:${HTTP_PORT}/play?x=1`, { redirect: 'manual' });
  expect(byAddress.headers.get('Location')).toBe(`${site}/play?x=1`);

  const players = await startCrowd();
  const socketOf = (letter) => `${site.replace('https', 'wss')}/${letter}`;
  expect(new Set(players().map(({ server }) => server))).toEqual(new Set(['a', 'b'].map(socketOf)));

  await a.stop('SIGKILL');
  for (let i = 0; i < 10; i++) expect(await statusOf('/api/server')).toBe(200);
  await allPlayOn(players, socketOf('b'));

  expect(await statusOf('/a/metrics?sessionId=seat', { 'X-Admin-Token': ADMIN_TOKEN })).toBe(502);
  await expect.poll(() => proxy.stderr).toContain('"status":502');
  expect(proxy.stderr).not.toMatch(new RegExp(`${ADMIN_TOKEN}|sessionId`));

  await start('server-a', a.port);
  expect(await b.stop()).toBe(0);
  await allPlayOn(players, socketOf('a'));
});

test('the failover set-up plays on through the loss of each kind of container', async () => {
  const { site, startProxy, startCrowd } = await reserveSite();
  // Each Redis and Sentinel keeps its port, on a loopback address of its own.
  const net = `127.${1 + (process.pid % 250)}.57`;
  const services = composeServices(`TIDEKEEP_URL=${site}\nSTORE_NET=${net}\n`, 'docker-compose.failover.yml');
  const startOnNewVolume = (name) =>
    launch('sh', [inRepository('deploy/redis.sh'), ...listIn(under(services[name], 'command'))], {
      cwd: scratchFolder(),
      env: { PATH: process.env.PATH, ...environmentOf(services[name]) },
    });
  const [redises, sentinels] = ['redis', 'sentinel'].map((kind) =>
    [1, 2, 3].map((n) => startOnNewVolume(`${kind}-${n}`)),
  );
  await Promise.all(sentinels.map((sentinel) => sentinel.printed(/(\+sentinel [\s\S]*){2}/)));
  const [a, b] = await Promise.all(
    ['server-a', 'server-b'].map((name) => {
      const env = environmentOf(services[name]);
      return serveLedger({ store: env.TIDEKEEP_STORE, env });
    }),
  );
  const proxies = [await startProxy(services['proxy-1'], a, b), await startProxy(services['proxy-2'], a, b)];
  const players = await startCrowd();

  // The worst case: the primary comes back at once, with nothing.
  await redises[0].stop('SIGKILL');
  const emptied = startOnNewVolume('redis-1');
  await emptied.printed(/MASTER <-> REPLICA sync: Finished with success/);
  await allPlayOn(players);
  for (const container of [emptied, sentinels[0], proxies[0], a]) {
    await container.stop('SIGKILL');
    await allPlayOn(players);
  }
});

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
function composeServices(variables = '') {
  const envFile = join(scratchFolder(), '.env');
  writeFileSync(envFile, variables);
  const hasPlugin = spawnSync('docker', ['compose', 'version']).status === 0;
  const [command, ...args] = hasPlugin ? ['docker', 'compose'] : ['docker-compose'];
  const files = ['--env-file', envFile, '--file', inRepository('docker-compose.yml')];
  const { PATH, HOME } = process.env;
  const yaml = execFileSync(command, [...args, ...files, 'config'], {
    env: { PATH, HOME },
    encoding: 'utf8',
  });
  const services = under(yaml, 'services')
    .split(/^ {2}(?=\S)/m)
    .slice(1);
  return Object.fromEntries(services.map((text) => [text.slice(0, text.indexOf(':')), text]));
}

const environmentOf = (service) => mapIn(under(service, 'environment'));

/** The compose file's services as local processes. Only addresses and folders differ. */
async function startDeployment() {
  // Held until the proxy starts, so that nothing started before it is given one of them.
  const holders = Array.from({ length: 3 }, () => createServer().listen(0, '127.0.0.1').unref());
  await Promise.all(holders.map((holder) => once(holder, 'listening')));
  const [HTTPS_PORT, HTTP_PORT, HEALTH_PORT] = holders.map((holder) => holder.address().port);
  // For this name Caddy is its own authority, and asks nobody.
  const site = `https://localhost:${HTTPS_PORT}`;
  const services = composeServices(`TIDEKEEP_URL=${site}\n`);
  const undurable = ['--appendonly', 'no', '--appendfsync', 'no'];
  const redis = await startRedis(...undurable, ...listIn(under(services.redis, 'command')).slice(1));
  const start = (name, port) => serveLedger({ store: redis.url, port, env: environmentOf(services[name]) });
  const [a, b] = [await start('server-a'), await start('server-b')];
  const home = scratchFolder();
  await Promise.all(holders.map((holder) => once(holder.close(), 'close')));
  const proxy = launch('caddy', ['run', '--config', inRepository('deploy/Caddyfile')], {
    env: {
      ...environmentOf(services.proxy),
      ...{ PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home },
      ...{ BIND: '127.0.0.1', HTTPS_PORT, HTTP_PORT, HEALTH_PORT },
      ...{ SERVER_A: `127.0.0.1:${a.port}`, SERVER_B: `127.0.0.1:${b.port}` },
    },
  });
  const authority = join(home, 'caddy/pki/authorities/local/root.crt');
  await expect.poll(() => proxy.stderr).toContain('serving initial configuration');
  const statusOf = (path, headers = {}) =>
    new Promise((resolve, reject) => {
      const options = { ca: readFileSync(authority), headers, agent: false };
      get(site + path, options, (response) => resolve(response.resume().statusCode)).on('error', reject);
    });
  await expect.poll(() => statusOf('/readyz')).toBe(200);
  return { site, a, b, start, proxy, authority, statusOf, HTTP_PORT, HEALTH_PORT };
}

test('the compose file needs no variable, has no secret, and publishes only the proxy', () => {
  const services = composeServices();
  const having = (key) => Object.keys(services).filter((name) => under(services[name], key));
  expect(Object.keys(services).sort()).toEqual(['proxy', 'redis', 'server-a', 'server-b']);
  expect(having('ports')).toEqual(['proxy']);
  expect(under(services.redis, 'volumes')).toContain('/data');
  expect(under(services.redis, 'networks').trim()).toBe('store: null');
  expect(under(services.proxy, 'networks').trim()).toBe('front: null');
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
  const { site, a, b, start, proxy, authority, statusOf, HTTP_PORT, HEALTH_PORT } = await startDeployment();
  expect((await fetch(`http://127.0.0.1:${HEALTH_PORT}`)).status).toBe(200);
  const plain = await fetch(`http://localhost:${HTTP_PORT}/`, { redirect: 'manual' });
  expect(plain.headers.get('Location')).toMatch(/^https:\/\/localhost/);

  const env = { ...process.env, NODE_EXTRA_CA_CERTS: authority };
  const crowd = launch(process.execPath, [inRepository('test/support/site-players.mjs'), site], { env });
  const players = () => JSON.parse(crowd.stdout.split('\n').at(-2));
  await crowd.printed(/\n/);
  const socketOf = (letter) => `${site.replace('https', 'wss')}/${letter}`;
  expect(new Set(players().map(({ server }) => server))).toEqual(new Set(['a', 'b'].map(socketOf)));

  async function allPlayOn(letter) {
    const before = players();
    const expected = before.map(({ character }) => ({
      link: 'connected',
      character,
      server: socketOf(letter),
      receipts: 2,
      tick: true,
    }));
    const now = () => players().map((player, i) => ({ ...player, tick: player.tick > before[i].tick + 10 }));
    await expect.poll(now).toEqual(expected);
  }

  await a.stop('SIGKILL');
  for (let i = 0; i < 10; i++) expect(await statusOf('/api/server')).toBe(200);
  await allPlayOn('b');

  expect(await statusOf('/a/metrics?sessionId=seat', { 'X-Admin-Token': ADMIN_TOKEN })).toBe(502);
  await expect.poll(() => proxy.stderr).toContain('"status":502');
  expect(proxy.stderr).not.toMatch(new RegExp(`${ADMIN_TOKEN}|sessionId`));

  await start('server-a', a.port);
  expect(await b.stop()).toBe(0);
  await allPlayOn('a');
});

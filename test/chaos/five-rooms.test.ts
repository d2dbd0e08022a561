import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { random } from '../../shared/math/random.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { newCrowd } from '../support/rooms/crowd.ts';
import { killRooms } from '../support/rooms/kills.ts';
import { emptyStore, STORE_KINDS } from '../support/serve.ts';

const CADDYFILE = fileURLToPath(new URL('../../deploy/Caddyfile', import.meta.url));

test.each(STORE_KINDS)(
  'stock clients of five rooms ride through kills on %s, and lose nothing',
  async (kind) => {
    const { problems, rides } = await killRooms({ store: await emptyStore(kind), kills: 3, seed: 7 });
    expect(problems).toEqual([]);
    expect(rides).toBeGreaterThanOrEqual(20);
  },
);

test('behind the proxy they ride through a kill and a deploy of either of two processes', async () => {
  const { url: STORE } = await startRedis();
  const [site, a, b, health] = [await freePort(), await freePort(), await freePort(), await freePort()];
  const dice = { rng: 3 };
  const crowd = newCrowd(() => random(dice));
  const serve = (PORT, path) => crowd.serve({ PORT, STORE, PUBLIC_ADDRESS: `127.0.0.1:${site}/${path}` });
  const servers = await Promise.all([serve(a, 'a'), serve(b, 'b')]);
  const home = scratchFolder();
  const url = `http://127.0.0.1:${site}`;
  const proxy = launch('caddy', ['run', '--config', CADDYFILE], {
    env: {
      ...{ PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home },
      ...{ SITE: url, BIND: '127.0.0.1', HEALTH_PORT: health },
      ...{ SERVER_A: `127.0.0.1:${a}`, SERVER_B: `127.0.0.1:${b}` },
    },
  });
  await expect.poll(() => proxy.stderr).toContain('serving initial configuration');
  await crowd.join(url);

  // Until its next health check, this Caddy sends a POST to a dead server, and cannot send its body again.
  const newcomerGetsIn = () => expect.poll(() => crowd.visit(url)).toBeUndefined();
  await servers[0].stop('SIGKILL');
  await crowd.allPlay();
  await newcomerGetsIn();
  servers[0] = await serve(a, 'a');
  expect(await servers[1].stop('SIGTERM')).toBe(0);
  await crowd.allPlay();
  await newcomerGetsIn();
  servers[1] = await serve(b, 'b');
  await servers[0].stop('SIGKILL');
  await crowd.allPlay();
  await newcomerGetsIn();

  expect(crowd.allProblems()).toEqual([]);
  expect(Math.min(...crowd.players.map(({ rides }) => rides))).toBeGreaterThanOrEqual(2);
  expect(crowd.visitors.map(({ hasLeft }) => hasLeft)).toEqual([true, true, true]);
});

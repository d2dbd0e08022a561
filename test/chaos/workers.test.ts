import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@colyseus/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '../../shared/protocol/limits.ts';
import { enter, LEDGER, lookInto, serveLedger } from '../support/ledger.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, emptyStore, guest, tidekeep } from '../support/serve.ts';
import {
  expectNothingLost,
  isRunning,
  ownersOf,
  playWorlds,
  sharesOf,
  workersIn,
} from '../support/workers.ts';

const PROGRAM = fileURLToPath(new URL('../support/workers-server.mjs', import.meta.url));
const PATIENTLY = { timeout: 40_000 };

const pidsIn = async (store) => (await workersIn(store)).map(({ pid }) => pid).sort();

async function startProgram() {
  const env = { ...process.env, STORE: scratchFolder(), BROKEN: join(scratchFolder(), 'broken') };
  const server = launch(process.execPath, [PROGRAM], { env });
  const [, port] = await server.printed(/first at (\d+)/);
  return { server, env, url: `http://127.0.0.1:${port}`, store: await lookInto(env.STORE) };
}

test.each(['lmdb', 'redis', 'postgres'])(
  'on %s, workers share the worlds, and one that is killed or frozen is replaced with nothing lost',
  { timeout: 120_000 },
  async (kind) => {
    const server = await serveLedger({ store: await emptyStore(kind), args: ['--processes', '2'] });
    const store = await lookInto(server.store);
    const players = await playWorlds(server.url, 6);
    await expect.poll(() => sharesOf(store, players), PATIENTLY).toEqual([3, 3]);
    for (const signal of ['SIGKILL', 'SIGSTOP']) {
      await expectNothingLost(players);
      const [owner] = await ownersOf(store, players);
      const { pid } = (await workersIn(store)).find(({ id }) => id === owner);
      process.kill(pid, signal);
      onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGKILL')));
      await expect.poll(() => isRunning(pid), PATIENTLY).toBe(false);
      await expect.poll(() => ownersOf(store, players)).not.toContain(owner);
      await expect.poll(() => sharesOf(store, players), PATIENTLY).toEqual([3, 3]);
    }
    await expectNothingLost(players);
    expect(server.stderr).toMatch(/ended with SIGKILL.*did not answer for 7 s/s);
    expect(server.stdout.match(/Tidekeep is running/g)).toHaveLength(1);
    expect(await server.stop()).toBe(0);
    for (const { world } of players) {
      const { head, position, owner } = await store.getWorld(world.id);
      expect([head.position, owner]).toEqual([position, undefined]);
    }
  },
);

test('workers are one server to sockets, quotas and `worlds`, and end with their parent', async () => {
  const { server, env, url, store } = await startProgram();
  const pids = await pidsIn(store);
  const players = await playWorlds(url, 2);
  await expect.poll(() => sharesOf(store, players), PATIENTLY).toEqual([1, 1]);

  /** A request on an agent's one connection. It resolves to the body, or to the status of an upgrade. */
  const ask = async (agent, path, headers) => {
    const sent = request(url + path, { agent, headers }).end();
    const [response, socket] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
    socket?.destroy();
    return socket || headers ? response.statusCode : JSON.parse(Buffer.concat(await response.toArray()));
  };
  const connectionTo = async (pid) => {
    for (;;) {
      const agent = new Agent({ keepAlive: true, maxSockets: 1 });
      onTestFinished(() => agent.destroy());
      if ((await ask(agent, '/pid')) === pid) return agent;
    }
  };
  const upgrade = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': 'dGhlIHNhbXBsZSBub25jZQ==',
  };
  const friend = await guest(url);
  for (const { world } of players) {
    for (const pid of pids) {
      // As a proxy does, it asks for the socket on a connection that has carried another request.
      const agent = await connectionTo(pid);
      expect((await ask(agent, `/read/${world.id}`)).members[0].name).toBe('Owner');
      const { processId, roomId, sessionId, publicAddress } = await friend.reserveSeat(
        world.id,
        world.invite,
      );
      expect(publicAddress).toBeUndefined();
      expect(await ask(agent, `/a/${processId}/${roomId}?sessionId=${sessionId}`, upgrade)).toBe(101);
    }
    const room = await new Client(url).consumeSeatReservation(await friend.reserveSeat(world.id));
    room.onMessage('*', () => {});
    // Patches and answers need nothing of the parent.
    server.signal('SIGSTOP');
    expect(await room.request('buy', 'stock')).toHaveProperty('tick');
    server.signal('SIGCONT');
    await room.leave();
  }
  expect(await ask(await connectionTo(pids[0]), '/nobody/room?sessionId=none', upgrade)).toBe(404);

  const watchers = [];
  onTestFinished(() => Promise.all(watchers.map((session) => session.leave())));
  const crowd = await Promise.all([0, 1, 2, 3, 4, 5].map(() => guest(url)));
  const outcomes = [];
  for (let count = 0; count <= limits.socketsPerAddress; count++) {
    const member = crowd[count % crowd.length];
    const joining = member.createWorld({ game: 'ledger' }).then((world) => enter(member, world));
    outcomes.push(
      await joining.then(
        (session) => watchers.push(session) && 'seated',
        ({ code }) => code,
      ),
    );
  }
  expect(outcomes).toEqual([...Array(limits.socketsPerAddress).fill('seated'), 'quota']);
  for (const session of watchers) session.leave();

  const newPlayer = () =>
    fetch(`${url}/api/players`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: '{"name":"Ann"}',
    }).then(async (response) => (await response.text()) && response.ok);
  const allowed = await Promise.all(Array.from({ length: limits.newPlayersPerAddressPerHour }, newPlayer));
  expect(allowed.filter(Boolean)).toHaveLength(limits.newPlayersPerAddressPerHour - crowd.length - 1);

  const second = await tidekeep('serve', '--store', env.STORE, '--port', '0', '--processes', '2');
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('Another server is running') });
  // Even a worker whose main thread is stuck must end.
  await fetch(`${url}/hang`);
  await server.stop('SIGKILL');
  await expect.poll(() => pids.some(isRunning)).toBe(false);
  expect(await store.listProcesses()).toEqual([]);
});

test('workers pool quick play and metrics, and park a world that hangs but not its neighbours', async () => {
  const server = await serveLedger({ args: ['--processes', '2'] });
  const store = await lookInto(server.store);
  const strangers = await Promise.all(['A', 'B', 'C'].map((name) => guest(server.url, name)));
  const seats = await Promise.all(strangers.map((each) => each.reserveQuickSeat({ game: 'island' })));
  expect(new Set(seats.map(({ worldId, roomId }) => `${worldId} ${roomId}`)).size).toBe(1);
  const [cursed, ...calm] = await playWorlds(server.url, 4);
  const metrics = await fetch(`${server.url}/metrics`, { headers: { 'X-Admin-Token': ADMIN_TOKEN } });
  const players = [...(await metrics.text()).matchAll(/^tidekeep_players\{worker="\d"\} (\d+)/gm)];
  expect([players.length, Number(players[0][1]) + Number(players[1][1])]).toEqual([2, 4]);

  cursed.session.send('curse', 'hang');
  await expect.poll(() => cursed.session.closedBy?.code, PATIENTLY).toBe('parked');
  await expectNothingLost(calm);
  expect(server.stdout.match(/hanging/g)).toHaveLength(1);
  expect(server.stderr).toContain(cursed.world.id);
  for (const { world } of calm) expect((await store.getWorld(world.id)).record.parked).toBeUndefined();
});

test('SIGUSR2 replaces every worker and fails no request, but keeps them if new code cannot start', async () => {
  const { server, env, url, store } = await startProgram();
  const before = await pidsIn(store);
  const players = await playWorlds(url, 4);
  writeFileSync(env.BROKEN, '');
  server.signal('SIGUSR2');
  await expect.poll(() => server.stderr, PATIENTLY).toMatch(/release is broken.*the rest are kept/s);
  await expect.poll(() => pidsIn(store)).toEqual(before);
  rmSync(env.BROKEN);

  const answers = new Set();
  let isAsking = true;
  const asking = (async () => {
    for (; isAsking; await sleep(20))
      answers.add(await fetch(`${url}/readyz`).then(async (response) => response.text(), String));
  })();
  server.signal('SIGUSR2');
  await expect.poll(() => server.stderr, PATIENTLY).toContain('the workers are replaced');
  isAsking = false;
  await asking;
  expect([...answers]).toEqual(['{"ok":true}']);
  expect(before.some(isRunning)).toBe(false);
  expect(await pidsIn(store)).toHaveLength(2);
  await expectNothingLost(players);

  await fetch(`${url}/stop`, { method: 'POST' });
  expect([await server.exited, server.stdout], server.stderr).toEqual([
    0,
    expect.stringMatching(/^first at \d+\nstopped\n$/),
  ]);
}, 120_000);

test('a worker that cannot start is a clear error, at the start and later', {
  timeout: 120_000,
}, async () => {
  // While the file exists, the games load in the parent but not in a worker.
  const [games, broken] = [join(scratchFolder(), 'games.mjs'), join(scratchFolder(), 'broken')];
  writeFileSync(
    games,
    `import cluster from 'node:cluster';
     import { existsSync } from 'node:fs';
     if (cluster.isWorker && existsSync(${JSON.stringify(broken)})) process.exit(3);
     export const { ledger } = await import(${JSON.stringify(LEDGER)});`,
  );
  const settings = { args: ['--processes', '1'], env: { TIDEKEEP_GAMES: games } };
  const server = await serveLedger(settings);
  writeFileSync(broken, '');
  process.kill((await pidsIn(await lookInto(server.store)))[0], 'SIGKILL');
  expect(await server.exited).toBe(1);
  expect(server.stderr.match(/a worker could not start/g)).toHaveLength(5);
  await expect(serveLedger(settings)).rejects.toThrow('tidekeep: Worker 1 could not start: It ended with 3');
});

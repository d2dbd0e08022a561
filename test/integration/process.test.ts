import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { enter, lookInto, serveLedger, startPlaying, ticksPass, unloaded } from '../support/ledger.ts';
import { launch, scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { CLI, guest, serve } from '../support/serve.ts';

const LIBRARY_SERVER = fileURLToPath(new URL('../support/ledger-server.mjs', import.meta.url));

async function pendingFrames(server, world) {
  const { head, position } = await (await lookInto(server.store)).getWorld(world.id);
  return position - head.position;
}

describe('stopping', () => {
  async function withFailingSaves() {
    const flag = join(scratchFolder(), 'failing');
    const server = await serve({ cli: LIBRARY_SERVER, env: { FAILING_SAVES: flag } });
    const { world } = await startPlaying(server.url);
    writeFileSync(flag, '');
    return { server, world, mend: () => rmSync(flag) };
  }

  test('SIGHUP saves every world', async () => {
    const server = await serveLedger();
    const { world } = await startPlaying(server.url);
    expect(await server.stop('SIGHUP')).toBe(0);
    expect(await pendingFrames(server, world)).toBe(0);
  });

  test('a last save that fails is tried again', async () => {
    const { server, world, mend } = await withFailingSaves();
    server.signal('SIGTERM');
    await server.printed(/a save failed\na save failed/);
    mend();
    expect(await server.exited).toBe(0);
    expect(await pendingFrames(server, world)).toBe(0);
  });

  test('a last save that never lands is a failure, and is logged', async () => {
    const { server, world } = await withFailingSaves();
    expect(await server.stop()).toBe(1);
    expect(server.stderr).toContain('stopped without saving');
    expect(await pendingFrames(server, world)).toBeGreaterThan(0);
  });
});

test("createServer handles no rejection of the process's, and leaves none when Redis refuses its calls", async () => {
  const redis = await startRedis();
  const [server, other] = await Promise.all(
    [0, 1].map(() => serve({ cli: LIBRARY_SERVER, store: redis.url })),
  );
  expect(server.stdout).toMatch(/^0 listeners/m);
  const { owner, world, session } = await startPlaying(server.url);
  const friend = await guest(other.url);
  const leaver = await enter(friend, world);
  const admin = new Redis(redis.url);
  onTestFinished(() => admin.disconnect());
  await admin.acl('SETUSER', 'default', '-publish', '-subscribe', '-unsubscribe', '-quit');
  await expect(friend.reserveSeat(world.id)).rejects.toThrow();
  leaver.leave();
  await expect.poll(() => session.status.characters.filter(({ present }) => present)).toHaveLength(1);
  await admin.acl('SETUSER', 'default', '+@all', '-quit');
  await ticksPass(session);
  await ticksPass(await enter(owner, world));
  expect(await Promise.all([server.stop(), other.stop()])).toEqual([0, 0]);
});

test.each([
  ['serve', CLI],
  ['createServer', LIBRARY_SERVER],
])(
  'under %s, a log on a disk that takes no more stops nothing, and loses no line',
  async (_name, program) => {
    const [store, log] = [scratchFolder(), join(scratchFolder(), 'log')];
    const command = [process.execPath, program, 'serve', '--store', store, '--port', '0'];
    const server = launch('sh', ['-c', 'exec "$@" 2>> "$0"', log, ...command], {
      env: { ...process.env, TIDEKEEP_GAMES: join(LIBRARY_SERVER, '../ledger-game.mjs') },
    });
    const [, port] = await server.printed(/localhost:(\d+)/);
    const url = `http://127.0.0.1:${port}`;
    const { world, session } = await startPlaying(url);
    const limitFileSize = (bytes) => execFileSync('prlimit', [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
    limitFileSize(0);
    await expect.poll(() => session.status.waitingForStore).toBe(true);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    limitFileSize('unlimited');
    await ticksPass(session);
    await expect.poll(() => readFileSync(log, 'utf8')).toMatch(/play is paused.*the store is back/s);
    session.leave();
    await unloaded(await lookInto(store), world);
    expect(await server.stop()).toBe(0);
  },
);

test('a log that nobody reads holds up neither the process nor its exit', async () => {
  const module = new URL('../../dist/server/ops/log.js', import.meta.url).href;
  const script = `
    const log = (await import(${JSON.stringify(module)})).createLog();
    for (let count = 0; count < 300; count++) {
      log.info('x'.repeat(10_000));
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
    console.log('done');
    process.exit(0);`;
  const pipe = join(scratchFolder(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const program = launch('sh', [
    '-c',
    'exec "$@" 2<> "$0"',
    pipe,
    process.execPath,
    '--input-type=module',
    '-e',
    script,
  ]);
  expect([await program.exited, program.stdout]).toEqual([0, 'done\n']);
});

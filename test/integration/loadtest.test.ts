import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withStore } from '../../server/cli/options.ts';
import { serveLedger } from '../support/ledger.ts';
import { against, botFile, loadtest, servePlain } from '../support/loadtest.ts';
import { metricsOf } from '../support/metrics.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { CLI, guest, serve, tidekeep } from '../support/serve.ts';

const worldIds = ({ store }) => withStore(store, (open) => open.listWorldIds());

describe('a game', () => {
  test("a siege is played and measured, and only the test's own worlds are removed", async () => {
    const server = await serve();
    const mine = await (await guest(server.url)).createWorld({ game: 'island', name: 'Load test' });
    const html = join(scratchFolder(), 'report.html');
    const args = ['--scenario', 'siege', '--seconds', '4', '--workers', '2', '--html', html];
    const { status, report, stderr } = await loadtest(server, ...args);
    expect(report).toMatchObject({
      ok: true,
      subject: 'island, siege',
      rooms: 2,
      errors: [],
      entities: { enemies: { fewest: 200 }, players: { fewest: 2 } },
      timingsMs: { load: { count: 2 }, join: { count: 2 }, save: { count: 2 } },
    });
    const { ticksPerSecond, bytesPerClientPerSecond: bytes, timingsMs, server: seen } = report;
    const positive = [
      ticksPerSecond.slowest,
      bytes.received,
      bytes.sent,
      timingsMs.command.median,
      seen.memoryBytes,
    ];
    expect(Math.min(...positive)).toBeGreaterThan(0);
    expect(status).toBe(0);
    expect(stderr).toContain('measuring');
    expect(await worldIds(server)).toEqual([mine.id]);
    const page = readFileSync(html, 'utf8');
    expect(page).toContain('<svg');
    expect(page).toContain(report.startedAt.slice(0, 10));
    expect(page).toContain('at most 60,000 ms at p99');
    expect(page).not.toMatch(/<script|src=|href=|NaN|undefined|admin-token-for-tests/);
  });

  test('arcade bots save, leave and resume until Ctrl-C, which leaves no world behind', async () => {
    const server = await serve();
    const args = [...against(server), '--game', 'arcade', '--cycle', '1', '--seconds', '600', '--json'];
    const run = launch(process.execPath, [CLI, ...args]);
    const loads = async () => (await metricsOf(server)).tidekeep_world_load_seconds_count;
    await expect.poll(loads, { interval: 250, timeout: 90_000 }).toBeGreaterThan(4);
    expect(await run.stop('SIGINT')).toBe(130);
    const report = JSON.parse(run.stdout);
    expect(report).toMatchObject({ ok: false, interrupted: true, errors: [] });
    expect(report.seconds).toBeLessThan(600);
    expect(report.timingsMs.load.count).toBeGreaterThan(2);
    expect(report.timingsMs.save.count).toBeGreaterThan(0);
    expect(await worldIds(server)).toEqual([]);
  });

  test('even a test that is killed leaves no world behind', async () => {
    const server = await serve();
    const run = launch(process.execPath, [CLI, ...against(server), '--game', 'arcade', '--seconds', '600']);
    await expect.poll(() => run.stderr).toContain('measuring');
    expect(await worldIds(server)).toHaveLength(2);
    // Its output stays open until its workers have ended too.
    await run.stop('SIGKILL');
    expect(await worldIds(server)).toEqual([]);
  });

  test('a ramp ends where the server is full, which fails a test of one size', async () => {
    const server = await serve({ args: ['--max-rooms', '3'] });
    const ramp = await loadtest(server, '--game', 'arcade', '--cycle', '0', '--seconds', '1', '--ramp', '50');
    expect(ramp).toMatchObject({ status: 0, report: { mostRooms: 3, limit: 'server_full' } });
    await expect.poll(async () => (await metricsOf(server)).tidekeep_rooms).toBe(0);
    const fixed = await loadtest(
      server,
      '--game',
      'arcade',
      '--cycle',
      '0',
      '--seconds',
      '1',
      '--rooms',
      '4',
    );
    expect(fixed).toMatchObject({ status: 1, report: { ok: false, rooms: 3 } });
    expect(fixed.stderr).toContain('The server is full');
    expect(await worldIds(server)).toEqual([]);
  });

  test('a server that dies fails the test, which says what it could not remove', async () => {
    const server = await serve();
    const args = ['--scenario', 'siege', '--seconds', '5', '--json'];
    const run = launch(process.execPath, [CLI, ...against(server), ...args]);
    await expect.poll(() => run.stderr).toContain('measuring');
    await server.stop('SIGKILL');
    expect(await run.exited).toBe(1);
    const { errors, timeline } = JSON.parse(run.stdout);
    expect(errors.at(-1).message).toContain('Worlds named "Load test" may be left on the server');
    const measured = timeline.filter(({ phase }) => phase === 'measuring');
    expect(measured[0]).toMatchObject({ rooms: 2, playingRooms: 2 });
    expect(measured.at(-1)).toMatchObject({ rooms: 2, playingRooms: 0 });
  });

  test('a game is played at its own tick rate, and one that does not tick is refused', async () => {
    const url = (path) => JSON.stringify(new URL(path, import.meta.url));
    const games = botFile(`
      import { plain } from ${url('../bench/stock/plain-game.mjs')};
      export const games = [{ ...plain, id: 'slow', tickRate: 5 }, { ...plain, id: 'still', tickRate: 0 }];`);
    const server = await serve({ args: ['--games', games] });
    const run = (game) =>
      loadtest(server, '--games', games, '--game', game, '--rooms', '1', '--cycle', '0', '--min-ticks', '8');
    expect((await run('slow')).report.misses).toEqual([expect.stringContaining('under 8')]);
    expect((await run('still')).stderr).toContain('tickRate of 0');
  });

  test('what cannot be run is refused with its cause', async () => {
    const server = await serveLedger();
    const refusals = [
      [['--admin-token', 'wrong'], 'needs the admin token'],
      [['--url', `http://127.0.0.1:${await freePort()}`], 'does not answer'],
      [['--game', 'chess'], 'no game "chess"'],
      [['--game', 'ledger'], 'with --games'],
      [['--scenario', 'picnic'], 'no scenario "picnic". It has: quiet, siege, horde, calm'],
      [['--game', 'island', '--players', '9'], 'at most 8'],
      [['--room', 'table'], '--room and --bot go together'],
      [['--html', join(scratchFolder(), 'missing', 'report.html')], 'missing'],
      [['--html', scratchFolder()], 'not a folder'],
    ];
    for (const [args, cause] of refusals) {
      expect(await loadtest(server, ...args)).toEqual({
        status: 1,
        report: '',
        stderr: expect.stringContaining(cause),
      });
    }
    expect(await worldIds(server)).toEqual([]);
  });
});

describe('any Colyseus room', () => {
  const TAPPER = `
    export default function play(room, bot) {
      console.log('playing');
      let score = room.state.scores.get(room.sessionId);
      bot.every(200, () => {
        const sent = ++score;
        room.send('tap', sent);
        bot.untilShown((state) => state.scores.get(room.sessionId) >= sent);
      });
    }`;

  test("a ramp plays it with the user's script, and a missed threshold fails", async () => {
    const server = await servePlain();
    const args = ['--room', 'tapping', '--bot', botFile(TAPPER), '--server-pid', String(server.pid)];
    const { status, report } = await loadtest(server, ...args, '--ramp', '3');
    expect(report).toMatchObject({
      mostRooms: 3,
      limit: 'ceiling',
      entities: { scores: { fewest: 2 } },
      errors: [],
    });
    expect(report.steps.map(({ rooms }) => rooms)).toEqual([2, 3]);
    const { ticksPerSecond, timingsMs, server: seen } = report;
    expect(
      Math.min(ticksPerSecond.mean, timingsMs.command.count, timingsMs.ping.count, seen.memoryBytes),
    ).toBeGreaterThan(0);
    expect(status).toBe(0);

    const missed = await tidekeep(...against(server), ...args, '--min-ticks', '500');
    expect(missed.status).toBe(1);
    expect(missed.stdout).toMatch(/Ticks a second .*Failed.*ticks a second, under 500/s);
  });

  test('bots that cannot keep up are blamed, and not the server', async () => {
    const glutton = botFile(`
      export default (room, bot) => bot.every(1, () => {
        for (const until = performance.now() + 30; performance.now() < until; );
      });`);
    const args = [
      '--room',
      'tapping',
      '--bot',
      glutton,
      '--rooms',
      '1',
      '--players',
      '1',
      '--min-ticks',
      '500',
    ];
    const { status, report } = await loadtest(await servePlain(), ...args, '--seconds', '3');
    expect({ status, limit: report.limit }).toEqual({ status: 1, limit: 'bots' });
  });

  test('what a script throws, and a room that it loses, are errors', async () => {
    const server = await servePlain();
    const clumsy = botFile(`
      export default async function (room, { player }) {
        if (player === 0) throw new Error('butterfingers');
        room.send('quit');
      }`);
    const { status, report } = await loadtest(server, '--room', 'stateless', '--bot', clumsy);
    expect(status).toBe(1);
    expect(report.errors).toEqual([
      { message: 'A bot threw: butterfingers', count: 2 },
      { message: 'A bot lost its room, with the code 4321', count: 2 },
    ]);
    const stderrOf = async (room, code) =>
      (await loadtest(server, '--room', room, '--bot', botFile(code))).stderr;
    expect(await stderrOf('tapping', 'export const play = () => {}')).toContain('must have a default export');
    expect(await stderrOf('nowhere', TAPPER)).toMatch(/No room could be opened: .*nowhere/);
  });
});

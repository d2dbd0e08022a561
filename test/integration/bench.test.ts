// The benchmarks reach into the server, so this keeps them running. At these sizes their figures mean nothing.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { launch } from '../support/processes.ts';

const MAIN = fileURLToPath(new URL('../bench/main.ts', import.meta.url));
const TINY = '--rooms 1 --seconds 2 --warmup 0'.split(' ');

async function bench(...args) {
  const run = launch(process.execPath, ['--import', 'tsx', MAIN, ...args, '--repeats', '1', '--json']);
  await run.exited;
  expect(run.stdout, run.stderr).not.toBe('');
  return JSON.parse(run.stdout);
}

test("the stock room, its rules as a game, and the same room as a SavedRoom all hold a siege's entities", async () => {
  const { runs } = await bench('--sides', 'stock,plain-lmdb,saved-redis', ...TINY);
  const figures = {
    enemies: 200,
    standing: 500,
    cpuMs: expect.any(Number),
    bytesReceived: expect.any(Number),
  };
  expect(runs).toMatchObject([
    { side: 'stock', figures },
    { side: 'plain-lmdb', figures },
    { side: 'saved-redis', figures },
  ]);
  expect(runs[2].figures.storedBytes).toBeGreaterThan(0);
});

test('the players of a killed process are timed until they play again', async () => {
  const { SIGKILL } = await bench('failover', '--signals', 'SIGKILL', '--rooms', '1', '--warmup', '0');
  expect(SIGKILL.median).toBeGreaterThan(0);
});

test('worlds that are stored with a full journal load to its end', async () => {
  const { sides, faults } = await bench('loading', '--sides', 'redis', '--worlds', '1', ...TINY);
  expect(faults).toEqual([]);
  expect(sides.redis.medianMs).toBeGreaterThan(0);
});

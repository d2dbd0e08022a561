import { expect, test } from 'vitest';
import { runBriscolaKills } from '../support/briscola-kills.ts';

test('through kills, Briscola loses no move, sends no hidden card and rates each game once', async () => {
  const { faults, games, moves } = await runBriscolaKills({ kind: 'lmdb', kills: 3, seed: 1, tables: 2 });
  expect(faults).toEqual([]);
  expect(games).toBeGreaterThanOrEqual(2);
  expect(moves).toBe(40 * games);
});

import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { games } from '../../server/games/index.ts';
import { checkOldSaves, checkSchema } from '../../server/testing/index.ts';

describe.each(games)('$id (recordSaves is `npm run saves:record`)', (game) => {
  const folder = fileURLToPath(new URL(`../fixtures/saves/${game.id}`, import.meta.url));

  it('has a migration or a default for every change to its world', () => {
    expect(() => checkSchema(game, folder)).not.toThrow();
  });

  it('opens every recorded save, plays on and saves again', async () => {
    expect((await checkOldSaves(game, folder)).length).toBeGreaterThan(1);
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enter } from '../support/ledger.ts';
import { scratchFolder } from '../support/processes.ts';
import { guest, serve } from '../support/serve.ts';

const resolved = (path) => new URL(path, import.meta.url);

test('serve runs the effects that the module of its games exports', async () => {
  const module = join(scratchFolder(), 'game.mjs');
  writeFileSync(
    module,
    `import { z } from '${resolved('../../node_modules/zod/index.js')}';
    import { defineGame, mirror } from '${resolved('../../dist/server/index.js')}';
    const World = z.object({ tick: z.int() });
    export const game = defineGame({
      id: 'greeter', world: World, ...mirror(World), create: () => ({ tick: 0 }),
      join: (_world, { name }, { effect }) => effect('greet', name),
    });
    export const effects = { greet: (name) => console.log('Hello, ' + name) };`,
  );
  const server = await serve({ env: { TIDEKEEP_GAMES: module } });
  const player = await guest(server.url, 'Ann');
  await enter(player, await player.createWorld({ game: 'greeter' }));
  await expect.poll(() => server.stdout).toContain('Hello, Ann');
});

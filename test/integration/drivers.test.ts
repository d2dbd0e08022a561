// The built package among the packages of a user who has not installed the database clients.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { drivers } from '../../server/storage/stores/drivers.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { serve } from '../support/serve.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const own = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

test('npm installs no database client for a user, and the tests run the oldest that is accepted', () => {
  for (const [name, oldest] of Object.entries(drivers)) {
    expect([own.dependencies[name], own.peerDependenciesMeta[name]]).toEqual([undefined, { optional: true }]);
    expect(own.devDependencies[name]).toBe(`^${oldest}`);
  }
});

test('a folder is served without them, and a URL says which to install', async () => {
  const project = scratchFolder();
  for (const path of ['package.json', 'dist'])
    cpSync(join(ROOT, path), join(project, path), { recursive: true });
  mkdirSync(join(project, 'node_modules/ioredis'), { recursive: true });
  writeFileSync(join(project, 'node_modules/ioredis/package.json'), '{ "version": "5.11.1" }');
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((each) => !(each in drivers)))
    symlinkSync(join(ROOT, 'node_modules', name), join(project, 'node_modules', name));
  const cli = join(project, 'dist/server/cli/main.js');
  const server = await serve({ cli });
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);

  for (const [scheme, advice] of [
    ['postgres', 'needs pg, which is not installed. Run: npm install pg@^8.23.1'],
    ['redis', 'but 5.11.1 is installed. Run: npm install ioredis@^6.2.0'],
  ]) {
    const tool = launch(process.execPath, [
      cli,
      'verify',
      '--store',
      `${scheme}://127.0.0.1:${await freePort()}`,
    ]);
    expect([await tool.exited, tool.stderr]).toEqual([1, expect.stringContaining(advice)]);
  }
});

// Imported first by each entry point. An install that was forced past npm's own check fails here, by name.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The oldest that work, as in package.json. Tidekeep looks inside each, so a new series needs a new release. */
export const peers = { '@colyseus/core': '0.18.17', '@colyseus/schema': '5.0.34', zod: '4.6.7' };

const seriesOf = (version: string) => /^(0\.)?\d+/.exec(version)?.[0];

/** Says what to do if the installed version of a package will not work. */
export function peerProblem(name: string, oldest: string): string | undefined {
  // Not every package exports its package.json. And a bundled server has none, so nothing to check.
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const path = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
  if (!path) return undefined;
  const { version } = JSON.parse(readFileSync(path, 'utf8'));
  if (seriesOf(version) === seriesOf(oldest) && version.localeCompare(oldest, 'en', { numeric: true }) >= 0)
    return undefined;
  return (
    `Tidekeep needs ${name} ${oldest} or a later ${seriesOf(oldest)}.x, but ${version} is installed. ` +
    `Run: npm install ${name}@^${oldest}`
  );
}

for (const [name, oldest] of Object.entries(peers)) {
  const problem = peerProblem(name, oldest);
  if (problem) throw new Error(problem);
}

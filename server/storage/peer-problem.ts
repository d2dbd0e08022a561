import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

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

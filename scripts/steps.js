// Plain JavaScript with no imports from packages, because it runs before any is installed.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Runs npm, and ends this process if it fails. */
export function npm(...args) {
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function installIfNeeded() {
  // `npm ci` empties node_modules first, and one that is a link belongs to some other checkout.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const isComplete = changedAt('node_modules/vite') > 0;
  if (isComplete && changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  console.log('Installing packages...');
  npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error');
}

export function buildIfNeeded() {
  const sources = ['server', 'shared', 'client'].flatMap((folder) => [
    folder,
    ...readdirSync(folder, { recursive: true }).map((path) => join(folder, path)),
  ]);
  const settings = readdirSync('.').filter((name) => /^(package|tsconfig|vite\.config)/.test(name));
  const builtAt = Math.min(
    changedAt('dist/server/cli/main.js'),
    changedAt('dist/web/index.html'),
    changedAt('dist/console/index.html'),
  );
  if ([...sources, ...settings].every((path) => changedAt(path) < builtAt)) return;
  console.log('Building...');
  npm('run', '--silent', 'build');
}

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const TOOLS = resolve('.tools');

/** What the tests run, by the name of its package in Debian and, unless `debianOnly`, in conda-forge. */
const PROGRAMS = [
  { name: 'redis-server', checks: ['redis-server --version'] },
  { name: 'chromium-headless-shell', checks: ['chromium-headless-shell --version'], debianOnly: true },
  { name: 'firefox-esr', checks: ['firefox-esr --version'], debianOnly: true },
  { name: 'iproute2', checks: ['ip -Version'], debianOnly: true },
  { name: 'postgresql', checks: ['postgres --version'] },
  { name: 'caddy', checks: ['caddy version'] },
  { name: 'openssl', checks: ['openssl version'] },
  { name: 'docker-compose', checks: ['docker compose version', 'docker-compose version'] },
];

/** The folders of Debian's Postgres programs, which are on no PATH. The newest version comes first. */
export function debianPostgres() {
  const root = '/usr/lib/postgresql';
  const versions = existsSync(root) ? readdirSync(root) : [];
  return versions.sort((a, b) => b - a).map((version) => resolve(root, version, 'bin'));
}

function works(command) {
  const env = { ...process.env, PATH: [process.env.PATH, ...debianPostgres()].join(delimiter) };
  return spawnSync(command, { shell: true, stdio: 'ignore', env }).status === 0;
}

const missingPrograms = () => PROGRAMS.filter(({ checks }) => !checks.some(works));
const run = (command, ...args) =>
  spawnSync(command, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });

/** Only as root: nobody expects `npm test` to use sudo. */
function installWithApt(programs) {
  if (process.getuid?.() !== 0 || !works('apt-get --version')) return;
  run('apt-get', 'update', '-qq');
  for (const { name } of programs) run('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', name);
}

function installWithMicromamba(programs) {
  if (!works('micromamba --version')) return;
  for (const { name } of programs.filter(({ debianOnly }) => !debianOnly)) {
    const verb = existsSync(resolve(TOOLS, 'conda-meta')) ? 'install' : 'create';
    run(
      'micromamba',
      verb,
      '--yes',
      '--quiet',
      '--prefix',
      TOOLS,
      '--override-channels',
      '-c',
      'conda-forge',
      name,
    );
  }
}

/** Puts every program on this process's PATH, or ends it with a line that says what to install. */
export function provideTestPrograms() {
  process.env.PATH += `${delimiter}${resolve(TOOLS, 'bin')}`;
  let missing = missingPrograms();
  for (const install of [installWithApt, installWithMicromamba]) {
    if (missing.length === 0) return;
    install(missing);
    missing = missingPrograms();
  }
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(' ');
  console.error(`The tests need more programs on PATH. On Debian: sudo apt-get install ${names}`);
  process.exit(1);
}

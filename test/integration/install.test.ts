// The package as a user gets it: packed from a copy of the checkout, and installed in a folder outside it.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { peers } from '../../server/require-peers.ts';
import { freePort, launch, scratchFolder } from '../support/processes.ts';
import { guest } from '../support/serve.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TIMEOUT_MS = 900_000;
const own = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

// What `npm test` sets would point the inner npm back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_config_(local_)?prefix|npm_package_|NODE_ENV|INIT_CWD)/.test(name),
);
const quiet = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
const env = { ...Object.fromEntries(inherited), ...quiet };

async function run(cwd, command, args, settings = {}) {
  const program = launch(command, args, { cwd, env: { ...env, ...settings } });
  const status = await program.exited;
  expect(status, `${command} ${args.join(' ')}\n${program.stdout}${program.stderr}`).toBe(0);
  return program;
}

/** The files that git would give a clone, as they are now. */
async function copyOfCheckout() {
  const copy = scratchFolder();
  const { stdout } = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of stdout.split('\0')) {
    if (path && !path.startsWith('test/') && existsSync(join(ROOT, path)))
      cpSync(join(ROOT, path), join(copy, path));
  }
  return copy;
}

async function projectWith(...packages) {
  const project = scratchFolder();
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await run(project, 'npm', ['install', ...packages]);
  return project;
}

const versionOf = (name) => `${name}@${own.devDependencies[name]}`;
const EXAMPLES_NEED = ['colyseus', '@colyseus/uwebsockets-transport', 'typescript', 'tsx', '@types/node'].map(
  versionOf,
);

async function servesAGame(project) {
  // npx does not pass a signal on, so it gets a process group of its own to be ended by.
  const program = launch('npx', ['--no', 'tidekeep', 'serve', '--port', '0'], {
    cwd: project,
    env,
    detached: true,
  });
  onTestFinished(() => void process.kill(-program.pid, 'SIGKILL'));
  const [url] = await program.printed(/http:\/\/localhost:\d+/);
  const [, script] = /src="\.?(\/assets\/[^"]+\.js)"/.exec(await (await fetch(url)).text());
  expect((await fetch(url + script)).headers.get('Content-Type')).toContain('javascript');
  const client = await guest(url);
  const session = await client.join((await client.createWorld({ game: 'island' })).id);
  await expect.poll(() => session.view.tick).toBeGreaterThan(5);
  expect(session.view.players.size).toBe(1);
  expect((await session.save()).tick).toBeGreaterThan(5);
  session.leave();
}

/** Starts an example's server, runs its player, and stops the server with no warning. */
async function playExample(project, name, ...args) {
  const settings = { PORT: String(await freePort()), STORE: join(project, `${name}-data`) };
  const script = (file) => ['--import', 'tsx', `examples/${name}/${file}.ts`];
  const server = launch(process.execPath, script('server'), { cwd: project, env: { ...env, ...settings } });
  await server.printed(/http:\/\/localhost/);
  const { stdout } = await run(project, process.execPath, [...script('play'), ...args], settings);
  await server.stop('SIGKILL');
  return stdout;
}

async function runsTheExamples(project) {
  cpSync(join(project, 'node_modules/tidekeep/examples'), join(project, 'examples'), { recursive: true });
  cpSync(join(ROOT, 'test/support/inferred-types.ts'), join(project, 'examples/inferred-types.ts'));
  await run(project, 'npx', ['--no', '--', 'tsc', '-p', 'examples']);
  const coins = async () => {
    const [, tick, held, token] = /tick (\d+) with (\d+) coins. Token: (\S+)/.exec(
      await playExample(project, 'coins'),
    );
    const [, resumedTick, resumedHeld] = /Joined at tick (\d+) with (\d+)/.exec(
      await playExample(project, 'coins', token),
    );
    expect([Number(resumedTick) >= Number(tick), resumedHeld, Number(held) > 0]).toEqual([true, held, true]);
  };
  const farm = async () => {
    expect(await playExample(project, 'farm')).toContain('Fields sown: 1\n');
    expect(await playExample(project, 'farm')).toContain('Fields sown: 2\n');
  };
  await Promise.all([coins(), farm()]);
}

async function sharesOneColyseus(project) {
  const { stdout } = await run(project, 'npm', ['ls', '--all', '--parseable', ...Object.keys(peers)]);
  expect(stdout.trim().split('\n')).toHaveLength(Object.keys(peers).length);
}

async function importsQuietly(project) {
  const hooks = `import { appendFileSync } from 'node:fs';
    export const load = (url, context, next) => (appendFileSync('loaded.txt', url + '\\n'), next(url, context));`;
  writeFileSync(join(project, 'hooks.mjs'), hooks);
  const code = `(await import('node:module')).register('./hooks.mjs', import.meta.url);
    const names = Object.keys(await import('tidekeep'));
    if (!names.includes('SavedRoom')) process.exit(1);`;
  writeFileSync(join(project, 'import.mjs'), code);
  const before = readdirSync(project);
  // It ends by itself only if nothing was started.
  expect(await run(project, process.execPath, ['import.mjs'])).toMatchObject({ stdout: '', stderr: '' });
  expect(readdirSync(project).filter((name) => !before.includes(name))).toEqual(['loaded.txt']);
  const loaded = readFileSync(join(project, 'loaded.txt'), 'utf8');
  expect(loaded).toContain('/@colyseus/core/');
  expect(loaded).not.toMatch(
    /dist\/(client|web|server\/games)\/|node_modules\/(three|preact|colyseus|@colyseus\/sdk)\//,
  );
}

/** By hand, as `npm install --force` would leave it. */
async function refusesAnOldColyseus(project) {
  const path = join(project, 'node_modules/@colyseus/core/package.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), version: '0.17.9' }));
  const program = launch(process.execPath, ['import.mjs'], { cwd: project, env });
  expect(await program.exited).toBe(1);
  expect(program.stderr).toContain('needs @colyseus/core 0.18.17 or a later 0.18.x, but 0.17.9 is installed');
}

async function works(project) {
  await Promise.all([servesAGame(project), sharesOneColyseus(project)]);
  await runsTheExamples(project);
  await importsQuietly(project);
  await refusesAnOldColyseus(project);
}

test('the versions that are checked at run time are those that npm checks', () => {
  for (const [name, oldest] of Object.entries(peers)) expect(own.peerDependencies[name]).toBe(`^${oldest}`);
});

test('it works from a tarball, with the oldest schema package that it names', {
  timeout: TIMEOUT_MS,
}, async () => {
  const copy = await copyOfCheckout();
  // `npm test` has just built this, and the install from git shows that a build from nothing works.
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
  await run(copy, 'npm', ['pack']);
  const oldest = `@colyseus/schema@${peers['@colyseus/schema']}`;
  await works(await projectWith(join(copy, `tidekeep-${own.version}.tgz`), oldest, ...EXAMPLES_NEED));
});

test('it works from a git URL', { timeout: TIMEOUT_MS }, async () => {
  const copy = await copyOfCheckout();
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Copy']])
    await run(copy, 'git', args);
  await works(await projectWith(`git+file://${copy}`, ...EXAMPLES_NEED));
});

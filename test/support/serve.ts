import { fileURLToPath } from 'node:url';
import { TidekeepClient } from '../../client/net/index.ts';
import { startPostgres } from './postgres.ts';
import { launch, scratchFolder } from './processes.ts';
import { startRedis } from './redis.ts';

export const CLI = fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));
export const ADMIN_TOKEN = 'admin-token-for-tests';
export const EVERY_STORE = ['lmdb', 'redis', 'postgres'];
/** For the tests that take long. `STORES=postgres` runs them on that. */
export const STORE_KINDS = process.env.STORES?.split(',') ?? ['lmdb', 'redis'];

/** A value for `--store` that names an empty store. */
export async function emptyStore(kind) {
  const start = { redis: startRedis, postgres: startPostgres }[kind];
  return start ? (await start()).url : scratchFolder();
}

/** Runs a command of the built CLI to its end. */
export async function tidekeep(...args) {
  const program = launch(process.execPath, [CLI, ...args]);
  const status = await program.exited;
  return { status, stdout: program.stdout, stderr: program.stderr };
}

/** A real `tidekeep serve` process. To restart it, call this again with its `store` and `port`. */
export async function serve({ store = scratchFolder(), port = 0, args = [], env = {}, cli = CLI } = {}) {
  const options = ['--store', store, '--port', String(port), '--admin-token', ADMIN_TOKEN, ...args];
  const program = launch(process.execPath, [cli, 'serve', ...options], { env: { ...process.env, ...env } });
  const [, bound] = await program.printed(/http:\/\/localhost:(\d+)/);
  return Object.assign(program, { store, port: Number(bound), url: `http://127.0.0.1:${bound}` });
}

/** A client that acts as a new guest. */
export async function guest(url, name = 'Guest', options = {}) {
  const client = new TidekeepClient({ url, ...options });
  const { playerId } = await client.createPlayer(name);
  return Object.assign(client, { playerId });
}

import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { guest, serve } from './serve.ts';

const GAMES = fileURLToPath(new URL('./lounge-games.mjs', import.meta.url));

export const serveLounge = (options = {}) => serve({ ...options, env: { TIDEKEEP_GAMES: GAMES } });

/** A session that ends with the test. */
export async function kept(opening) {
  const session = await opening;
  onTestFinished(() => session.leave());
  return session;
}

let tables = 0;

/** Options that no other test has, so that tests can share a server. */
export const ownTable = (options = {}) => ({ house: { table: String(++tables) }, ...options });

/** A new guest who has come by quick play. */
export async function stranger(url, options, game = 'lounge') {
  const client = await guest(url);
  return Object.assign(client, { session: await kept(client.quickPlay({ game, options })) });
}

export const codeOf = (promise) =>
  promise.then(
    () => 'allowed',
    ({ code }) => code,
  );

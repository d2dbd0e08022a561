import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { guest, serve } from './serve.ts';

export const LEDGER = fileURLToPath(new URL('./ledger-game.mjs', import.meta.url));

/** A `serve` process that also hosts the ledger game. */
export const serveLedger = ({ env, ...options } = {}) =>
  serve({ ...options, env: { TIDEKEEP_GAMES: LEDGER, ...env } });

/** A session that ends with the test. */
export async function enter(client, world, invite = world.invite) {
  const session = await client.join(world.id, invite);
  onTestFinished(() => session.leave());
  return session;
}

/** A new world with its owner in it. */
export async function startPlaying(url, options = {}) {
  const owner = await guest(url, 'Owner');
  const world = await owner.createWorld({ game: 'ledger', options });
  return { owner, world, session: await enter(owner, world) };
}

export async function ticksPass(session, count = 3) {
  const until = session.view.tick + count;
  await expect.poll(() => session.link === 'connected' && session.view.tick >= until).toBe(true);
}

/** Resolves to the session's next event of this name. */
export const next = (session, name) => new Promise((resolve) => session.on(name, resolve));

/** Opens a store beside whatever is serving it, until the test ends. */
export async function lookInto(location) {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return store;
}

export const unloaded = (store, world) =>
  expect.poll(async () => (await store.getWorld(world.id)).owner).toBeUndefined();

// A process has one core for each store, whichever kinds of world use it. A folder admits no second server.
import { resolve } from 'node:path';
import { LocalBus } from '../storage/bus.ts';
import type { Store } from '../storage/store.ts';
import { openStore, type StoreOptions } from '../storage/stores/open-store.ts';
import { parent } from '../workers/parent-link.ts';
import { Core } from './core.ts';

interface Use {
  users: number;
  core?: Promise<Core>;
  closed?: Promise<unknown>;
  closesStore?: boolean;
}

export interface CoreOptions extends StoreOptions {
  /** Whether a store that was given open is closed with the core. One given by its location always is. */
  closesStore?: boolean;
}

const uses = new Map<string | Store, Use>();

export const storeKeyOf = (store: string | Store): string | Store =>
  typeof store === 'string' && !store.includes('://') ? resolve(store) : store;

function coreFor(store: Store): Core {
  if (!parent) return new Core(store);
  if (store.bus instanceof LocalBus) store.bus.toSiblings = parent.bus;
  const { parentId, number } = parent.place;
  const core = new Core(store, { parentId, number, pid: process.pid });
  parent.send({ type: 'enlisting', processId: core.processId });
  return core;
}

/** Starts a core for the first user of a store. `done` stops it for the last. */
export async function useCore(named: string | Store, { closesStore, ...options }: CoreOptions = {}) {
  const key = storeKeyOf(named);
  const use = uses.get(key) ?? { users: 0 };
  uses.set(key, use);
  use.closesStore ||= closesStore || typeof named === 'string';
  const close = async (store: Store) => use.closesStore && store.close();
  const start = async () => {
    await use.closed;
    const core = coreFor(typeof named === 'string' ? await openStore(named, options) : named);
    await core.start().catch(async (error) => {
      await close(core.store);
      throw error;
    });
    return core;
  };
  use.users++;
  use.core ??= start();
  const starting = use.core;
  const done = async () => {
    if (--use.users > 0) return;
    use.core = undefined;
    use.closed = starting.then((core) => core.stop().then(() => close(core.store))).catch(() => {});
    await use.closed;
  };
  try {
    return { core: await starting, done };
  } catch (error) {
    await done();
    throw error;
  }
}

import { resolve } from 'node:path';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { Store } from '../store.ts';

export interface StoreOptions {
  /** Serves from a Redis that is set up to lose data, or that will not say how it is set up. */
  allowUnsafeRedis?: boolean;
  /** Refuses a folder or a Redis that holds no store, rather than making one in it. */
  mustExist?: boolean;
  /** Waits longer for a slow Redis, as suits a tool. A server gives up on a link soon, to open a new one. */
  patient?: boolean;
}

/** Opens a folder, or a `redis://` or `rediss://` URL. Only the driver that is needed is loaded. */
export async function openStore(location: string, options: StoreOptions = {}): Promise<Store> {
  if (/^rediss?:\/\//i.test(location)) {
    const { openOldRedis } = await import('./old-redis.ts');
    return openOldRedis(location, options);
  }
  // A mistyped URL must not become a folder, nor be repeated: it may hold a password.
  if (location.trim() === '' || /:\/\/|^\s*rediss?:/i.test(location)) {
    throw new TidekeepError(
      'bad_request',
      'A store is a folder, or a URL that starts with redis:// or rediss://',
    );
  }
  const { LmdbEngine } = await import('./lmdb/lmdb-engine.ts');
  return new Store(await LmdbEngine.open(location, options.mustExist ?? false), resolve(location));
}

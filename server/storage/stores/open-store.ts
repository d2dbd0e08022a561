import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import type { Engine } from '../engine.ts';
import { Store } from '../store.ts';
import { withDriver } from './drivers.ts';

export interface StoreOptions {
  /** Serves from a Redis that is set up to lose data, or that will not say how it is set up. */
  allowUnsafeRedis?: boolean;
  /** How many replicas must have each commit. Without it, a commit waits for a replica if the store has one. */
  replicas?: number;
  /** Refuses a folder or a database that holds no store, rather than making one in it. */
  mustExist?: boolean;
  /** Waits longer for a slow database, as suits a tool. A server gives up on a connection soon, to open a new one. */
  patient?: boolean;
}

/**
 * A URL with a mistake in it, or with no scheme: a colon comes before the first slash, and not after a Windows drive's
 * letter, or else the colon is what was left out. A folder of such a name can be written with `./` before it.
 */
const ADDRESS = /:\/\/|^(?![a-z]:[/\\])[^/\\]*:|^\s*(rediss?(\+\w+)?|postgres(ql)?)\/\//i;

/** Opens a folder, a Redis or Postgres URL, or an engine of one's own. Only the driver that is needed is loaded. */
export async function openStore(location: string | Engine, options: StoreOptions = {}): Promise<Store> {
  if (typeof location === 'object') return new Store(location);
  if (/^postgres(ql)?:\/\//i.test(location)) {
    const { PostgresEngine } = await withDriver('pg', () => import('./postgres/postgres-engine.ts'));
    return new Store(await PostgresEngine.open(location, options), location);
  }
  if (/^rediss?(\+sentinel|\+cluster)?:\/\//i.test(location)) {
    const { RedisEngine } = await withDriver('ioredis', () => import('./redis/redis-engine.ts'));
    return new Store(await RedisEngine.open(location, options), location);
  }
  // A mistyped URL must not become a folder, nor be repeated: it may hold a password.
  if (location.trim() === '' || (ADDRESS.test(location) && !existsSync(location))) {
    throw new TidekeepError(
      'bad_request',
      'A store is a folder, such as ./data, or a URL that starts with postgres://, redis://, rediss://, redis+sentinel:// or redis+cluster://',
    );
  }
  const { LmdbEngine } = await import('./lmdb/lmdb-engine.ts');
  return new Store(await LmdbEngine.open(location, options.mustExist ?? false), resolve(location));
}

// Gives the Redis store, which is not yet an engine, the methods of `Store` that it lacks.
import type { Owner, PlayerRecord, Store } from '../store.ts';
import type { StoreOptions } from './open-store.ts';
import { RedisStore } from './redis/redis-store.ts';

export async function openOldRedis(location: string, options: StoreOptions): Promise<Store> {
  const store = await RedisStore.open(location, options);
  async function readWhole(id: string) {
    const world = await store.getWorld(id);
    if (!world) return undefined;
    const [revisions, headBytes, journal] = await Promise.all([
      store.listRevisions(id),
      store.readRevision(id, world.head.revision),
      store.readJournal(id, world.head.position).catch(() => undefined),
    ]);
    return { ...world, revisions, headBytes, journal };
  }
  return Object.assign(store, {
    location,
    alerts: [],
    watch: () => () => {},
    shardOf: () => '',
    readWhole,
    async acquireAndRead(id: string, taker: Owner, how?: { force?: boolean }) {
      const owner = await store.acquire(id, taker, how);
      if (owner?.fence !== taker.fence) return owner && { owner };
      return { owner, world: await readWhole(id).catch(() => undefined) };
    },
    async updatePlayer(id: string, change: (player?: PlayerRecord) => PlayerRecord | undefined) {
      const before = await store.getPlayer(id);
      const after = change(before) ?? before;
      if (after && after !== before) await store.putPlayer(after);
      return after;
    },
    async scanRecords(kind: 'world' | 'player') {
      const reads =
        kind === 'world'
          ? (await store.listWorldIds()).map(async (id) => (await store.getWorld(id))?.record)
          : (await store.listPlayerIds()).map((id) => store.getPlayer(id));
      const records = await Promise.all(reads.map((read) => read.catch(() => undefined)));
      return { texts: records.flatMap((record) => (record ? JSON.stringify(record) : [])) };
    },
  }) as unknown as Store;
}

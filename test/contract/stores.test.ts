import { aroundAll, describe, expect, test } from 'vitest';
import { openStore } from '../../server/index.ts';
import { LmdbEngine } from '../../server/storage/stores/lmdb/lmdb-engine.ts';
import { storeContract } from '../../server/testing/index.ts';
import { withCleanUp } from '../support/clean-up.ts';
import { startPostgres } from '../support/postgres.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { ask, startCluster, startSentinels } from '../support/redis-nodes.ts';

const STEADY = { isDirect: true, downAfterMs: 30_000 };

const emptying = (url, primaries) => () =>
  Promise.all(primaries.map((node) => ask(node, 'flushall'))).then(() => url);

/** Each starts its servers, and resolves to a function that empties them and gives their location. */
const KINDS = {
  'a folder': async () => scratchFolder,
  async Redis() {
    const redis = await startRedis();
    return emptying(redis.url, [redis]);
  },
  async 'Redis with Sentinels'() {
    const set = await startSentinels(STEADY);
    return emptying(set.url, await set.primaries());
  },
  async 'a Redis Cluster'() {
    const cluster = await startCluster({ ...STEADY, replicas: 0 });
    return emptying(cluster.url, cluster.nodes);
  },
  async Postgres() {
    const postgres = await startPostgres();
    return () => postgres.sql('drop schema if exists tidekeep cascade').then(() => postgres.url);
  },
};

describe.each(Object.keys(KINDS))('a store on %s', (kind) => {
  let empty;
  aroundAll((runTests) =>
    withCleanUp(async () => {
      empty = await KINDS[kind]();
      await runTests();
    }),
  );

  for (const { name, run } of storeContract) {
    test(name, async () => {
      const location = await empty();
      await run(() => openStore(location));
    });
  }
});

test.each([
  ['ifFence', 'fences an owner out'],
  ['ifFreeFor', 'gives a world to one of many'],
  ['ifRecord', 'loses none of many updates'],
  ['trimTo', 'prunes, but never'],
])('the contract fails an engine that ignores %s', async (field, start) => {
  const folder = scratchFolder();
  async function openCareless() {
    const engine = await LmdbEngine.open(folder, false);
    const writeWorld = engine.writeWorld.bind(engine);
    engine.writeWorld = (id, write, parts) => writeWorld(id, { ...write, [field]: undefined }, parts);
    return engine;
  }
  const { run } = storeContract.find(({ name }) => name.startsWith(start));
  await expect(run(openCareless)).rejects.toMatchObject({ code: 'ERR_ASSERTION' });
});

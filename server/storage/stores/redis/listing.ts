import { hasCode } from '../../../../shared/protocol/errors.ts';
import type { Listing, Page, PageRequest } from '../../engine.ts';
import { gather } from './gather.ts';
import type { Router } from './router.ts';
import type { Tables } from './tables.ts';

async function recordOf(router: Router, id: string): Promise<Buffer | undefined> {
  const partition = router.partitionOf(id);
  try {
    return (
      (await router.send(partition, (redis) => redis.hgetBuffer(partition.keys.world + id, 'record'))) ??
      undefined
    );
  } catch (error) {
    if (!hasCode(error, 'save_damaged')) throw error;
  }
}

/** A world's index keys lie in its own partition, so that they change with it. So every partition is asked. */
async function listIndex(router: Router, indexKey: string, partial?: boolean): Promise<Page> {
  const lists = router.partitions.map((partition) =>
    router.send(partition, (redis) => redis.smembers(partition.keys.index + indexKey)),
  );
  return { ids: (await (partial ? gather(lists) : Promise.all(lists))).flat() };
}

/** The cursor is a partition's number and a cursor within it. */
async function listFields(
  router: Router,
  tables: Tables,
  listing: 'players' | 'worlds',
  request: PageRequest,
) {
  const partitions = listing === 'players' ? tables.playerPartitions : router.partitions;
  const [first = '0', within = '0'] = request.cursor?.split(':') ?? [];
  let [index, cursor, ids] = [Number(first), within, [] as string[]];
  const unlessLeftOut = (error: unknown): [string, string[]] => {
    if (request.partial && router.isCluster && hasCode(error, 'store_unavailable')) return ['0', []];
    throw error;
  };
  for (
    let partition = partitions[index];
    partition && ids.length < request.size;
    partition = partitions[index]
  ) {
    const key = listing === 'players' ? partition.keys.players : partition.keys.positions;
    const [next, found] = await router.scan(partition, key, cursor, request.size).catch(unlessLeftOut);
    [cursor, ids] = [next, ids.concat(found)];
    if (cursor === '0') index++;
  }
  return { ids: [...new Set(ids)], cursor: partitions[index] && `${index}:${cursor}` };
}

export async function list(
  router: Router,
  tables: Tables,
  listing: Listing,
  request: PageRequest,
): Promise<Page> {
  const page =
    typeof listing === 'string'
      ? await listFields(router, tables, listing, request)
      : await listIndex(router, listing.indexKey, request.partial);
  if (!request.withRecords) return page;
  const read = (id: string) => (listing === 'players' ? tables.get('players', id) : recordOf(router, id));
  return { ...page, records: await Promise.all(page.ids.map(read)) };
}

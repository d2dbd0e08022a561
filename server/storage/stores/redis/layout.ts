// Layout 2 is layout 1 with two keys renamed, and a note left under each old name. Every script of an earlier release
// that touches a world or a lease reads one of those two first, so it fails on the note, even in a server that was
// frozen during the upgrade. The upgrade is one script, which Redis runs, logs and replicates whole or not at all.
import { setTimeout as sleep } from 'node:timers/promises';
import { TidekeepError } from '../../../../shared/protocol/errors.ts';
import { HEARTBEAT_MS, LEASE_MS } from '../../../../shared/protocol/time.ts';
import { checkLayout } from '../layout.ts';
import { unavailable } from './errors.ts';
import { gather } from './gather.ts';
import { type Partition, slotOf, spreadPartitions, wholeStore } from './keys.ts';
import { checkRights } from './rights.ts';
import type { Router } from './router.ts';
import { run } from './scripts.ts';
import { MARK_PARTITIONS, type Tables } from './tables.ts';

const LAYOUT_VERSION = 2;
const LAYOUT_KEY = 'tk:layout';
const OLD_KEYS = { positions: 'tk:positions', leases: 'tk:leases' };
const NOTE = 'This store has a newer layout. Upgrade Tidekeep';
/** It divides evenly among 2, 3, 4, 6, 8, 12, 16, 24 or 48 shards. */
const DEFAULT_PARTITIONS = 48;

const noStore = (place: string) => new TidekeepError('not_found', `There is no store in Redis at ${place}`);

/** Gives the router its partitions. It writes only to a Redis that has no store yet, so that any can be backed up. */
export async function openLayout(router: Router, tables: Tables, mustExist: boolean): Promise<void> {
  return router.isCluster ? openCluster(router, tables, mustExist) : openWhole(router, mustExist);
}

async function openWhole(router: Router, mustExist: boolean): Promise<void> {
  const { place } = router.topology.settings;
  const whole = wholeStore();
  router.partitions = [whole];
  await router.topology.follow([whole]);
  const readVersion = () => router.send(whole, (redis) => redis.get(LAYOUT_KEY));
  const version = await readVersion();
  if (version === null) {
    const { players, positions } = whole.keys;
    const isEmpty = !(await router.send(whole, (redis) =>
      redis.exists(players, positions, OLD_KEYS.positions),
    ));
    if (mustExist && isEmpty) throw noStore(place);
    await checkRights(router, whole);
    return upgradeLayout(router);
  }
  if (version !== '1') return checkLayout(place, Number(version), LAYOUT_VERSION);
  // Only a server upgrades. A tool uses the old names, so it can make a backup while the old servers still run.
  Object.assign(whole.keys, OLD_KEYS);
  router.explainDamage = async () => {
    if ((await readVersion()) === '1') return;
    useNewNames(router, whole);
    throw unavailable(place, 'was upgraded to a new layout just now. Try again');
  };
}

function useNewNames(router: Router, whole: Partition): void {
  whole.keys = wholeStore().keys;
  router.explainDamage = undefined;
}

/** Waits out the lease of an earlier release's server that has just died, and refuses one that still runs. */
export async function upgradeLayout(router: Router): Promise<void> {
  if (router.isCluster) return;
  const whole = router.partitionOf('');
  const { positions, processes } = wholeStore().keys;
  const keys = [LAYOUT_KEY, OLD_KEYS.positions, OLD_KEYS.leases, positions, processes];
  const deadline = performance.now() + LEASE_MS + HEARTBEAT_MS;
  while (await router.write(whole, run<number>('upgradeLayout', keys, [LAYOUT_VERSION, NOTE]))) {
    if (performance.now() > deadline)
      throw unavailable(
        router.topology.settings.place,
        'is in use by a server of an earlier release. Stop all of those, and then start this one',
      );
    await sleep(HEARTBEAT_MS);
  }
  useNewNames(router, whole);
}

async function openCluster(router: Router, tables: Tables, mustExist: boolean): Promise<void> {
  const { place, partitions: wanted } = router.topology.settings;
  const single = { ...wholeStore(), slot: slotOf(LAYOUT_KEY) };
  await router.topology.follow([...MARK_PARTITIONS, single]);
  let mark = await tables.get('marks', 'layout');
  if (!mark) {
    if (await router.send(single, (redis) => redis.exists(LAYOUT_KEY)))
      throw unavailable(
        place,
        'holds the keys of a store that was not a Cluster. Move it with backup and restore',
      );
    if (mustExist) throw noStore(place);
    await gather(MARK_PARTITIONS.map((partition) => checkRights(router, partition)));
    await tables.set('marks', 'layout', `${LAYOUT_VERSION} ${wanted ?? DEFAULT_PARTITIONS}`, null);
    mark = await tables.get('marks', 'layout');
  }
  const [version, count = Number.NaN] = String(mark).split(' ').map(Number);
  checkLayout(place, count > 0 ? version : undefined, LAYOUT_VERSION);
  if (wanted && wanted !== count)
    throw unavailable(
      place,
      `has ${count} partitions. To change that, restore a backup into an empty Cluster`,
    );
  router.partitions = spreadPartitions(count);
  await router.topology.follow([...router.partitions, ...MARK_PARTITIONS]);
}

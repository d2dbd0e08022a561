import type { StoreAlert } from '../../engine.ts';
import type { Primary } from './primary.ts';
import type { Topology } from './topology.ts';

const ALONE =
  'has no replica that confirms its writes. Play goes on alone, and a failover now could lose ticks';
const BEHIND = 'has a replica that is too far behind to wait for. Promoting that one would lose ticks';

const WHEN_OVER = {
  no_primary: 'is no longer waited for',
  no_replica: 'no longer goes on without a replica',
  replica_behind: 'no longer has a replica that is far behind',
};

type Trouble = [name: keyof typeof WHEN_OVER, message: string];

/** A store that never had a replica misses none, unless it has Sentinels, which are of no use without one. */
function troubleOf({ connection, replication }: Primary, hadReplica: boolean): Trouble | undefined {
  const failure = connection.dialFailure ?? replication?.refusal;
  if (failure) return ['no_primary', failure.message];
  if (!replication || !hadReplica) return undefined;
  if (replication.inStep.size === 0) return ['no_replica', `Redis at ${connection.place} ${ALONE}`];
  return replication.leftBehind.size > 0
    ? ['replica_behind', `Redis at ${connection.place} ${BEHIND}`]
    : undefined;
}

/** Says which primary takes no writes and why, and which goes on without a replica. */
export function watchPrimaries(topology: Topology, tell: (alert: StoreAlert) => void): void {
  let hadReplica = topology.settings.kind === 'sentinel' && topology.settings.replicas !== 0;
  let troubles = new Map<string, Trouble | undefined>();
  const look = () => {
    const [{ primaries, settings }, before] = [topology, troubles];
    hadReplica ||= settings.replicas !== 0 && primaries.some(({ replication }) => replication?.inStep.size);
    troubles = new Map(
      primaries.map((primary) => [primary.connection.place, troubleOf(primary, hadReplica)]),
    );
    for (const [shard, [name] = []] of before) {
      if (name && troubles.get(shard)?.[0] !== name)
        tell({ name, shard, isActive: false, message: `Redis at ${shard} ${WHEN_OVER[name]}` });
    }
    for (const [shard, trouble] of troubles)
      if (trouble) tell({ name: trouble[0], shard, isActive: true, message: trouble[1] });
  };
  topology.on('connected', look).on('health', look);
  look();
}

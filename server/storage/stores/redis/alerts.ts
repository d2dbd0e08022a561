import type { StoreAlert } from '../../engine.ts';
import type { Topology } from './topology.ts';

const MESSAGES = {
  no_replica: {
    active:
      'has no replica that confirms its writes. Play goes on alone, and a failover now could lose ticks',
    over: 'no longer goes on without a replica',
  },
  replica_behind: {
    active: 'has a replica that is too far behind to wait for. Promoting that one would lose ticks',
    over: 'no longer has a replica that is far behind',
  },
};

/** Says when a primary goes on without a replica. A store that never had one is left in peace. */
export function watchReplicas(topology: Topology, tell: (alert: StoreAlert) => void): void {
  let hadReplica = false;
  let active: StoreAlert[] = [];
  const alert = (name: keyof typeof MESSAGES, shard: string, isActive: boolean): StoreAlert => {
    const message = `Redis at ${shard} ${MESSAGES[name][isActive ? 'active' : 'over']}`;
    return { name, shard, isActive, message };
  };
  const look = () => {
    const { primaries } = topology;
    hadReplica ||= primaries.some(({ replication }) => replication?.inStep.size);
    const before = active;
    active = primaries.flatMap(({ link, replication }) => {
      if (!replication || !hadReplica) return [];
      if (replication.inStep.size === 0) return alert('no_replica', link.place, true);
      return replication.leftBehind.size > 0 ? alert('replica_behind', link.place, true) : [];
    });
    for (const { name, shard = '' } of before)
      if (!active.some((each) => each.name === name && each.shard === shard))
        tell(alert(name as keyof typeof MESSAGES, shard, false));
    for (const each of active) tell(each);
  };
  if (topology.settings.replicas === 0) return;
  topology.on('connected', look).on('replicas', look);
  look();
}

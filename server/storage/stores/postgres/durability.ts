// Whether a Postgres keeps what it has confirmed, through a crash and through a failover.
import type { StoreAlert } from '../../engine.ts';
import type { Statement } from './session.ts';

/** A logical subscriber is connected to a database. It and these tools read the log too, but none is ever promoted. */
export const READ_SETTINGS: Statement = {
  name: 'tidekeep.readSettings',
  text: `
    select current_setting('fsync') as fsync, current_setting('full_page_writes') as full_page_writes,
      current_setting('autovacuum') as autovacuum, current_setting('track_counts') as track_counts,
      current_setting('synchronous_standby_names') as synchronous_standby_names,
      (select count(*)::integer from pg_stat_replication r join pg_stat_activity a using (pid)
        where a.datid is null and r.application_name not in ('pg_basebackup', 'pg_receivewal')) as replicas`,
};

/** Our session overrides it, so this reads what it would otherwise be. */
export const READ_SYNCHRONOUS_COMMIT: Statement = {
  text: `select reset_val as value from pg_settings where name = 'synchronous_commit'`,
};

export interface Settings {
  fsync: string;
  full_page_writes: string;
  autovacuum: string;
  track_counts: string;
  synchronous_standby_names: string;
  /** How many are connected. */
  replicas: number;
}

/** How many replicas a commit waits for. The setting is empty, a list of names, or `[ANY|FIRST] n (names)`. */
export function awaitedReplicas({ synchronous_standby_names: names }: Settings): number {
  if (names.trim() === '') return 0;
  return Number(/^\s*(?:any|first)?\s*(\d+)\s*\(/i.exec(names)?.[1] ?? 1);
}

const turnedOff = (settings: Settings, ...names: (keyof Settings)[]) =>
  names.filter((name) => settings[name] !== 'on').map((name) => `it has ${name} off, and needs it on`);

/** `wanted` is the option `replicas`. */
export function tooFewReplicas(settings: Settings, wanted = 0): string[] {
  const awaited = awaitedReplicas(settings);
  if (awaited >= wanted) return [];
  return [
    `its synchronous_standby_names makes a commit wait for ${awaited} of the ${wanted} replicas that were asked for`,
  ];
}

/** Each way in which this Postgres could lose a commit, with its remedy. */
export function risksOf(settings: Settings, wanted?: number, synchronousCommit = 'on'): string[] {
  const risks = [...turnedOff(settings, 'fsync', 'full_page_writes'), ...tooFewReplicas(settings, wanted)];
  const isAwaiting = awaitedReplicas(settings) > 0;
  if ((isAwaiting ? ['off', 'local', 'remote_write'] : ['off']).includes(synchronousCommit))
    risks.push(`it has synchronous_commit ${synchronousCommit}, and needs it on, at least for this role`);
  if (settings.replicas > 0 && !isAwaiting && wanted === undefined) {
    risks.push(
      'it has a replica that commits do not wait for. Name it in synchronous_standby_names or, if it will never be promoted, pass --replicas 0 (the option replicas)',
    );
  }
  return risks;
}

/** Settings and replicas can change while a server runs. `hadReplica` is whether a commit has ever waited for one. */
export function alertsOf(
  place: string,
  settings: Settings,
  wanted: number | undefined,
  hadReplica: boolean,
): StoreAlert[] {
  const alert = (name: string, causes: string[], active: string, over: string): StoreAlert => ({
    name,
    isActive: causes.length > 0,
    message: `Postgres at ${place} ${causes.length > 0 ? `${active}: ${causes.join('; ')}` : over}`,
  });
  const [awaited, { replicas }] = [awaitedReplicas(settings), settings];
  const missing = replicas < awaited ? [`it needs ${awaited}, and has ${replicas}`] : [];
  const alone = hadReplica && awaited === 0 ? ['its synchronous_standby_names is now empty'] : [];
  return [
    alert('unsafe_settings', risksOf(settings, wanted), 'could lose saves', 'keeps saves again'),
    alert('no_replica', alone, 'goes on without a replica', 'waits for a replica again'),
    alert(
      'waiting_for_replica',
      missing,
      'confirms no commit until its replicas are back',
      'has its replicas again',
    ),
    alert(
      'no_vacuum',
      turnedOff(settings, 'autovacuum', 'track_counts'),
      'will grow without end',
      'is vacuumed again',
    ),
  ];
}

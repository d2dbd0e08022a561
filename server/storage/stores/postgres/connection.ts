import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, TidekeepError } from '../../../../shared/protocol/errors.ts';
import { type Patience, patienceOf, redialMs } from '../silence.ts';
import { FLUSH, GroupCommit } from './group-commit.ts';
import { Session, type Statement, type Value } from './session.ts';
import type { PostgresUrl } from './url.ts';

/** By SQLSTATE. */
const DISK_FULL = '53100';
const CORRUPTED = ['XX001', 'XX002'];
const READ_ONLY = '25006';

/** What our statements rely on, whatever the database's or the role's defaults are. */
const sessionSettings = ({ ms }: Patience, lockKey: number) => ({
  'tidekeep.lock_key': lockKey,
  default_transaction_isolation: 'read committed',
  client_min_messages: 'warning',
  extra_float_digits: 1,
  // Every statement goes by a key, and a plan that was made while a table was small must not scan it once it is large.
  enable_seqscan: 'off',
  plan_cache_mode: 'force_generic_plan',
  jit: 'off',
  lock_timeout: ms * 0.75,
  // Postgres then notices within ten seconds that our machine has gone, and frees what the session held.
  tcp_keepalives_idle: 4,
  tcp_keepalives_interval: 2,
  tcp_keepalives_count: 3,
  tcp_user_timeout: 10_000,
});

const BEGIN_SESSION = `
  select pg_is_in_recovery() as "isStandby", current_setting('server_encoding') as encoding,
    (select count(set_config(key, value, false)) from json_each_text($1)),
    set_config('synchronous_commit',
      case current_setting('synchronous_commit') when 'remote_apply' then 'remote_apply' else 'on' end, false)`;

/** pg_locks shows a lock's key in two halves. */
const END_LAST_SESSION = `
  select pg_terminate_backend(pid) from pg_locks
  where locktype = 'advisory' and mode = 'ExclusiveLock' and objsubid = 1
    and (classid::bigint << 32 | objid::bigint) = $1`;

export interface ConnectionHooks {
  /** Runs on each session after the first, before any other statement can. If it throws, the session is given up. */
  resume(session: Session): Promise<void>;
  onNotification(channel: string, payload: string): void;
}

/** A session with the primary that is replaced whenever it fails. Meanwhile calls fail at once, so none is sent late. */
export class Connection {
  readonly place: string;
  /** The advisory lock that the session holds, by which others can tell that this process is still connected. */
  readonly lockKey = randomInt(1, 2 ** 48);
  readonly #connectionStrings: string[];
  readonly #patience: Patience;
  /** The newest, which may still be starting. */
  #session?: Session;
  /** Why there is no session to use. */
  #outage: unknown = 'it is not open';
  #calls?: GroupCommit;
  #hasWritten = false;
  #isClosed = false;

  constructor(
    url: PostgresUrl,
    isPatient: boolean,
    private readonly hooks: ConnectionHooks,
  ) {
    this.place = url.place;
    this.#connectionStrings = [...url.connectionStrings];
    this.#patience = patienceOf(isPatient);
  }

  async open(): Promise<void> {
    if (!(await this.#findPrimary(false))) throw this.#errorFor(this.#outage);
    void this.#keepOpen();
  }

  query<Row>(statement: Statement, values?: Value[], extraMs?: number): Promise<Row[]> {
    return this.#send((calls) => calls.read(statement, values, extraMs));
  }

  /** Resolves once the disk and the replicas have it. See `GroupCommit` for the statement's form. */
  write<Row>(statement: Statement, values: Value[]): Promise<Row[]> {
    return this.#send((calls) => {
      this.#hasWritten = true;
      return calls.write(statement, values);
    });
  }

  async close(): Promise<void> {
    const wasReady = !this.#outage;
    this.#isClosed = true;
    this.#outage = 'it is closed';
    if (wasReady) await this.#calls?.close();
    else this.#session?.end(new Error('it is closed'));
  }

  async #send<Row>(call: (calls: GroupCommit) => Promise<Row[]>): Promise<Row[]> {
    const session = this.#session;
    if (this.#outage || !this.#calls) throw this.#errorFor(this.#outage);
    try {
      return await call(this.#calls);
    } catch (error) {
      // The primary may be elsewhere now.
      if ((error as { code?: string }).code === READ_ONLY) session?.end(error as Error);
      throw this.#errorFor(error);
    }
  }

  async #keepOpen(): Promise<void> {
    while (!this.#isClosed) {
      const cause = await this.#session?.ended;
      this.#outage ||= cause;
      for (let tries = 0; !this.#isClosed && !(await this.#findPrimary(true)); tries++)
        await sleep(redialMs(tries));
    }
  }

  /** Tries each host once. One that fails goes to the back, so that the last good one is tried first. */
  async #findPrimary(isResuming: boolean): Promise<boolean> {
    const causes = new Set<string>();
    for (const connectionString of [...this.#connectionStrings]) {
      const failure = await this.#begin(connectionString, isResuming).then(() => undefined, describe);
      if (this.#isClosed) return false;
      if (failure === undefined) {
        this.#outage = undefined;
        return true;
      }
      this.#session?.end(new Error(failure));
      causes.add(failure);
      this.#connectionStrings.push(...this.#connectionStrings.splice(0, 1));
    }
    this.#outage = [...causes].join('; ');
    return false;
  }

  async #begin(connectionString: string, isResuming: boolean): Promise<void> {
    const session = new Session(connectionString, this.#patience, this.hooks.onNotification);
    this.#session = session;
    await session.connect();
    const settings = JSON.stringify(sessionSettings(this.#patience, this.lockKey));
    const [[found]] = await Promise.all([
      session.query<{ isStandby: boolean; encoding: string }>({ text: BEGIN_SESSION }, [settings]),
      // The last session may still have statements to run, which must not come after this one's.
      isResuming && session.query({ text: END_LAST_SESSION }, [this.lockKey]),
      session.query({ text: 'select pg_advisory_lock($1)' }, [this.lockKey]),
    ]);
    if (found?.isStandby) throw new Error('it is a standby, and Tidekeep needs the primary');
    // SQL_ASCII stores whatever bytes it is given.
    if (found?.encoding !== 'UTF8' && found?.encoding !== 'SQL_ASCII')
      throw new Error(`its encoding is ${found?.encoding}, and players' names need a database in UTF8`);
    if (isResuming) await this.hooks.resume(session);
    // A write whose answer was lost may not yet be on the disk or the replica. Trying it again would change nothing,
    // and so wait for nothing.
    if (this.#hasWritten) await session.query(FLUSH);
    this.#calls = new GroupCommit(session);
  }

  /** The driver's error is not passed on as a cause, since its details may quote what was stored. */
  #errorFor(cause: unknown): TidekeepError {
    const { code = '' } = cause as { code?: string };
    const saying = (state: string) => `Postgres at ${this.place} is ${state}: ${describe(cause)}`;
    if (code === DISK_FULL) return new TidekeepError('store_full', saying('full'));
    if (CORRUPTED.includes(code)) return new TidekeepError('save_damaged', saying('damaged'));
    return new TidekeepError('store_unavailable', saying('unavailable'));
  }
}

/** When a name has several addresses and all refuse, Node gives an error with no message of its own. */
const describe = (cause: unknown): string =>
  cause instanceof AggregateError ? cause.errors.map(messageOf).join(', ') : messageOf(cause);

import { setImmediate } from 'node:timers/promises';
import type { Session, Statement, Value } from './session.ts';

/** A write that means nothing. Like any other, it is answered once the disk and the replicas have all that came before it. */
export const FLUSH: Statement = {
  name: 'tidekeep.flush',
  text: 'insert into tidekeep.flushes values (pg_backend_pid() % 256) on conflict (slot) do update set slot = excluded.slot',
};

const unflushed = ({ name, text }: Statement): Statement => ({
  name: `${name}.unflushed`,
  text: `${text}, set_config('synchronous_commit', 'off', true)`,
});

/**
 * A session waits for the disk after each write, so a burst of writes would hold up commits and heartbeats for
 * seconds. So those that are sent while another is under way do not wait, and are answered after one flush for all.
 */
export class GroupCommit {
  #writing = 0;
  /** It will be sent at the end of this pass of the event loop. */
  #nextFlush?: Promise<unknown>;

  constructor(private readonly session: Session) {}

  /** The statement must have a name, and end in the list of what it selects or returns. */
  async write<Row>(statement: Statement, values: Value[]): Promise<Row[]> {
    const isAlone = this.#writing++ === 0;
    if (!isAlone) this.#nextFlush ??= this.#flush();
    try {
      return await this.read<Row>(isAlone ? statement : unflushed(statement), values);
    } finally {
      this.#writing--;
    }
  }

  /** It may see writes that are not yet flushed, so it waits for them too. */
  async read<Row>(statement: Statement, values?: Value[], extraMs?: number): Promise<Row[]> {
    const [rows] = await Promise.all([this.session.query<Row>(statement, values, extraMs), this.#nextFlush]);
    return rows;
  }

  /** Waits for what is under way. */
  async close(): Promise<void> {
    await this.#nextFlush?.catch(() => {});
    await this.session.close();
  }

  async #flush(): Promise<void> {
    await setImmediate();
    this.#nextFlush = undefined;
    await this.session.query(FLUSH).catch((error) => {
      // The writes stand, and only a new session makes sure of them before they are tried again.
      this.session.end(error);
      throw error;
    });
  }
}

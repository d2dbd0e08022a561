import pg from 'pg';

/**
 * A session is ended when Postgres owes an answer and has sent nothing for `ms`. Postgres is also silent while a
 * request is still on its way, so that gets the time which its bytes take on the slowest link allowed for.
 */
export interface Patience {
  ms: number;
  bytesPerMs: number;
}

export type Value = string | number | boolean | Buffer | string[] | null | undefined;

/** With a name, it is parsed and planned once for each session. */
export interface Statement {
  text: string;
  name?: string;
}

const WATCH_MS = 100;

const sizeOf = (value: Value): number =>
  Array.isArray(value)
    ? value.reduce((sum, text) => sum + text.length, 0)
    : typeof value === 'string' || Buffer.isBuffer(value)
      ? value.length
      : 0;

/** One link to Postgres, until it first fails. Statements are sent at once, and run in order, each as a transaction. */
export class Session {
  readonly ended: Promise<Error>;
  readonly #client: pg.Client;
  /** What Postgres has yet to answer, oldest first, with how long each may take. */
  readonly #unanswered = new Set<{ allowedMs: number }>();
  readonly #watchdog: NodeJS.Timeout;
  #failure?: Error;
  #onEnded: (cause: Error) => void = () => {};

  constructor(
    connectionString: string,
    private readonly patience: Patience,
    onNotification: (channel: string, payload: string) => void,
  ) {
    this.#client = new pg.Client({ connectionString, pipeline: true, fallback_application_name: 'tidekeep' });
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
    this.#client.on('error', (error) => this.end(error));
    this.#client.on('notification', ({ channel, payload = '' }) => onNotification(channel, payload));
    this.#client.on('notice', ({ routine, message }) => {
      // When the wait for a replica is cancelled, Postgres warns, and then reports the commit as a success.
      if (routine === 'SyncRepWaitForLSN') this.end(new Error(message));
    });
    this.#watchdog = this.#endWhenSilent();
  }

  async connect(): Promise<void> {
    await this.#await(this.#client.connect(), this.patience.ms);
  }

  async query<Row>(statement: Statement, values: Value[] = [], extraMs = 0): Promise<Row[]> {
    const { ms, bytesPerMs } = this.patience;
    const allowedMs = values.reduce<number>((sum, value) => sum + sizeOf(value) / bytesPerMs, ms + extraMs);
    return (await this.#await(this.#client.query({ ...statement, values }), allowedMs)).rows;
  }

  /** Waits for what is under way. */
  async close(): Promise<void> {
    await this.#await(this.#client.end(), this.patience.ms).catch(() => {});
    this.end(new Error('it is closed'));
  }

  /** Fails whatever is unanswered. */
  end(cause: Error): void {
    this.#failure ??= cause;
    clearInterval(this.#watchdog);
    this.#client.connection.stream.destroy();
    this.#onEnded(this.#failure);
  }

  async #await<T>(answer: Promise<T>, allowedMs: number): Promise<T> {
    const call = { allowedMs };
    this.#unanswered.add(call);
    try {
      const result = await answer;
      if (this.#failure) throw this.#failure;
      return result;
    } catch (error) {
      throw error instanceof pg.DatabaseError ? error : (this.#failure ?? error);
    } finally {
      this.#unanswered.delete(call);
    }
  }

  /** Checks are counted rather than timed, so that a stall of this process is not blamed on Postgres. */
  #endWhenSilent(): NodeJS.Timeout {
    let [silentMs, lastRead] = [0, 0];
    return setInterval(() => {
      const { bytesRead } = this.#client.connection.stream as { bytesRead?: number };
      const [oldest] = this.#unanswered;
      silentMs = oldest && bytesRead === lastRead ? silentMs + WATCH_MS : 0;
      lastRead = bytesRead ?? 0;
      if (oldest && silentMs >= oldest.allowedMs) this.end(new Error(`it sent nothing for ${silentMs} ms`));
    }, WATCH_MS).unref();
  }
}

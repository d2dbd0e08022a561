import type { Socket } from 'node:net';
import pg from 'pg';
import { type Patience, SilenceWatch } from '../silence.ts';

export type Value = string | number | boolean | Buffer | string[] | null | undefined;

/** With a name, it is parsed and planned once for each session. */
export interface Statement {
  text: string;
  name?: string;
}

const sizeOf = (value: Value) => (typeof value === 'string' || Buffer.isBuffer(value) ? value.length : 0);

/** One connection to Postgres, until it first fails. Statements are sent at once, and run in order, each as a transaction. */
export class Session {
  readonly ended: Promise<Error>;
  readonly #client: pg.Client;
  readonly #silence: SilenceWatch;
  #failure?: Error;
  #onEnded: (cause: Error) => void = () => {};

  constructor(
    connectionString: string,
    patience: Patience,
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
    this.#silence = new SilenceWatch(
      patience,
      () => (this.#client.connection.stream as Socket).bytesRead,
      (reason) => this.end(new Error(reason)),
    );
  }

  async connect(): Promise<void> {
    await this.#await(this.#client.connect()).catch((error) => {
      // This is how the driver says that it was asked for a password and has none.
      if (!/client password must be a/.test(error.message)) throw error;
      throw new Error('it needs a password. Put it in the URL, as in postgres://USER:PASSWORD@host/database');
    });
  }

  async query<Row>(statement: Statement, values: Value[] = [], extraMs = 0): Promise<Row[]> {
    const sentBytes = values.flat().reduce<number>((sum, value) => sum + sizeOf(value), 0);
    return (await this.#await(this.#client.query({ ...statement, values }), sentBytes, extraMs)).rows;
  }

  /** Waits for what is under way. */
  async close(): Promise<void> {
    await this.#await(this.#client.end()).catch(() => {});
    this.end(new Error('it is closed'));
  }

  /** Fails whatever is unanswered. */
  end(cause: Error): void {
    this.#failure ??= cause;
    this.#silence.stop();
    this.#client.connection.stream.destroy();
    this.#onEnded(this.#failure);
  }

  async #await<T>(answer: Promise<T>, sentBytes?: number, extraMs?: number): Promise<T> {
    try {
      const result = await this.#silence.expect(answer, sentBytes, extraMs);
      if (this.#failure) throw this.#failure;
      return result;
    } catch (error) {
      throw error instanceof pg.DatabaseError ? error : (this.#failure ?? error);
    }
  }
}

// The parent of a server with `processes`. It runs no game: it keeps the port open and the workers running.
import cluster from 'node:cluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { RateLimiterClusterMaster } from 'rate-limiter-flexible';
import { isStoreError, messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { newId } from '../storage/ids.ts';
import type { Store } from '../storage/store.ts';
import { Child } from './child.ts';
import { SharedPort } from './shared-port.ts';

/** The waits before each new try of a worker that failed to start. After the last, its place stays empty. */
const RETRIES_MS = [250, 500, 1000, 2000];
const STORE_RETRY_MS = 2000;
/** A worker whose own code ends it sooner than this has failed to start, although it was ready. */
const SETTLED_MS = 10_000;
/** How long a new worker must last before the old one goes, since its program goes on after `createServer`. */
const TRIAL_MS = 1000;
/** How long a stopping parent waits for a store that is away. Its workers have saved by then. */
const CLOSE_MS = 2000;

export interface ParentOptions {
  processes: number;
  port: number;
  host: string;
  store: Store;
  log: Logger;
}

export class Parent {
  readonly #id = newId();
  readonly #port = new SharedPort();
  /** Each running worker, with the channels of the bus that it has subscribed to. */
  readonly #children = new Map<Child, Set<string>>();
  /** By worker number. A place is absent while no worker has it and none is being started for it. */
  readonly #places = new Map<number, Child>();
  #portNumber = 0;
  #upgrades: Promise<void> = Promise.resolve();
  #isUpgradeQueued = false;
  #isStopping = false;

  constructor(private readonly options: ParentOptions) {}

  /** Resolves once every worker is ready. If one cannot start, it ends the others and rejects with the cause. */
  async start(): Promise<void> {
    const { store, port, host, processes } = this.options;
    if (cluster.isWorker || !process.argv[1])
      throw new Error(
        '`processes` runs this program again in each worker, so start it with `node FILE`, and not in a cluster',
      );
    new RateLimiterClusterMaster();
    try {
      // This refuses an unsafe store once for all workers. On a folder it takes the lock, under which they then work.
      await store.enlist({ id: this.#id });
      this.#portNumber = await this.#port.listen(port, host);
      for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => this.#stop());
      process.on('SIGUSR2', () => this.#queueUpgrade());
      const children = Array.from({ length: processes }, (_, at) => this.#fork(at + 1));
      const started = Promise.all(children.map((child) => child.ready.catch(cannotStart(child))));
      this.#upgrades = started.then(
        () => {
          for (const child of children) this.#keep(child, { isFirst: child === children[0] });
        },
        () => {},
      );
      await started;
    } catch (error) {
      // A signal has ended the workers, and will end this process.
      if (this.#isStopping) return;
      await this.#close();
      throw error;
    }
  }

  #fork(number: number): Child {
    const child = new Child({ parentId: this.#id, number, port: this.#portNumber });
    const channels = new Set<string>();
    this.#children.set(child, channels);
    this.#port.add(child);
    child.on('subscribe', ({ channel }) => channels.add(channel));
    child.on('unsubscribe', ({ channel }) => channels.delete(channel));
    child.on('publish', ({ channel, text }) => {
      for (const [other, subscribed] of this.#children)
        if (other !== child && subscribed.has(channel)) other.send({ type: 'published', channel, text });
    });
    child.on('leaving', ({ all }) => all && child.phase !== 'dismissed' && this.#stop());
    void child.ended.then(() => {
      this.#children.delete(child);
      const { pid, processIds } = child;
      for (const other of this.#children.keys()) other.send({ type: 'gone', pid, processIds });
      for (const id of processIds) void this.#endLeases(id);
    });
    return child;
  }

  /** Frees a dead worker's worlds at once. On a folder nothing else would, so it is tried until it works. */
  async #endLeases(processId: string): Promise<void> {
    while (!this.#isStopping) {
      try {
        return await this.options.store.retire(processId);
      } catch {
        await sleep(STORE_RETRY_MS);
      }
    }
  }

  /** Gives a ready worker its place, and replaces it if it ends while it has that. */
  #keep(child: Child, { isFirst = false, failures = 0 } = {}): void {
    const { number } = child.place;
    const readyAt = performance.now();
    this.#places.set(number, child);
    child.serve(isFirst);
    this.#port.distribute();
    void child.ended.then((how) => {
      if (this.#isStopping || this.#places.get(number) !== child) return;
      const cause = child.fault?.message ?? `It ended with ${how}`;
      this.options.log.warn(
        { worker: number, workerPid: child.pid, cause },
        'a worker has ended, and is replaced',
      );
      const hasFailed =
        typeof how === 'number' && child.phase === 'serving' && performance.now() - readyAt < SETTLED_MS;
      void this.#replace(child, hasFailed ? failures + 1 : 0);
    });
  }

  async #replace(dead: Child, failuresSoFar: number): Promise<void> {
    const { number } = dead.place;
    const isWanted = () => !this.#isStopping && this.#places.get(number) === dead;
    for (let failures = failuresSoFar; failures <= RETRIES_MS.length; ) {
      await sleep(RETRIES_MS[failures - 1] ?? 0);
      if (!isWanted()) return;
      const child = this.#fork(number);
      try {
        await child.ready;
        return isWanted() ? this.#keep(child, { failures }) : void child.dismiss('stop');
      } catch (error) {
        if (this.#isStopping) return;
        this.options.log.error({ worker: number, cause: messageOf(error) }, 'a worker could not start');
        // A store that is away is waited for without end, as a running server would.
        if (isStoreError(error)) await sleep(STORE_RETRY_MS);
        else failures++;
      }
    }
    if (!isWanted()) return;
    this.#places.delete(number);
    this.options.log.error(
      { worker: number },
      'a worker keeps failing, and is not started again until SIGUSR2',
    );
    if (this.#places.size === 0) void this.#stop(1);
  }

  /** A signal during an upgrade starts another after it, since the first workers may have read older code. */
  #queueUpgrade(): void {
    if (this.#isUpgradeQueued) return;
    this.#isUpgradeQueued = true;
    this.#upgrades = this.#upgrades.then(() => {
      this.#isUpgradeQueued = false;
      return this.#upgrade();
    });
  }

  /** Each new worker is ready before the old one goes, so code that cannot start replaces nothing. */
  async #upgrade(): Promise<void> {
    const { log, processes } = this.options;
    log.info('replacing the workers');
    for (let number = 1; number <= processes && !this.#isStopping; number++) {
      const child = this.#fork(number);
      try {
        await child.ready;
        child.serve(false);
        const how = await Promise.race([child.ended, sleep(TRIAL_MS)]);
        if (how !== undefined) throw new Error(`It ended with ${how} as soon as it had started`);
      } catch (error) {
        if (!this.#isStopping)
          log.error(
            { worker: number, cause: messageOf(error) },
            'a new worker could not start, so the rest are kept',
          );
        return;
      }
      const old = this.#places.get(number);
      this.#keep(child);
      await old?.dismiss('retire');
    }
    if (!this.#isStopping) log.info('the workers are replaced');
  }

  async #stop(code = 0): Promise<void> {
    if (this.#isStopping) return;
    process.exit((await this.#close()) ? code : 1);
  }

  /** Resolves to whether every worker saved its worlds. */
  async #close(): Promise<boolean> {
    const { store } = this.options;
    this.#isStopping = true;
    this.#port.close();
    const stop = async (child: Child) => (await child.dismiss('stop')) === 0 || child.seatId === undefined;
    const saved = await Promise.all([...this.#children.keys()].map(stop));
    const closed = store.retire(this.#id).finally(() => store.close());
    await Promise.race([closed.catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
    return saved.every(Boolean);
  }
}

const cannotStart =
  ({ place }: Child) =>
  (cause: unknown) => {
    const message = `Worker ${place.number} could not start: ${messageOf(cause)}`;
    throw cause instanceof TidekeepError ? new TidekeepError(cause.code, message) : new Error(message);
  };

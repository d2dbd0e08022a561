import { TidekeepError, withCode } from '../../shared/protocol/errors.ts';
import { HistoryWriter, missingWorld } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import type { Revision, RevisionInfo, Store, TaskChange, WholeWorld, WorldRecord } from '../storage/store.ts';
import { Cost } from './cost.ts';
import { clearLoadCount, countLoad, queueLastTry } from './load-attempts.ts';
import type { Loop } from './loop.ts';
import { type Identity, rememberPosition, takeLostFrames } from './positions-seen.ts';
import { Watch } from './watchdog.ts';

/** What a lease needs of its process. */
export interface LeaseHolder {
  store: Store;
  loop: Loop;
  effects: { poll(): void };
  processId: string;
  stopping: AbortSignal | undefined;
  isStoreNearlyFull(): Promise<boolean>;
  unreserve(id: string): void;
  emit(event: 'saved', elapsedMs: number): unknown;
}

/** What a lease needs of the world that runs under it. */
export interface LeasedWorld {
  /** Resolves to whether its last save was stored, or was another owner's to make. */
  handOver(): Promise<boolean>;
  abandon(): void;
}

/** The right to write one world. Every write carries its fence, so a process that has lost it is refused. */
export class Lease {
  readonly fence = newId();
  readonly cost = new Cost();
  readonly watch: Watch;
  /** How far the world had gone back, when it was loaded, from where this process last had it. */
  lostFrames = 0;
  readonly released: Promise<void>;
  world: LeasedWorld | undefined;
  /** Runs when the world has stopped and is saved, while the lease is still held. It must not reject. */
  beforeRelease: (() => Promise<void>) | undefined;
  #onReleased = () => {};
  #onRunning: (world: LeasedWorld) => void = () => {};
  readonly #running = new Promise<LeasedWorld>((resolve) => {
    this.#onRunning = resolve;
  });
  #releasing: Promise<void> | undefined;
  #endTry = () => {};
  /** As it was read when the lease was taken, until it is loaded. */
  #asAcquired: WholeWorld | undefined;
  #identity: Identity | undefined;

  constructor(
    readonly core: LeaseHolder,
    readonly id: string,
    private readonly forget: () => void,
  ) {
    this.watch = new Watch({ id, location: core.store.location }, this.cost);
    this.released = new Promise((resolve) => {
      this.#onReleased = resolve;
    });
  }

  /** False if another owns the world, or it is missing. */
  async acquire(roomId?: string, options?: { force?: boolean }): Promise<boolean> {
    const { store, processId } = this.core;
    const found = await store.acquireAndRead(this.id, { processId, fence: this.fence, roomId }, options);
    this.#asAcquired = found?.world;
    return found?.owner.fence === this.fence;
  }

  /** Counts a load and runs it. If it fails, the lease is released. */
  async load<Loaded>(load: (stored: WholeWorld) => Promise<Loaded>): Promise<Loaded> {
    const { store } = this.core;
    try {
      const stored = this.#asAcquired ?? (await store.readWhole(this.id));
      this.#asAcquired = undefined;
      if (!stored) throw missingWorld();
      this.#identity = { id: this.id, createdAt: stored.record.createdAt };
      this.lostFrames = takeLostFrames(store, this.#identity, stored.position);
      this.#endTry = await queueLastTry(stored);
      await countLoad(store, stored);
      return await load(stored);
    } catch (cause) {
      const error = withCode(cause, 'internal', 'The world failed to load');
      if (error.code !== 'internal' && error.code !== 'parked') await clearLoadCount(store, this.id);
      await this.release();
      throw error;
    }
  }

  /** The load did not hang, so another world's last try may begin. */
  loadSurvived(): void {
    this.#endTry();
  }

  history(base: RevisionInfo): HistoryWriter {
    return new HistoryWriter(this.core.store, this.id, this.fence, base, () => this.core.isStoreNearlyFull());
  }

  /** Stores a reserved world for the first time. It is safe to call again after a failure. */
  async create(
    record: WorldRecord,
    first: Revision,
    roomId: string,
    tasks?: TaskChange[],
  ): Promise<HistoryWriter> {
    const { store, processId } = this.core;
    const { id, fence } = this;
    const journal = { trimmedTo: 0, position: 0, chunks: [] };
    const isMade = await store.createWorld({ record, revisions: [first], journal, tasks });
    // An earlier try may have landed though it failed. The invite is random, so it tells whose world this is.
    const isOurs = isMade || (await store.getWorld(id))?.record.invite === record.invite;
    if (!isOurs || (await store.acquire(id, { processId, fence, roomId }))?.fence !== fence)
      throw new TidekeepError('moving', 'Another process has made this world');
    this.core.unreserve(id);
    this.#identity = { id, createdAt: record.createdAt };
    return this.history(first.info);
  }

  run(world: LeasedWorld): void {
    this.world = world;
    this.cost.isLoading = false;
    this.#onRunning(world);
  }

  /** Notes how far the world was stored when it stopped here. */
  stoppedAt(position: number): void {
    if (this.#identity) rememberPosition(this.core.store, this.#identity, position);
  }

  /** Waits for a load that is under way, and then has the world saved and released. */
  async handOver(): Promise<boolean> {
    const world = await Promise.race([this.#running, this.released]);
    const isSaved = (await world?.handOver()) ?? true;
    await this.released;
    return isSaved;
  }

  release(): Promise<void> {
    this.#releasing ??= (async () => {
      this.#endTry();
      this.cost.close();
      this.watch.close();
      if (this.beforeRelease) await this.beforeRelease();
      await this.core.store.release(this.id, this.fence).catch(() => {});
      this.forget();
      this.#onReleased();
    })();
    return this.#releasing;
  }
}

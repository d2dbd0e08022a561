import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { HistoryWriter, requireWorld } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import type {
  Revision,
  RevisionInfo,
  Store,
  StoredWorld,
  TaskChange,
  WorldRecord,
} from '../storage/store.ts';
import { Cost } from './cost.ts';
import { clearLoadCount, countLoad, queueLastTry } from './load-attempts.ts';
import type { Loop } from './loop.ts';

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
  readonly released: Promise<void>;
  world: LeasedWorld | undefined;
  #onReleased = () => {};
  #onRunning: (world: LeasedWorld) => void = () => {};
  readonly #running = new Promise<LeasedWorld>((resolve) => {
    this.#onRunning = resolve;
  });
  #releasing: Promise<void> | undefined;
  #endTry = () => {};

  constructor(
    readonly core: LeaseHolder,
    readonly id: string,
    private readonly forget: () => void,
  ) {
    this.released = new Promise((resolve) => {
      this.#onReleased = resolve;
    });
  }

  /** Counts a load and runs it. If it fails, the lease is released. */
  async load<Loaded>(load: (stored: StoredWorld) => Promise<Loaded>): Promise<Loaded> {
    const { store } = this.core;
    try {
      // Read only now: until it was acquired, its last owner could still save.
      const stored = await requireWorld(store, this.id);
      this.#endTry = await queueLastTry(stored);
      await countLoad(store, stored);
      return await load(stored);
    } catch (cause) {
      const error =
        cause instanceof TidekeepError
          ? cause
          : new TidekeepError('internal', `The world failed to load: ${messageOf(cause)}`, { cause });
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
    return this.history(first.info);
  }

  run(world: LeasedWorld): void {
    this.world = world;
    this.cost.isLoading = false;
    this.#onRunning(world);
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
      await this.core.store.release(this.id, this.fence).catch(() => {});
      this.forget();
      this.#onReleased();
    })();
    return this.#releasing;
  }
}

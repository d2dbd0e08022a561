import { EventEmitter, once, setMaxListeners } from 'node:events';
import { newId } from '../storage/ids.ts';
import type { ProcessInfo, Store, StoredWorld } from '../storage/store.ts';
import { Effects } from './effects.ts';
import { handOverInWaves, moveAway } from './hand-over.ts';
import { keepLeases } from './heartbeat.ts';
import { Lease } from './lease.ts';
import { Loop, type Turn } from './loop.ts';
import type { Standing } from './peers.ts';
import { Placement } from './placement.ts';
import { type Answerer, Switchboard } from './switchboard.ts';
import { startWatchdog } from './watchdog.ts';

interface CoreEvents {
  turn: [Turn];
  saved: [elapsedMs: number];
  storeLost: [error: unknown];
  storeBack: [];
  stopped: [];
}

export interface CoreProcess extends ProcessInfo {
  /** The calls that it answers. A tool holds leases too, but answers none. */
  topics?: string[];
  placement?: Standing;
  /** Worlds that this process is about to make. One that does not exist can have no owner in the store. */
  reserved?: string[];
}

/** How long a stopping process waits for a store that is away. A running one waits for as long as it takes. */
const STOP_PATIENCE_MS = 20_000;

/** A process's part in one store: its leases, its heartbeat and its commit loop. It knows no kind of world. */
export class Core extends EventEmitter<CoreEvents> {
  readonly processId = newId();
  readonly loop: Loop;
  readonly effects: Effects;
  readonly switchboard: Switchboard;
  readonly placement: Placement;
  /** By world id, from before a world is acquired until after it is released. */
  readonly leases = new Map<string, Lease>();
  /** Goes out with each heartbeat, for operators. */
  report: () => unknown = () => undefined;
  isStoreNearlyFull = async (): Promise<boolean> => false;
  /** Set once the process is stopping. When it aborts, whatever still waits for the store is given up. */
  stopping: AbortSignal | undefined;
  readonly #reserved = new Set<string>();
  #endLeases = async () => {};

  constructor(
    readonly store: Store,
    readonly worker?: ProcessInfo['worker'],
  ) {
    super();
    this.switchboard = new Switchboard(store.bus, this.processId);
    this.placement = new Placement(this);
    this.effects = new Effects(store);
    this.loop = new Loop(store, {
      turned: (turn) => this.emit('turn', turn),
      storeLost: (error) => this.emit('storeLost', error),
      storeBack: () => this.emit('storeBack'),
    });
  }

  /** Fails if the store is unsafe, or is another server's. */
  async start(): Promise<void> {
    await this.store.enlist(this.#describe());
    startWatchdog();
    this.#endLeases = keepLeases(this.store, () => this.#describe());
    await this.switchboard.open().catch(async (error) => {
      await this.#endLeases();
      throw error;
    });
    await this.placement.listen();
  }

  /** Answers a topic's calls from now on, and tells the other processes so. */
  async answer(topic: string, answerer: Answerer): Promise<void> {
    this.switchboard.answerers.set(topic, answerer);
    // If this fails, the next heartbeat tells them.
    await this.store.heartbeat(this.#describe()).catch(() => {});
  }

  /** Every process whose leases last. */
  processes(): Promise<CoreProcess[]> {
    return this.store.listProcesses();
  }

  /** Takes a world that has no owner or, with `force`, one that is being handed over. Nothing, if another was quicker. */
  acquire(
    { record: { id }, owner }: StoredWorld,
    roomId?: string,
    { force = false } = {},
  ): Promise<Lease | undefined> {
    return this.#take(id, async (lease) => {
      const { store, processId } = this;
      // Still ours if a release failed, and our heartbeat would keep it so for ever.
      if (owner?.processId === processId) await store.release(id, owner.fence);
      return lease.acquire(roomId, { force });
    });
  }

  /** A lease on a world that does not exist yet, under an id that nobody else can have thought of. */
  reserveUnique(id: string): Promise<Lease | undefined> {
    return this.#take(id, async () => true);
  }

  /** The same for an id that others may want at this very moment. Each says so, and then looks who else has. */
  reserve(id: string): Promise<Lease | undefined> {
    return this.#take(id, async (lease) => {
      this.#reserved.add(id);
      void lease.released.then(() => this.#reserved.delete(id));
      await this.store.heartbeat(this.#describe());
      return !(await this.reserverOf(id)) && !(await this.store.getWorld(id));
    });
  }

  /** Another process that has reserved this id. */
  async reserverOf(id: string): Promise<string | undefined> {
    const processes = await this.processes();
    return processes.find((other) => other.id !== this.processId && other.reserved?.includes(id))?.id;
  }

  /** Called when a reserved world exists, from when on its owner in the store says the same. */
  unreserve(id: string): void {
    this.#reserved.delete(id);
  }

  /** From now on no world is taken, and none waits for the store without end. */
  beginStopping(patienceMs = STOP_PATIENCE_MS): AbortSignal {
    if (this.stopping) return this.stopping;
    this.stopping = AbortSignal.timeout(patienceMs);
    setMaxListeners(0, this.stopping);
    void this.placement.announce();
    this.stopping.addEventListener('abort', () => {
      this.loop.abandon();
      for (const lease of this.leases.values()) lease.world?.abandon();
    });
    return this.stopping;
  }

  /** Saves and releases every world, and sends its clients on. False unless every last save was stored in time. */
  async handOverAll(patienceMs?: number): Promise<boolean> {
    const deadline = this.beginStopping(patienceMs);
    const leases = [...this.leases.values()];
    // A world that has moved is asked too, because it knows whether its last save was stored.
    const handedOver = moveAway(this.placement).then(() => handOverInWaves(leases));
    const late = deadline.aborted ? [false] : once(deadline, 'abort').then(() => [false]);
    return (await Promise.race([handedOver, late])).every(Boolean);
  }

  async stop(): Promise<void> {
    this.emit('stopped');
    this.loop.abandon();
    await this.effects.stop();
    await this.#endLeases();
    this.switchboard.close();
  }

  async #take(id: string, claim: (lease: Lease) => Promise<boolean>): Promise<Lease | undefined> {
    if (this.leases.has(id) || this.stopping) return undefined;
    const lease = new Lease(this, id, () => this.leases.delete(id));
    this.leases.set(id, lease);
    let isOurs = false;
    try {
      isOurs = await claim(lease);
      return isOurs ? lease : undefined;
    } finally {
      if (!isOurs) await lease.release();
    }
  }

  #describe(): CoreProcess {
    const reserved = this.#reserved.size > 0 ? [...this.#reserved] : undefined;
    return {
      id: this.processId,
      report: this.report(),
      reserved,
      topics: [...this.switchboard.answerers.keys()],
      worker: this.worker,
      placement: this.placement.standing,
    };
  }
}

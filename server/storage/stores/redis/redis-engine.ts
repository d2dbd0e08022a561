import type {
  Engine,
  Listing,
  NewWorld,
  PageRequest,
  StoreAlert,
  Table,
  WorldParts,
  WorldWrite,
} from '../../engine.ts';
import type { JournalWrite, ProcessInfo, TaskChange, TaskClaim, TaskKind, Usage } from '../../store-types.ts';
import type { StoreOptions } from '../open-store.ts';
import { watchPrimaries } from './alerts.ts';
import { RedisBus } from './bus.ts';
import { Cluster } from './cluster.ts';
import { gather } from './gather.ts';
import { openLayout, upgradeLayout } from './layout.ts';
import { Leases } from './leases.ts';
import { list } from './listing.ts';
import { readSettings, whyUnsafe } from './requirements.ts';
import { checkRights } from './rights.ts';
import { Router } from './router.ts';
import { Sentinels } from './sentinel.ts';
import { Single } from './single.ts';
import { CopiedTables, PlainTables, type Tables } from './tables.ts';
import { Tasks } from './tasks.ts';
import { parseRedisUrl } from './url.ts';
import { Worlds } from './worlds.ts';

const TOPOLOGIES = { single: Single, sentinel: Sentinels, cluster: Cluster };
const FULL_COVERAGE = 'cluster-require-full-coverage';

/** One primary, one that Sentinels watch, or a Cluster. The first two are a store of one partition. */
export class RedisEngine implements Engine {
  readonly bus: RedisBus;
  readonly #leases: Leases;
  readonly #worlds: Worlds;
  readonly #tasks: Tasks;
  #alert: (alert: StoreAlert) => void = () => {};

  private constructor(
    private readonly router: Router,
    private readonly tables: Tables,
    private readonly options: StoreOptions,
  ) {
    this.#leases = new Leases(router);
    this.bus = new RedisBus(router.topology, this.#leases);
    this.#worlds = new Worlds(router, this.#leases);
    this.#tasks = new Tasks(router);
  }

  static async open(location: string, options: StoreOptions): Promise<RedisEngine> {
    const url = parseRedisUrl(location);
    const router = new Router(
      new TOPOLOGIES[url.kind]({ ...url, patient: options.patient, replicas: options.replicas }),
    );
    const tables = router.isCluster ? new CopiedTables(router) : new PlainTables(router);
    try {
      await openLayout(router, tables, options.mustExist ?? false);
    } catch (error) {
      router.topology.close();
      throw error;
    }
    return new RedisEngine(router, tables, options);
  }

  /** A partition is what a resharding moves, and it keeps its name through that and through a failover. */
  shardOf(worldId: string): string {
    return this.router.partitionOf(worldId).name;
  }

  watch(alert: (alert: StoreAlert) => void): void {
    this.#alert = alert;
    watchPrimaries(this.router.topology, alert);
  }

  get(table: Table, key: string) {
    return this.tables.get(table, key);
  }

  set(table: Table, key: string, text: string | undefined, ifText?: string | null) {
    return this.tables.set(table, key, text, ifText);
  }

  list(listing: Listing, page: PageRequest) {
    return list(this.router, this.tables, listing, page);
  }

  createWorld(id: string, world: NewWorld) {
    return this.#worlds.create(id, world);
  }

  readWorld(id: string, parts: WorldParts) {
    return this.#worlds.read(id, parts);
  }

  writeWorld(id: string, write: WorldWrite, parts?: WorldParts) {
    return this.#worlds.write(id, write, parts);
  }

  deleteWorld(id: string, fence?: string) {
    return this.#worlds.delete(id, fence);
  }

  commit(writes: JournalWrite[]) {
    return this.#worlds.commit(writes);
  }

  /** A shard that is away goes unchecked, so that a server can start meanwhile. */
  async enlist(process: ProcessInfo): Promise<void> {
    const { router } = this;
    const primaries = router.topology.primaries.filter(
      ({ connection }) => connection.isReady || !router.isCluster,
    );
    const refusal = (await Promise.all(primaries.map((primary) => whyUnsafe(primary, this.options)))).find(
      Boolean,
    );
    if (refusal) throw refusal;
    await gather([...this.#leases.holders.values()].map((partition) => checkRights(router, partition)));
    if (
      router.isCluster &&
      primaries[0] &&
      (await readSettings(primaries[0], [FULL_COVERAGE]))[FULL_COVERAGE] === 'yes'
    ) {
      const message = `The Redis Cluster has ${FULL_COVERAGE} yes, so a shard that is away pauses every world. Set it to no`;
      this.#alert({ name: 'full_coverage', isActive: true, message });
    }
    await upgradeLayout(router);
    await this.bus.announce(process.id);
    await this.#leases.enlist(process);
  }

  setLease(processId: string, process?: ProcessInfo) {
    return process ? this.#leases.renew(process) : this.#leases.end(processId);
  }

  listProcesses() {
    return this.#leases.list();
  }

  changeTasks(changes: TaskChange[]) {
    return this.#tasks.change(changes);
  }

  claimTasks(kind: TaskKind, claim: TaskClaim) {
    return this.#tasks.claim(kind, claim);
  }

  readTasks(kind: TaskKind, ids?: string[]) {
    return this.#tasks.read(kind, ids);
  }

  /** Worlds spread evenly, so the store is full when its fullest shard is. */
  async usage(): Promise<Usage> {
    const shards = await gather(this.router.topology.primaries.map((primary) => primary.info('memory')));
    const usedBytes = shards.reduce((sum, info) => sum + Number(info.used_memory), 0);
    const free = shards
      .filter(({ maxmemory }) => Number(maxmemory) > 0)
      .map((info) => Math.max(0, Number(info.maxmemory) - Number(info.used_memory)));
    return free.length > 0 ? { usedBytes, freeBytes: Math.min(...free) * shards.length } : { usedBytes };
  }

  close(): Promise<void> {
    this.bus.close();
    return this.router.close();
  }
}

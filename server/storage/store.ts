import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Bus } from './bus.ts';
import { nameDamage } from './damage.ts';
import type { Engine, Listing, StoreAlert, WorldParts, WorldReading, WorldWrite } from './engine.ts';
import { isId, newId } from './ids.ts';
import { type RecordChange, RecordUpdates } from './record-updates.ts';
import { refuseHalfRestored } from './restore-mark.ts';
import type {
  Journal,
  JournalWrite,
  Mark,
  OnDamage,
  Owner,
  PlayerRecord,
  ProcessInfo,
  Pruning,
  Revision,
  RevisionInfo,
  StoredWorld,
  Task,
  TaskChange,
  TaskClaim,
  TaskKind,
  Usage,
  Verdict,
  WholeWorld,
  WorldContents,
  WorldFilter,
  WorldRecord,
} from './store-types.ts';
import { decodeInfos, decodeJournal, decodeOwner, decodePlayer, decodeWorld } from './stores/decode.ts';
import { encodeRevision, encodeWorld, headAt } from './stores/encode.ts';
import { canBeHead } from './stores/layout.ts';
import { indexKeyFor } from './stores/world-index.ts';

export type * from './store-types.ts';

/** A long list is read a page at a time, so that it holds up no commit. */
const PAGE_SIZE = 1000;
const WHOLE: WorldParts = { record: true, owner: true, infos: 'all', bytes: 'head', chunksAfter: 'head' };

function unlessDamaged(error: unknown): undefined {
  if (!hasCode(error, 'save_damaged')) throw error;
}

function requireId(id: string): string {
  if (isId(id)) return id;
  throw new TidekeepError('bad_request', 'An id is up to 64 letters, digits, hyphens and underscores');
}

/**
 * Where players and worlds are kept, on any `Engine`. A write resolves only once it is stored for good. A rejection
 * (`store_unavailable` or `store_full`) leaves the outcome unknown, and the same call is safe to make again. A call
 * that needs a damaged record rejects with `save_damaged`, names it and changes nothing. A damaged world can still
 * be deleted. Text that is no id names nothing, and never reaches the engine.
 */
export class Store {
  /** As of the last `listProcesses`. */
  processCount = 1;
  /** How long the last `getWorld` took, which is one round trip to the store. */
  roundTripMs = 0;
  readonly #engine: Engine;
  readonly #location: string | undefined;
  readonly #updates: RecordUpdates;
  readonly #alerts = new Map<string, StoreAlert>();
  readonly #watchers = new Set<(alert: StoreAlert) => void>();

  constructor(engine: Engine, location?: string) {
    this.#engine = engine;
    this.#location = location;
    this.#updates = new RecordUpdates(engine);
    engine.watch?.((alert) => this.#noteAlert(alert));
  }

  /** What opens this store again, as in another thread. It may hold a password. An engine of a user's own has none. */
  get location(): string | undefined {
    return this.#location;
  }

  /** Carries calls between the processes that serve this store. */
  get bus(): Bus {
    return this.#engine.bus;
  }

  /** Names what fails as one. */
  shardOf(worldId: string): string {
    return this.#engine.shardOf?.(worldId) ?? '';
  }

  /** Those that are active now. */
  get alerts(): StoreAlert[] {
    return [...this.#alerts.values()];
  }

  /** Tells the listener of the active alerts, and then of each change. Returns a function that stops this. */
  watch(listener: (alert: StoreAlert) => void): () => void {
    for (const alert of this.alerts) listener(alert);
    this.#watchers.add(listener);
    return () => void this.#watchers.delete(listener);
  }

  async putPlayer(player: PlayerRecord): Promise<void> {
    await this.#engine.set('players', requireId(player.id), JSON.stringify(player));
  }

  async getPlayer(id: string): Promise<PlayerRecord | undefined> {
    return isId(id) ? decodePlayer(id, await this.#engine.get('players', id)) : undefined;
  }

  /** `change` may run more than once, and may make the player. If it returns nothing or its argument, nothing is written. */
  async updatePlayer(
    id: string,
    change: (player: PlayerRecord | undefined) => PlayerRecord | undefined,
  ): Promise<PlayerRecord | undefined> {
    // A round is lost only to another update that won, so this ends.
    for (;;) {
      const text = isId(id) ? await this.#engine.get('players', id) : undefined;
      const before = decodePlayer(id, text);
      const after = change(before);
      if (!after || after === before) return before;
      if (await this.#engine.set('players', requireId(id), JSON.stringify(after), text?.toString() ?? null))
        return after;
    }
  }

  listPlayerIds(): Promise<string[]> {
    return this.#listAll('players');
  }

  /** False, with nothing changed, when the player is a member of some world. */
  async deletePlayer(id: string): Promise<boolean> {
    if ((await this.listWorldIds(id)).length > 0) return false;
    if (isId(id)) await this.#engine.set('players', id, undefined);
    return true;
  }

  /** False, with nothing changed, when the id is taken. */
  async createWorld(contents: WorldContents): Promise<boolean> {
    return this.#engine.createWorld(requireId(contents.record.id), encodeWorld(contents));
  }

  async getWorld(id: string): Promise<StoredWorld | undefined> {
    const askedAt = performance.now();
    const world = await this.#read(
      id,
      { record: true, owner: true, infos: 'head' },
      'its record or its history',
    );
    if (isId(id)) this.roundTripMs = performance.now() - askedAt;
    return world && decodeWorld(id, world);
  }

  /** Takes one round trip, unless the journal is long. */
  async readWhole(id: string): Promise<WholeWorld | undefined> {
    try {
      const world = await this.#read(id, WHOLE, 'a part of it');
      return world && (await this.#decodeWhole(id, world));
    } catch (error) {
      unlessDamaged(error);
      const world = await this.#read(id, { ...WHOLE, chunksAfter: undefined }, 'its record or its history');
      return world && this.#decodeWhole(id, world);
    }
  }

  /**
   * `change` may run more than once. If it throws, or returns its argument, nothing is written. Giving the record as
   * it was last read saves a round trip, if it is still the same.
   */
  async updateWorld(id: string, change: RecordChange, known?: WorldRecord): Promise<WorldRecord | undefined> {
    return isId(id) ? this.#updates.update(id, change, known) : undefined;
  }

  /**
   * Every world, or those that a filter picks. A filter reads an index, so other worlds cost it nothing. With
   * `partial`, a shard that is away is left out.
   */
  async listWorldIds(filter?: WorldFilter, { partial = false } = {}): Promise<string[]> {
    if (filter === undefined) return this.#listAll('worlds', partial);
    const indexKey = indexKeyFor(filter);
    return indexKey ? this.#listAll({ indexKey }, partial) : [];
  }

  /** A page of the records as they are stored, for a search that parses few of them. One may be on two pages. */
  async scanRecords(kind: 'world' | 'player', cursor?: string): Promise<{ texts: string[]; next?: string }> {
    const page = await this.#engine.list(`${kind}s`, { size: PAGE_SIZE, cursor, withRecords: true });
    return { texts: page.records?.flatMap((text) => text?.toString() ?? []) ?? [], next: page.cursor };
  }

  /** Resolves to whether it deleted a world. With a fence, it does so only if that fence still holds the world. */
  async deleteWorld(id: string, fence?: string): Promise<boolean> {
    return isId(id) && this.#engine.deleteWorld(id, fence);
  }

  /** A server's first heartbeat. Refuses a store that would lose data, is half restored, or admits no more servers. */
  async enlist(process: ProcessInfo): Promise<void> {
    await this.#engine.enlist(process);
    try {
      refuseHalfRestored(await this.readMark('restoring'));
      if (!(await this.readMark('id'))) await this.#engine.set('marks', 'id', newId(), null);
    } catch (error) {
      await this.retire(process.id).catch(() => {});
      throw error;
    }
  }

  /** Keeps all of a process's leases for `LEASE_MS` more, and revives those that nobody took. */
  heartbeat(process: ProcessInfo): Promise<void> {
    return this.#engine.setLease(process.id, process);
  }

  /** Ends a process's leases now. */
  retire(processId: string): Promise<void> {
    return this.#engine.setLease(processId);
  }

  async listProcesses(): Promise<ProcessInfo[]> {
    const processes = await this.#engine.listProcesses();
    this.processCount = processes.length;
    return processes;
  }

  /**
   * Takes a world that has no owner, one whose lease has lapsed or, with `force`, any. Resolves to whoever
   * owns it afterwards, or to nothing when it is missing.
   */
  async acquire(id: string, owner: Owner, { force = false } = {}): Promise<Owner | undefined> {
    return (await this.#acquire(id, owner, force, { owner: true }))?.owner;
  }

  /** `acquire` and `readWhole` in one round trip. There is no `world` if another owns it, or if it is damaged. */
  async acquireAndRead(
    id: string,
    taker: Owner,
    { force = false } = {},
  ): Promise<{ owner: Owner; world?: WholeWorld } | undefined> {
    try {
      const found = await this.#acquire(id, taker, force, WHOLE);
      if (found?.owner !== taker) return found && { owner: found.owner };
      return { owner: taker, world: await this.#decodeWhole(id, found.world) };
    } catch (error) {
      unlessDamaged(error);
      const owner = await this.acquire(id, taker, { force });
      if (owner?.fence !== taker.fence) return owner && { owner };
      return { owner, world: await this.readWhole(id).catch(unlessDamaged) };
    }
  }

  async release(id: string, fence: string): Promise<void> {
    await this.#write(id, { ifFence: fence, owner: null });
  }

  /** One verdict for each write: `duplicate` when the journal already ends at `to`, `gap` when not at `from`. */
  async commit(writes: JournalWrite[]): Promise<Verdict[]> {
    const sound = writes.filter(({ worldId }) => isId(worldId));
    const verdicts = await this.#engine.commit(sound);
    if (sound.length === writes.length) return verdicts;
    return writes.map(({ worldId }) => (isId(worldId) && verdicts.shift()) || 'fenced');
  }

  /** The chunks whose `to` is above `after`, in order. */
  async readJournal(id: string, after: number): Promise<Journal | undefined> {
    return this.#finishJournal(id, await this.#read(id, { chunksAfter: after }, 'its journal'));
  }

  /**
   * `duplicate` when that number is stored; `gap` when a higher one is, or its position is past the journal.
   * `pruning` is done only if it is `stored`.
   */
  async putRevision(id: string, fence: string, revision: Revision, pruning?: Pruning): Promise<Verdict> {
    const { info } = revision;
    const head = canBeHead(info) ? headAt(info) : undefined;
    const isStored = await this.#write(id, {
      ifFence: fence,
      revision: encodeRevision(revision),
      head,
      ...(head && pruning && sparing(info, pruning)),
      canWait: info.kind === 'automatic',
    });
    if (isStored && pruning && !head) await this.prune(id, pruning).catch(() => {});
    if (isStored) return 'stored';
    if (!(await this.#write(id, { ifFence: fence }))) return 'fenced';
    const world = await this.#read(id, { infos: 'all' }, 'its history');
    return world?.infos?.some(([number]) => number === info.revision) ? 'duplicate' : 'gap';
  }

  /** Oldest first. Those whose info is damaged are left out, and stay stored. */
  async listRevisions(id: string, onDamage?: OnDamage): Promise<RevisionInfo[]> {
    const world = await this.#read(id, { infos: 'all' }, 'its history');
    return decodeInfos(id, world?.infos ?? [], onDamage);
  }

  async readRevision(id: string, revision: number): Promise<Uint8Array | undefined> {
    if (!Number.isSafeInteger(revision)) return undefined;
    return (await this.#read(id, { bytes: revision }, 'its history'))?.bytes;
  }

  /** Never drops the head or the journal after it, so it needs no fence. A damaged head leaves everything in place. */
  async prune(id: string, pruning: Pruning): Promise<void> {
    // A round is lost only to a save that was stored meanwhile.
    for (;;) {
      const world = await this.#read(id, { infos: 'head' }, 'its history');
      const [head] = decodeInfos(id, world?.infos ?? []);
      if (!head) return;
      if (await this.#write(id, { ifHead: head.revision, ...sparing(head, pruning), canWait: true })) return;
    }
  }

  changeTasks(changes: TaskChange[]): Promise<void> {
    return this.#engine.changeTasks(changes);
  }

  /** Claims the tasks that are due, the earliest first. Those that are not yet due cost it nothing. */
  claimTasks(kind: TaskKind, claim: TaskClaim): Promise<Task[]> {
    return this.#engine.claimTasks(kind, claim);
  }

  /** Those with these ids, or all of the kind, in no order. */
  readTasks(kind: TaskKind, ids?: string[]): Promise<Task[]> {
    return this.#engine.readTasks(kind, ids);
  }

  async readMark(mark: Mark): Promise<string | undefined> {
    return (await this.#engine.get('marks', mark))?.toString();
  }

  /** With no value, removes it. */
  async writeMark(mark: Mark, value?: string): Promise<void> {
    await this.#engine.set('marks', mark, value);
  }

  usage(): Promise<Usage> {
    return this.#engine.usage();
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  /** `subject` names what was wanted, should the engine find damage. */
  async #read(id: string, parts: WorldParts, subject: string): Promise<WorldReading | undefined> {
    return isId(id) ? this.#engine.readWorld(id, parts).catch(nameDamage(id, subject)) : undefined;
  }

  async #write(id: string, write: WorldWrite): Promise<boolean> {
    return (
      isId(id) && (await this.#engine.writeWorld(id, write).catch(nameDamage(id, 'a part of it'))).isWritten
    );
  }

  async #acquire(id: string, taker: Owner, force: boolean, parts: WorldParts) {
    if (!isId(id)) return undefined;
    const write = { owner: taker, ifFreeFor: force ? undefined : taker.fence };
    // It goes round again only if the owner who was in the way has gone since.
    for (;;) {
      const { isWritten, world } = await this.#engine
        .writeWorld(id, write, parts)
        .catch(nameDamage(id, 'its owner'));
      if (!world) return undefined;
      const owner = isWritten ? taker : decodeOwner(id, world);
      if (owner) return { owner, world };
    }
  }

  async #decodeWhole(id: string, world: WorldReading): Promise<WholeWorld> {
    return {
      ...decodeWorld(id, world),
      revisions: decodeInfos(id, world.infos ?? []),
      headBytes: world.bytes,
      journal: world.chunks && (await this.#finishJournal(id, world)),
    };
  }

  async #finishJournal(id: string, firstPage: WorldReading | undefined): Promise<Journal | undefined> {
    const pages = [firstPage?.chunks ?? []];
    let page = firstPage;
    while (page?.hasMoreChunks) {
      page = await this.#read(id, { chunksAfter: page.chunks?.at(-1)?.to }, 'its journal');
      pages.push(page?.chunks ?? []);
    }
    return page && decodeJournal(id, page, pages.flat());
  }

  async #listAll(listing: Listing, partial = false): Promise<string[]> {
    const ids = new Set<string>();
    let cursor: string | undefined;
    do {
      const page = await this.#engine.list(listing, { size: PAGE_SIZE, cursor, partial });
      for (const id of page.ids) ids.add(id);
      cursor = page.cursor;
    } while (cursor !== undefined);
    return [...ids];
  }

  #noteAlert(alert: StoreAlert): void {
    const key = `${alert.name} ${alert.shard}`;
    if (alert.isActive === this.#alerts.has(key)) return;
    if (alert.isActive) this.#alerts.set(key, alert);
    else this.#alerts.delete(key);
    for (const watcher of this.#watchers) watcher(alert);
  }
}

/** What can be done of a pruning while this revision is the head. */
const sparing = (head: RevisionInfo, { revisions, journalTo = 0 }: Pruning): WorldWrite => ({
  dropRevisions: revisions.filter((revision) => revision !== head.revision),
  trimTo: Math.min(journalTo, head.position),
});

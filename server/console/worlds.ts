import pLimit from 'p-limit';
import type {
  LiveWorldQuery,
  LiveWorlds,
  Page,
  StateLevel,
  StateQuery,
  StoredWorldQuery,
  StoredWorldRow,
  WorldDetail,
  WorldMember,
} from '../../shared/protocol/console.ts';
import { isStoreError, TidekeepError } from '../../shared/protocol/errors.ts';
import type { HistoryEntry } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { describeRevision } from '../accounts/worlds.ts';
import { withOperatorParking, withoutParking } from '../core/parking.ts';
import { rollBack } from '../core/rollback.ts';
import { reportDamage } from '../storage/damage.ts';
import { listSaves, missingWorld, requireWorld } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import type { Store, StoredWorld, WorldRecord } from '../storage/store.ts';
import { tryDecodeRecord } from '../storage/stores/decode.ts';
import type { OperatorConsole } from './console.ts';
import { ASK_MS, firstWorlds, MOST_PEOPLE } from './local-rooms.ts';
import { type Abortable, scan } from './search.ts';
import { stateLevel } from './state-level.ts';
import type { Person } from './world-kind.ts';

/** Longer than a room's hooks are given to finish, with its last save. */
const UNLOAD_MS = 10_000;
const READS_AT_ONCE = 16;

const notRunning = () => new TidekeepError('conflict', 'The world is not running');

/** Those who are connected come first. */
function peopleOf({ ownerId }: WorldRecord, members: Person[], connected: Person[]): WorldMember[] {
  const connectedIds = new Set(connected.map(({ playerId }) => playerId));
  const byId = new Map([...connected, ...members].map((person) => [person.playerId, person]));
  for (const person of connected) byId.set(person.playerId, person);
  return [...byId.values()].slice(0, MOST_PEOPLE).map(({ playerId, name, character }) => ({
    playerId,
    name,
    character,
    isOwner: playerId === ownerId || undefined,
    isConnected: connectedIds.has(playerId),
  }));
}

export class ConsoleWorlds {
  constructor(private readonly operator: OperatorConsole) {}

  get #store(): Store {
    return this.operator.core.store;
  }

  async live(query: LiveWorldQuery): Promise<LiveWorlds> {
    const { answers, silent } = await this.operator.askAll('list', query);
    const worlds = answers.flatMap((answer) => answer.worlds);
    const total = answers.reduce((sum, answer) => sum + answer.total, 0);
    return { worlds: firstWorlds(worlds, query.sort, query.limit), total, silent };
  }

  async stored({ parked, search, ...query }: StoredWorldQuery & Abortable): Promise<Page<StoredWorldRow>> {
    const byId = search && !parked && !query.cursor ? await this.rowsOf([search]) : [];
    if (byId.length > 0) return { rows: byId };
    const { rows, next } = await scan(this.#store, 'world', {
      ...query,
      // A SavedRoom's name is the start of its saveId, which may be longer.
      search: search?.slice(0, limits.worldNameLength),
      field: parked ? 'parked' : undefined,
      decode: tryDecodeRecord,
      textsOf: ({ id, name, game, members }) => [
        id,
        name,
        game,
        ...members.flatMap((member) => [member.name, member.account]),
      ],
    });
    return { rows: await this.rowsOf(rows.map(({ id }) => id)), next };
  }

  /** Leaves out those that are gone or damaged. */
  async rowsOf(ids: string[]): Promise<StoredWorldRow[]> {
    const read = (id: string) => this.#store.getWorld(id).catch(reportDamage(() => {}));
    return (await pLimit(READS_AT_ONCE).map(ids, read)).flatMap((stored) =>
      stored ? this.#rowOf(stored) : [],
    );
  }

  async detail(id: string): Promise<WorldDetail> {
    const stored = await requireWorld(this.#store, id);
    const { record, head, owner } = stored;
    const kind = this.operator.findKind(record);
    const [room, revisions] = await Promise.all([
      owner?.roomId ? this.operator.calls.call(owner.processId, ASK_MS, 'world', id) : undefined,
      listSaves(this.#store, id),
    ]);
    // A save that does not open is the very one whose history the operator needs.
    const unlessStoreAway = (error: unknown) => (isStoreError(error) ? Promise.reject(error) : []);
    const members = room?.members ?? (await kind?.members(stored).catch(unlessStoreAway)) ?? [];
    return {
      ...this.#rowOf(stored),
      createdAt: record.createdAt,
      parked: record.parked,
      processId: owner?.processId,
      live: room?.live,
      endsWhenClosed: kind?.endsWhenClosed?.(stored) ?? false,
      canMove: kind?.canMove ?? false,
      summary: head.summary,
      people: peopleOf(record, members, room?.connected ?? []),
      history: revisions.map(describeRevision).reverse(),
    };
  }

  async state(id: string, query: StateQuery): Promise<StateLevel> {
    const stored = await requireWorld(this.#store, id);
    const { owner, record } = stored;
    const live =
      owner?.roomId && (await this.operator.calls.call(owner.processId, ASK_MS, 'state', id, query));
    if (live) return live;
    const { state, savedAt } = await this.operator.requireKind(record).storedState(stored);
    return { ...stateLevel(state, query), savedAt };
  }

  /** The record is marked first, so that the players who are sent on cannot load the world again. */
  async park(id: string, reason?: string): Promise<void> {
    if (!(await this.#store.updateWorld(id, (record) => withOperatorParking(record, reason))))
      throw missingWorld();
    const { owner } = await requireWorld(this.#store, id);
    if (!owner?.roomId || (await this.operator.calls.call(owner.processId, UNLOAD_MS, 'unload', id))) return;
    // Its process does not let go, so it is fenced off. The journal holds all that its players saw.
    const taker = { processId: this.operator.core.processId, fence: newId() };
    await this.#store.acquire(id, taker, { force: true });
    await this.#store.release(id, taker.fence);
  }

  async unpark(id: string): Promise<void> {
    const { record } = await requireWorld(this.#store, id);
    if (record.parked === undefined) throw new TidekeepError('conflict', 'The world is not parked');
    await this.#store.updateWorld(id, withoutParking);
    await this.#unparked(id);
  }

  async close(id: string): Promise<void> {
    const { owner } = await requireWorld(this.#store, id);
    if (!owner?.roomId) throw notRunning();
    const wasOpen = await this.operator.calls.call(owner.processId, UNLOAD_MS, 'close', id);
    if (wasOpen === false) throw notRunning();
    if (!wasOpen)
      throw new TidekeepError('unreachable', "The world's process does not answer. Park it instead");
  }

  async rollBack(id: string, revision: number): Promise<HistoryEntry> {
    const stored = await requireWorld(this.#store, id);
    const kind = this.operator.requireKind(stored.record).rollback(stored.record);
    const made = await rollBack(this.#store, kind, id, revision, 'The operator');
    await this.#tellFormerOwner(stored);
    if (stored.record.parked !== undefined) await this.#unparked(id);
    return describeRevision(made);
  }

  async delete(id: string): Promise<void> {
    const stored = await this.#store.getWorld(id).catch(reportDamage(() => {}));
    if (!(await this.#store.deleteWorld(id))) throw missingWorld();
    if (stored) await this.#tellFormerOwner(stored);
  }

  async #unparked(id: string): Promise<void> {
    const stored = await requireWorld(this.#store, id);
    if (stored.record.parked === undefined) await this.operator.findKind(stored.record)?.unparked?.(stored);
  }

  async #tellFormerOwner({ record, owner }: StoredWorld): Promise<void> {
    if (owner?.roomId) await this.operator.calls.call(owner.processId, ASK_MS, 'checkLease', record.id);
  }

  #rowOf(stored: StoredWorld): StoredWorldRow {
    const { record, head, owner } = stored;
    const { id, game, name, parked } = record;
    return {
      id,
      game,
      name,
      state: parked !== undefined ? 'parked' : owner?.roomId ? 'live' : 'saved',
      bytes: head.bytes,
      members: this.operator.findKind(record)?.memberCount(stored) ?? record.members.length,
      savedAt: head.savedAt,
    };
  }
}

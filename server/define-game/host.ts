import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { matchMaker } from '@colyseus/core';
import type { Logger } from 'pino';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { keepLeases } from '../core/lease.ts';
import { refuseParked } from '../core/load-attempts.ts';
import { Loop, type Turn } from '../core/loop.ts';
import { requireWorld } from '../storage/history.ts';
import { newId } from '../storage/ids.ts';
import { refuseTooNew, versionOf } from '../storage/migrations.ts';
import type { Owner, Store, StoredWorld } from '../storage/store.ts';
import { answerCalls, callOwner, sweepListings } from './cluster.ts';
import { type Game, requireGame } from './define-game.ts';
import { type OwnedWorld, openOwned, type Surroundings } from './owned-world.ts';
import { Quotas } from './quotas.ts';
import type { Ticket } from './world-room.ts';

export interface HostOptions {
  store: Store;
  games: readonly Game[];
  log: Logger;
  /** Names the page's build, so that open pages reload when they meet another. */
  build: string;
}

interface HostEvents {
  turn: [Turn];
  loaded: [elapsedMs: number];
  saved: [elapsedMs: number];
  refused: [];
}

/** Where a new room can go, and whether the store has space. */
interface Admission {
  isFull(): boolean;
  /** Ids of processes, the best first. */
  othersWithRoom(): Promise<string[]>;
  isStoreBrimming(): Promise<boolean>;
}

/** How long a join waits for a world that is changing hands, which is less than clients wait for the join. */
const SEAT_PATIENCE_MS = 1500;
const POLL_MS = 25;
const SWEEP_MS = 5000;
const WAITING = Symbol('waiting');

const serverFull = () => new TidekeepError('server_full', 'The server is full. Try again in a few minutes');

/** One process's worlds. It sees to it that a join, through whichever process, reaches the one live room. */
export class Host extends EventEmitter<HostEvents> {
  readonly store: Store;
  readonly games: readonly Game[];
  readonly loop: Loop;
  readonly quotas = new Quotas();
  draining = false;
  loadingCount = 0;
  /** Goes out with each heartbeat, for operators. */
  report: () => unknown = () => undefined;
  admission: Admission = {
    isFull: () => false,
    othersWithRoom: async () => [],
    isStoreBrimming: async () => false,
  };
  readonly #around: Surroundings;
  /** From before a world is acquired until after it is released. Nothing, if another process was quicker. */
  readonly #claims = new Map<string, Promise<OwnedWorld | undefined>>();
  #endLeases = async () => {};
  #sweeper: NodeJS.Timeout | undefined;

  constructor({ store, games, log, build }: HostOptions) {
    super();
    this.store = store;
    this.games = games;
    this.loop = new Loop(store, {
      turned: (turn) => this.emit('turn', turn),
      storeLost: (err) => log.error({ err }, 'the store is away, so play is paused'),
      storeBack: () => log.info('the store is back'),
    });
    this.#around = {
      store,
      log,
      loop: this.loop,
      releaseOf: (game) => `${versionOf(game)}.${game.rulesVersion}.${build}`,
      quotas: this.quotas,
      isStoreBrimming: () => this.admission.isStoreBrimming(),
      saved: (elapsedMs) => this.emit('saved', elapsedMs),
    };
  }

  get worldCount(): number {
    return this.#claims.size;
  }

  /** The first step of starting: it fails if the store is unsafe, or is another server's. */
  async enlist(): Promise<void> {
    const describe = () => ({ id: matchMaker.processId, report: this.report() });
    await this.store.enlist(describe());
    this.#endLeases = keepLeases(this.store, describe);
  }

  /** `address` is where this process listens, for seats that another hands out when there is no public URL. */
  async start(address: string): Promise<void> {
    await answerCalls(
      {
        seat: async (id, ticket) => {
          const seat = await this.#trySeatHere(await requireWorld(this.store, id), ticket);
          return seat && { publicAddress: address, ...seat };
        },
        checkMembers: async (id) => (await this.#claims.get(id))?.room.checkMembers(),
      },
      this.#around.log,
    );
    const sweep = () => void sweepListings(this.store).catch(() => {});
    if (this.store.redisUrl) {
      this.#sweeper = setInterval(sweep, SWEEP_MS);
      sweep();
    }
  }

  gameOf({ record }: StoredWorld): Game {
    return requireGame(this.games, record.game);
  }

  /** Throws if this process could not run the world, before anything about it is changed. */
  requirePlayable(stored: StoredWorld): Game {
    const game = this.gameOf(stored);
    refuseTooNew(game, stored.head.gameVersion);
    refuseParked(stored.record);
    return game;
  }

  async requireReady(): Promise<void> {
    if (this.draining) throw new TidekeepError('moving', 'The server is stopping');
    if (this.loop.waitingForStore)
      throw new TidekeepError('store_unavailable', 'The store is not taking ticks');
    await this.store.listProcesses();
  }

  /** A seat in the world's live room, which is loaded here if there is none. */
  async seat(id: string, ticket: Ticket): Promise<Seat> {
    const deadline = performance.now() + SEAT_PATIENCE_MS;
    while (!this.draining) {
      const seat = await this.#trySeat(id, ticket, deadline);
      if (seat) return seat;
      if (performance.now() > deadline) break;
      await sleep(POLL_MS);
    }
    throw new TidekeepError('moving', 'The world is moving to another room. Try again');
  }

  /** Tells a world's room, wherever it is, that its members have changed. */
  async membersChanged(id: string): Promise<void> {
    const owner = (await this.store.getWorld(id))?.owner;
    if (owner?.roomId) await callOwner(owner.processId, SEAT_PATIENCE_MS, 'checkMembers', id).catch(() => {});
  }

  /** Saves and releases every world, and sends its clients on. False unless every last save was stored in time. */
  async drain(timeoutMs: number): Promise<boolean> {
    this.draining = true;
    clearInterval(this.#sweeper);
    const deadline = AbortSignal.timeout(timeoutMs);
    const closing = [...this.#claims.values()].map(async (claim) => {
      const owned = await claim.catch(() => undefined);
      owned?.world.close(deadline);
      const ending = await owned?.ended;
      return !ending || ending.reason === 'fenced' || (ending.reason === 'closed' && ending.saved);
    });
    const saved = await Promise.race([Promise.all(closing), once(deadline, 'abort').then(() => [false])]);
    this.loop.abandon();
    await this.#endLeases();
    return saved.every(Boolean);
  }

  async #trySeat(id: string, ticket: Ticket, deadline: number): Promise<Seat | undefined> {
    const stored = await requireWorld(this.store, id);
    const { owner } = stored;
    if (!owner && !this.#claims.has(id) && this.admission.isFull()) return this.#passOn(id, ticket);
    if (!owner || owner.processId === matchMaker.processId) return this.#trySeatHere(stored, ticket);
    return owner.roomId ? this.#askOwner(id, owner, ticket, deadline) : undefined;
  }

  async #trySeatHere(stored: StoredWorld, ticket: Ticket): Promise<Seat | undefined> {
    const { id } = stored.record;
    const owned = await (this.#claims.get(id) ?? this.#loadFor(ticket, stored));
    // A room that has lost its world finds out on its next commit, and until then must seat nobody.
    const { owner } = await requireWorld(this.store, id);
    return owned && owner?.fence === owned.world.fence ? owned.room.reserve(ticket) : undefined;
  }

  /** A load that fails is not counted, so that players who wait for a store or a free place are not put off. */
  async #loadFor(ticket: Ticket, stored: StoredWorld): Promise<OwnedWorld | undefined> {
    const refund = await this.quotas.spendWork(ticket, stored.head);
    let owned: OwnedWorld | undefined;
    try {
      if (!this.draining) owned = await (this.#claims.get(stored.record.id) ?? this.#claim(stored));
      return owned;
    } finally {
      if (!owned) refund();
    }
  }

  async #passOn(id: string, ticket: Ticket): Promise<Seat | undefined> {
    for (const processId of await this.admission.othersWithRoom()) {
      try {
        return await callOwner(processId, SEAT_PATIENCE_MS, 'seat', id, ticket);
      } catch (error) {
        if (!hasCode(error, 'server_full')) throw error;
      }
    }
    this.emit('refused');
    throw serverFull();
  }

  /** A dead or frozen owner never answers, so this watches its lease while it waits. */
  async #askOwner(id: string, owner: Owner, ticket: Ticket, deadline: number): Promise<Seat | undefined> {
    const call = callOwner(owner.processId, SEAT_PATIENCE_MS, 'seat', id, ticket);
    call.catch(() => {});
    do {
      const seat = await Promise.race([call, sleep(2 * POLL_MS, WAITING)]);
      if (seat !== WAITING) return seat;
    } while (performance.now() < deadline && (await this.store.getWorld(id))?.owner?.fence === owner.fence);
    return undefined;
  }

  #claim(stored: StoredWorld): Promise<OwnedWorld | undefined> {
    const game = this.requirePlayable(stored);
    if (this.admission.isFull()) throw serverFull();
    const { id } = stored.record;
    const started = performance.now();
    const owner = { processId: matchMaker.processId, fence: newId(), roomId: newId() };
    const acquire = async () => {
      // Still ours if a release failed, and our heartbeat would keep it so for ever.
      if (stored.owner?.processId === owner.processId) await this.store.release(id, stored.owner.fence);
      if ((await this.store.acquire(id, owner))?.fence !== owner.fence) return undefined;
      const owned = await openOwned(this.#around, game, id, owner);
      this.emit('loaded', performance.now() - started);
      return owned;
    };
    this.loadingCount++;
    const claim = acquire().finally(() => this.loadingCount--);
    this.#claims.set(id, claim);
    const forget = () => this.#claims.delete(id);
    claim.then((owned) => owned?.ended).then(forget, forget);
    return claim;
  }
}

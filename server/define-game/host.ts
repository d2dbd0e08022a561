import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Seat } from '../../shared/protocol/http.ts';
import { seatAddress } from '../colyseus/socket-transport.ts';
import { Balancer } from '../core/balancer.ts';
import { Calls } from '../core/calls.ts';
import type { Core } from '../core/core.ts';
import { refuseParked } from '../core/load-attempts.ts';
import { requireWorld } from '../storage/history.ts';
import { hashSecret, newId } from '../storage/ids.ts';
import { refuseTooNew, versionOf } from '../storage/migrations.ts';
import type { Owner, Store, StoredWorld, WorldRecord } from '../storage/store.ts';
import { ColdJoins } from './cold-joins.ts';
import { type Game, requireGame } from './define-game.ts';
import { EmptyWorlds } from './empty-worlds.ts';
import { openWorld } from './open-world.ts';
import { QuickPlay } from './quick-play.ts';
import { Quotas, type Spender } from './quotas.ts';
import { rehearser } from './rehearse.ts';
import type { Ticket } from './room-seats.ts';
import type { WorldRoom } from './world-room.ts';

export interface HostOptions {
  core: Core;
  games: readonly Game[];
  log: Logger;
  /** Names the page's build, so that open pages reload when they meet another. */
  build: string;
  /** Whether worlds are shared out evenly between this process and the store's others. */
  balance: boolean;
}

interface HostEvents {
  loaded: [elapsedMs: number];
  refused: [];
}

/** Whether a new room can go here. */
interface Admission {
  isFull(): boolean;
}

/** What one process asks of a world's owner. */
interface OwnerCalls {
  seat(worldId: string, ticket: Ticket): Promise<Seat | undefined>;
  checkMembers(worldId: string): Promise<void>;
}

/** A world of this process, from before its lease is taken until after that is released. */
interface Local {
  /** Nothing, if another process was quicker. */
  room: Promise<WorldRoom | undefined>;
  game: string;
  /** Set once it has loaded. */
  loaded?: { room: WorldRoom; fence: string };
}

/** How long a join waits for a world that is changing hands, which is less than clients wait for the join. */
const SEAT_PATIENCE_MS = 1500;
const POLL_MS = 25;
const WAITING = Symbol('waiting');
/** The server's own loads count against no quota. */
const SERVER: Spender = { address: '', unlimited: true };

const serverFull = () => new TidekeepError('server_full', 'The server is full. Try again in a few minutes');

/** One process's games. It sees to it that a join, through whichever process, reaches a world's one live room. */
export class Host extends EventEmitter<HostEvents> {
  readonly core: Core;
  readonly store: Store;
  readonly games: readonly Game[];
  readonly quotas = new Quotas();
  readonly quickPlay: QuickPlay;
  loadingCount = 0;
  admission: Admission = { isFull: () => false };
  readonly #worlds = new Map<string, Local>();
  readonly #coldJoins: ColdJoins;
  readonly #calls: Calls<OwnerCalls>;
  readonly #stopped = new AbortController();
  #address = '';

  constructor(private readonly options: HostOptions) {
    super();
    const { core, games, log } = options;
    this.core = core;
    this.store = core.store;
    this.games = games;
    this.quickPlay = new QuickPlay(core, games, log);
    core.on('storeLost', (err) => log.error({ err }, 'the store is away, so play is paused'));
    core.on('storeBack', () => log.info('the store is back'));
    core.store.watch(({ message, isActive, ...facts }) => log[isActive ? 'warn' : 'info'](facts, message));
    const seat = (stored: StoredWorld, ticket: Ticket) => {
      if (this.#worlds.has(stored.record.id) || !this.admission.isFull())
        return this.#seatHere(stored, ticket);
      this.emit('refused');
      throw serverFull();
    };
    const seatForOther = this.#seatForOther.bind(this);
    this.#coldJoins = new ColdJoins(core, { seat, seatForOther }, SEAT_PATIENCE_MS);
    this.#calls = new Calls<OwnerCalls>('tidekeep', core, {
      seat: async (id, ticket) => this.#seatForOther(await requireWorld(this.store, id), ticket),
      checkMembers: async (id) => (await this.#worlds.get(id)?.room)?.checkMembers(),
    });
  }

  get worldCount(): number {
    return this.#worlds.size;
  }

  /** Those that have loaded. */
  get rooms(): WorldRoom[] {
    return [...this.#worlds.values()].flatMap(({ loaded }) => loaded?.room ?? []);
  }

  get isStopping(): boolean {
    return this.core.stopping !== undefined;
  }

  /** `address` is where this process listens, for seats that another hands out when there is no public URL. */
  async start(address: string): Promise<void> {
    this.#address = address;
    await Promise.all([this.#calls.listen(), this.#coldJoins.listen(), this.quickPlay.listen()]);
    const releases = this.games.map((game) => `${game.id} ${this.releaseOf(game)}`);
    await this.core.placement.serve({
      versions: Object.fromEntries(this.games.map((game) => [game.id, versionOf(game)])),
      release: this.options.balance ? hashSecret(String(releases.sort())) : undefined,
      isFull: () => this.admission.isFull(),
      gameOf: (id) => {
        const local = this.#worlds.get(id);
        return local?.loaded && local.game;
      },
      rehearse: rehearser(this.store, this.games),
      takeOver: async (stored) =>
        !this.#worlds.has(stored.record.id) && !!(await this.#load(stored, { force: true }).room),
    });
    void new Balancer(this.core.placement).run(this.#stopped.signal);
    for (const game of this.games)
      if (game.open) void new EmptyWorlds(this, game, this.options.log).run(this.#stopped.signal);
  }

  findGame(record: WorldRecord): Game | undefined {
    return this.games.find(({ id }) => id === record.game);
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
    if (this.isStopping) throw new TidekeepError('moving', 'The server is stopping');
    if (this.core.loop.isStoreDown)
      throw new TidekeepError('store_unavailable', 'The store is not taking ticks');
    await this.store.listProcesses();
  }

  /** A seat in the world's live room: find its owner, or else have the lightest process load it, and then reserve the seat. */
  async seat(asRead: StoredWorld, ticket: Ticket): Promise<Seat> {
    const { id } = asRead.record;
    const deadline = performance.now() + SEAT_PATIENCE_MS;
    for (let stored = asRead; !this.isStopping; stored = await requireWorld(this.store, id)) {
      const { owner } = stored;
      let seat: Seat | undefined;
      if (owner && owner.processId !== this.core.processId)
        seat = await this.#askOwner(id, owner, ticket, deadline);
      else if (!owner && !this.#worlds.has(id)) seat = await this.#coldJoins.seat(stored, ticket);
      else seat = await this.#seatHere(stored, ticket);
      // Another worker of this server is reached at whatever address the client has used for this one.
      if (seat)
        return seat.publicAddress === this.#address ? { ...seat, publicAddress: seatAddress() } : seat;
      // The first look may have been spent waiting for another player's load, after which the world is there.
      if (stored !== asRead && performance.now() > deadline) break;
      await sleep(POLL_MS);
    }
    throw new TidekeepError('moving', 'The world is moving to another room. Try again');
  }

  /** Tells a world's room, wherever it is, that its members have changed. */
  async membersChanged(id: string): Promise<void> {
    const stored = await this.store.getWorld(id);
    if (stored) await this.recordChanged(stored);
  }

  /** Has the room that ran a world when it was read look at it again. An idle room would take long to notice a change. */
  async recordChanged({ record: { id }, owner }: StoredWorld): Promise<void> {
    if (owner?.roomId)
      await this.#calls.call(owner.processId, SEAT_PATIENCE_MS, 'checkMembers', id).catch(() => {});
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** The world's room in this process, loaded if need be. Nothing, if another process has the world. */
  async liveHere(stored: StoredWorld, ticket: Ticket = SERVER): Promise<WorldRoom | undefined> {
    const room = await this.#roomHere(stored, ticket);
    if (!ticket.watching) await room?.beforeRules();
    return room;
  }

  async #roomHere(stored: StoredWorld, spender: Spender): Promise<WorldRoom | undefined> {
    const local = this.#worlds.get(stored.record.id);
    // A room that has lost its world finds out on its next commit, and until then must seat nobody.
    if (!local?.loaded || local.loaded.fence === stored.owner?.fence)
      return local?.room ?? this.#loadFor(spender, stored);
    local.loaded.room.world.owned.hurry({ check: true });
    return undefined;
  }

  async #seatHere(stored: StoredWorld, ticket: Ticket): Promise<Seat | undefined> {
    return (await this.liveHere(stored, ticket))?.reserve(ticket);
  }

  async #seatForOther(stored: StoredWorld, ticket: Ticket): Promise<Seat | undefined> {
    const seat = await this.#seatHere(stored, ticket);
    return seat && { publicAddress: this.#address, ...seat };
  }

  releaseOf(game: Game): string {
    return `${versionOf(game)}.${game.rulesVersion}.${this.options.build}`;
  }

  /** A load that fails is not counted, so that players who wait for a store or a free place are not put off. */
  async #loadFor(spender: Spender, stored: StoredWorld): Promise<WorldRoom | undefined> {
    const refund = await this.quotas.spendWork(spender, stored.head);
    let room: WorldRoom | undefined;
    try {
      room = await (this.#worlds.get(stored.record.id) ?? this.#load(stored)).room;
      return room;
    } finally {
      if (!room) refund();
    }
  }

  #load(stored: StoredWorld, { force = false } = {}): Local {
    const game = this.requirePlayable(stored);
    if (this.admission.isFull()) throw serverFull();
    const { id } = stored.record;
    const { log } = this.options;
    const started = performance.now();
    const forget = () => this.#worlds.delete(id);
    const open = async () => {
      const roomId = newId();
      const acquiring = this.core.acquire(stored, roomId, { force });
      acquiring.then((lease) => lease?.released).then(forget, forget);
      const lease = await acquiring;
      if (!lease) return undefined;
      const release = this.releaseOf(game);
      const room = await openWorld({ game, lease, roomId, release, log, quotas: this.quotas });
      local.loaded = { room, fence: lease.fence };
      this.emit('loaded', performance.now() - started);
      return room;
    };
    this.loadingCount++;
    const local: Local = { game: game.id, room: open().finally(() => this.loadingCount--) };
    this.#worlds.set(id, local);
    return local;
  }

  /** A dead or frozen owner never answers, so this watches its lease while it waits. A tool that holds one has no room. */
  async #askOwner(id: string, owner: Owner, ticket: Ticket, deadline: number): Promise<Seat | undefined> {
    if (!owner.roomId) return undefined;
    const call = this.#calls.call(owner.processId, SEAT_PATIENCE_MS, 'seat', id, ticket);
    call.catch(() => {});
    do {
      const seat = await Promise.race([call, sleep(2 * POLL_MS, WAITING)]);
      if (seat !== WAITING) return seat;
    } while (performance.now() < deadline && (await this.store.getWorld(id))?.owner?.fence === owner.fence);
    if (performance.now() < deadline) this.core.placement.peers.passOver(owner.processId);
    return undefined;
  }
}

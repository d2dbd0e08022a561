// Which process runs a world: where a new one goes, and how a live one moves.
import { setTimeout as sleep } from 'node:timers/promises';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { requireWorld } from '../storage/history.ts';
import type { StoredWorld } from '../storage/store.ts';
import type { Weighed } from './balance.ts';
import { Calls } from './calls.ts';
import type { Core } from './core.ts';
import type { Lease } from './lease.ts';
import { type Peer, Peers, type Standing } from './peers.ts';
import { Workload } from './workload.ts';

/** The kind of world whose clients ask anew where it is when they lose it, and which can therefore move. */
export interface MovableWorlds extends Pick<Standing, 'versions' | 'release'> {
  isFull(): boolean;
  /** Of a world of this kind that has loaded here. */
  gameOf(id: string): string | undefined;
  /** Goes through the work of a load without keeping the result, if this process has yet to load a world of its game. */
  rehearse(id: string, game: string): Promise<void>;
  /** Loads a world whose owner has stopped it, and keeps its lease for this process to take. */
  takeOver(stored: StoredWorld): Promise<boolean>;
}

/** A world that one process would like another to run. */
export interface Offer extends Weighed {
  /** It is declined if the taker would then weigh more than this. */
  most?: number;
}

interface MoveOptions extends Pick<Offer, 'most'> {
  /** By default, the lightest other process. */
  to?: string;
  isPinned?: boolean;
}

interface PlacementCalls {
  greet(processId: string, standing: Standing): Standing;
  drain(isDrained: boolean): Promise<true>;
  move(id: string, to: string | null): Promise<string>;
  expect(offer: Offer, game: string): Promise<{ isAccepted: boolean; standing: Standing }>;
  take(world: Weighed, fence: string, isPinned: boolean): Promise<boolean>;
}

const ASK_MS = 1500;
/** Longer than a last save and a load, even of the largest world. */
const MOVE_MS = 15_000;

const SAVED_ROOMS_STAY =
  'A SavedRoom cannot move while its process runs, because its clients would dial the same process again';

const noAnswer = (processId: string) =>
  new TidekeepError('moving', `The process ${processId} did not answer. Try again`);

export class Placement {
  readonly peers = new Peers();
  readonly workload: Workload;
  isDrained = false;
  #worlds: MovableWorlds | undefined;
  readonly #calls: Calls<PlacementCalls>;
  /** Worlds that an operator has sent here, which are not sent away again for balance. */
  readonly #pinned = new WeakSet<Lease>();
  readonly #leaving = new Set<string>();

  constructor(private readonly core: Core) {
    this.workload = new Workload(core.leases);
    this.#calls = new Calls<PlacementCalls>('placement', core, {
      greet: (processId, standing) => {
        this.peers.heard(processId, standing);
        return this.standing;
      },
      drain: (isDrained) => this.#drainHere(isDrained),
      move: (id, to) => this.moveFromHere(id, { to: to ?? undefined, isPinned: true }),
      expect: (...args) => this.#expect(...args),
      take: (...args) => this.#take(...args),
    });
  }

  get standing(): Standing {
    const { isDrained } = this;
    const { weight } = this.workload;
    const { versions = {}, release } = this.#worlds ?? {};
    return { weight, takesWorlds: this.#takesWorlds, isDrained, versions, release };
  }

  /** Those that could move now. */
  get movable(): Weighed[] {
    return [...this.core.leases.values()]
      .filter(({ id }) => this.#worlds?.gameOf(id) && !this.#leaving.has(id))
      .filter((lease) => this.isDrained || !this.#pinned.has(lease))
      .map((lease) => ({ id: lease.id, weight: this.workload.weightOf(lease) }));
  }

  /** The processes with which this one shares worlds out, the lightest first. */
  get equals(): Peer[] {
    const release = this.#worlds?.release;
    return this.peers.all.filter((peer) => peer.takesWorlds && release && peer.release === release);
  }

  listen(): Promise<void> {
    return this.#calls.listen();
  }

  /** From now on this process takes such worlds. */
  async serve(worlds: MovableWorlds): Promise<void> {
    this.#worlds = worlds;
    await this.announce();
  }

  /** Tells the others of a change at once, and hears how they stand. It does not wait for one that is frozen. */
  async announce(): Promise<void> {
    for (const { id } of await this.refresh().catch(() => [])) {
      void this.#calls
        .call(id, ASK_MS, 'greet', this.core.processId, this.standing)
        .then((standing) => standing && this.peers.heard(id, standing));
    }
  }

  /** Reads the other processes from the store. */
  async refresh() {
    const others = (await this.core.processes()).filter(({ id }) => id !== this.core.processId);
    this.peers.read(others);
    return others;
  }

  /** The processes that could run a game's worlds as this one saves them, the lightest first. */
  takersOf(game: string): Peer[] {
    const version = this.#worlds?.versions[game] ?? 0;
    return this.peers.all.filter(
      ({ takesWorlds, versions }) => takesWorlds && (versions[game] ?? -1) >= version,
    );
  }

  /** The processes to which a world that is about to load should be offered, in turn, before it loads here. */
  async betterHomes(id: string, game: string): Promise<{ peer: Peer; offer: Offer }[]> {
    if (!this.#takesWorlds) {
      if (this.takersOf(game).length === 0) await this.#lookAgain();
      return this.takersOf(game).map((peer) => ({ peer, offer: { id, weight: 1 } }));
    }
    const [lightest] = this.equals;
    const most = this.workload.weight;
    if (!lightest || lightest.weight + 1 > most) {
      this.accept({ id, weight: 1 });
      return [];
    }
    lightest.weight++;
    return [{ peer: lightest, offer: { id, weight: 1, most } }];
  }

  /** If this process will take the world, it counts it as its own from now on. */
  accept({ id, weight, most = Number.POSITIVE_INFINITY }: Offer): boolean {
    if (this.workload.includes(id)) return this.#takesWorlds;
    if (!this.#takesWorlds || this.workload.weight + weight > most) return false;
    this.workload.expect({ id, weight });
    return true;
  }

  /** Moves a live world, from whichever process, to `to` or else to the lightest other. Resolves to its new process. */
  async move(id: string, to?: string): Promise<string> {
    const { owner } = await requireWorld(this.core.store, id);
    if (!owner?.roomId)
      throw new TidekeepError('conflict', 'The world is not running, so there is nothing to move');
    if (owner.processId === to) return to;
    const taker = await this.#calls.call(owner.processId, MOVE_MS, 'move', id, to ?? null);
    if (!taker) throw noAnswer(owner.processId);
    return taker;
  }

  /** A drained process hands its worlds to the others and takes none while another can. It goes on answering requests. */
  async drain(processId: string, isDrained: boolean): Promise<void> {
    if (!(await this.core.processes()).some(({ id, placement }) => id === processId && placement))
      throw new TidekeepError('not_found', 'No such process is running');
    if (!(await this.#calls.call(processId, ASK_MS, 'drain', isDrained))) throw noAnswer(processId);
  }

  async moveFromHere(id: string, { to, most, isPinned = false }: MoveOptions = {}): Promise<string> {
    const lease = this.core.leases.get(id);
    const game = this.#worlds?.gameOf(id);
    if (!lease?.world || this.#leaving.has(id))
      throw new TidekeepError('moving', 'The world is loading, closing or moving already. Try again');
    if (!game) throw new TidekeepError('conflict', SAVED_ROOMS_STAY);
    if (this.core.loop.waitingForStore)
      throw new TidekeepError('store_unavailable', 'A world cannot move while the store is away');
    this.#leaving.add(id);
    try {
      const world = { id, weight: this.workload.weightOf(lease) };
      const taker = await this.#findTaker(game, { ...world, most }, to);
      let isTaken: boolean | undefined;
      // The lease goes straight to the taker, so that no returning player can load the world elsewhere meanwhile.
      lease.beforeRelease = async () => {
        isTaken = await this.#calls
          .call(taker, ASK_MS, 'take', world, lease.fence, isPinned)
          .catch(() => false);
      };
      await lease.handOver();
      if (isTaken || (await this.core.store.getWorld(id))?.owner?.processId === taker) return taker;
      throw new TidekeepError(
        'moving',
        `The process ${taker} did not take the world. Nothing is lost, and it loads again as its players return`,
      );
    } finally {
      this.#leaving.delete(id);
    }
  }

  get #takesWorlds(): boolean {
    return !!this.#worlds && !this.isDrained && !this.core.stopping && !this.#worlds.isFull();
  }

  /**
   * Comes before a refusal. A process that said a moment ago that it was full may have room by now, so the store is
   * believed instead. If the store is the one that is behind, that only costs an offer which is declined.
   */
  async #lookAgain(): Promise<void> {
    this.peers.forgetHeard();
    await this.refresh();
  }

  /** A process's first load is slow, so that is got over with while the world still plays. A failure shows in the real load. */
  async #expect(offer: Offer, game: string) {
    const isAccepted = this.accept(offer);
    if (isAccepted)
      await Promise.race([this.#worlds?.rehearse(offer.id, game).catch(() => {}), sleep(ASK_MS / 2)]);
    return { isAccepted, standing: this.standing };
  }

  /** A world stops only once its taker has shown that it is alive and willing. */
  async #findTaker(game: string, offer: Offer, wanted: string | undefined): Promise<string> {
    const candidates = () => this.takersOf(game).filter(({ id }) => id === (wanted ?? id));
    if (candidates().length === 0) await this.#lookAgain();
    for (const peer of candidates()) {
      peer.weight += offer.weight;
      const reply = await this.#calls.call(peer.id, ASK_MS, 'expect', offer, game);
      if (reply) this.peers.heard(peer.id, reply.standing);
      else this.peers.passOver(peer.id);
      if (reply?.isAccepted) return peer.id;
    }
    const who = wanted ? `The process ${wanted} cannot` : 'No other process can';
    throw new TidekeepError(
      'conflict',
      `${who} take the world. That needs one that is running this game, and is not full, drained or older`,
    );
  }

  async #take({ id, weight }: Weighed, fence: string, isPinned: boolean): Promise<boolean> {
    try {
      const stored = await requireWorld(this.core.store, id);
      if (stored.owner?.fence !== fence || !(await this.#worlds?.takeOver(stored))) return false;
      const lease = this.core.leases.get(id);
      if (lease) this.workload.arrived(lease, weight);
      if (lease && isPinned) this.#pinned.add(lease);
      return true;
    } finally {
      this.workload.stopExpecting(id);
    }
  }

  async #drainHere(isDrained: boolean): Promise<true> {
    if (isDrained && !this.isDrained) {
      if (!this.#worlds) throw new TidekeepError('conflict', `${SAVED_ROOMS_STAY}. Stop the process instead`);
      await this.#lookAgain();
      if (!Object.keys(this.#worlds.versions).some((game) => this.takersOf(game).length > 0))
        throw new TidekeepError('conflict', 'No other process could take its worlds');
    }
    this.isDrained = isDrained;
    await this.announce();
    return true;
  }
}

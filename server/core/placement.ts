// Which process runs a world: where a new one goes, and how a live one moves.
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { LEASE_MS } from '../../shared/protocol/time.ts';
import { requireWorld } from '../storage/history.ts';
import type { StoredWorld } from '../storage/store.ts';
import { type Weighed, weightOfCost } from './balance.ts';
import { Calls } from './calls.ts';
import type { Core } from './core.ts';
import type { Lease } from './lease.ts';
import { type Peer, Peers, type Standing } from './peers.ts';

/** The kind of world whose clients ask anew where it is when they lose it, and which can therefore move. */
export interface MovableWorlds extends Pick<Standing, 'versions' | 'release'> {
  isFull(): boolean;
  /** Of a world of this kind that has loaded here. */
  gameOf(id: string): string | undefined;
  /** Loads a world whose owner has stopped it, and keeps its lease for this process to take. */
  takeOver(stored: StoredWorld): Promise<boolean>;
}

/** A world that one process would like another to run. */
export interface Offer extends Weighed {
  /** It is declined if the taker would then weigh more than this. */
  most?: number;
}

interface PlacementCalls {
  greet(processId: string, standing: Standing): Standing;
  drain(isDrained: boolean): Promise<true>;
  move(id: string, to: string | null): Promise<string>;
  expect(offer: Offer): { isAccepted: boolean; standing: Standing };
  take(world: Weighed, fence: string): Promise<boolean>;
}

const ASK_MS = 1500;
/** Longer than a last save and a load, even of the largest world. */
const MOVE_MS = 15_000;
/** A world weighs what it cost in the cheapest of its last few samples, so that a load or a save adds nothing. */
const SAMPLES = 8;

const SAVED_ROOMS_STAY =
  'A SavedRoom cannot move while its process runs, because its clients would dial the same process again';

const noAnswer = (processId: string) =>
  new TidekeepError('moving', `The process ${processId} did not answer. Try again`);

export class Placement {
  readonly peers = new Peers();
  isDrained = false;
  #worlds: MovableWorlds | undefined;
  readonly #calls: Calls<PlacementCalls>;
  /** Worlds that are on their way here. They count at once, or a burst of them would all choose the same process. */
  readonly #expected = new Map<string, { weight: number; until: number }>();
  readonly #samples = new WeakMap<Lease, number[]>();
  readonly #leaving = new Set<string>();

  constructor(private readonly core: Core) {
    this.#calls = new Calls<PlacementCalls>('placement', core, {
      greet: (processId, standing) => {
        this.peers.heard(processId, standing);
        return this.standing;
      },
      drain: (isDrained) => this.#drainHere(isDrained),
      move: (id, to) => this.moveFromHere(id, to ?? undefined),
      expect: (offer) => ({ isAccepted: this.accept(offer), standing: this.standing }),
      take: (world, fence) => this.#take(world, fence),
    });
  }

  get standing(): Standing {
    const { isDrained, weight } = this;
    const { versions = {}, release } = this.#worlds ?? {};
    return { weight, takesWorlds: this.#takesWorlds, isDrained, versions, release };
  }

  get weight(): number {
    let weight = 0;
    for (const lease of this.core.leases.values()) weight += this.#weightOf(lease);
    for (const [id, expected] of this.#expected) {
      if (this.core.leases.has(id) || expected.until < performance.now()) this.#expected.delete(id);
      else weight += expected.weight;
    }
    return weight;
  }

  /** Those that could move now. */
  get movable(): Weighed[] {
    return [...this.core.leases.values()]
      .filter(({ id }) => this.#worlds?.gameOf(id) && !this.#leaving.has(id))
      .map((lease) => ({ id: lease.id, weight: this.#weightOf(lease) }));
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

  sampleCosts(): void {
    for (const lease of this.core.leases.values()) {
      const samples = [...(this.#samples.get(lease) ?? [1]), weightOfCost(lease.cost.msPerSecond)];
      this.#samples.set(lease, samples.slice(-SAMPLES));
    }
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
      await this.refresh();
      return this.takersOf(game).map((peer) => ({ peer, offer: { id, weight: 1 } }));
    }
    const [lightest] = this.equals;
    const most = this.weight;
    if (!lightest || lightest.weight + 1 > most) {
      this.accept({ id, weight: 1 });
      return [];
    }
    lightest.weight++;
    return [{ peer: lightest, offer: { id, weight: 1, most } }];
  }

  /** If this process will take the world, it counts it as its own from now on. */
  accept({ id, weight, most = Number.POSITIVE_INFINITY }: Offer): boolean {
    if (this.core.leases.has(id) || this.#expected.has(id)) return this.#takesWorlds;
    if (!this.#takesWorlds || this.weight + weight > most) return false;
    this.#expected.set(id, { weight, until: performance.now() + LEASE_MS });
    return true;
  }

  /** For a world that has now loaded here, or will not. */
  stopExpecting(id: string): void {
    this.#expected.delete(id);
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

  /** With `most`, the move is made only if the taker then weighs no more than that. */
  async moveFromHere(id: string, to?: string, most?: number): Promise<string> {
    const lease = this.core.leases.get(id);
    const game = this.#worlds?.gameOf(id);
    if (!lease?.world || this.#leaving.has(id))
      throw new TidekeepError('moving', 'The world is loading, closing or moving already. Try again');
    if (!game) throw new TidekeepError('conflict', SAVED_ROOMS_STAY);
    if (this.core.loop.waitingForStore)
      throw new TidekeepError('store_unavailable', 'A world cannot move while the store is away');
    this.#leaving.add(id);
    try {
      const world = { id, weight: this.#weightOf(lease) };
      const taker = await this.#findTaker(game, { ...world, most }, to);
      let isTaken: boolean | undefined;
      // The lease goes straight to the taker, so that no returning player can load the world elsewhere meanwhile.
      lease.beforeRelease = async () => {
        isTaken = await this.#calls.call(taker, ASK_MS, 'take', world, lease.fence).catch(() => false);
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

  #weightOf(lease: Lease): number {
    return Math.min(...(this.#samples.get(lease) ?? [1]));
  }

  /** A world stops only once its taker has shown that it is alive and willing. */
  async #findTaker(game: string, offer: Offer, wanted: string | undefined): Promise<string> {
    const candidates = () => this.takersOf(game).filter(({ id }) => id === (wanted ?? id));
    if (candidates().length === 0) await this.refresh();
    for (const peer of candidates()) {
      peer.weight += offer.weight;
      const reply = await this.#calls.call(peer.id, ASK_MS, 'expect', offer);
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

  async #take({ id, weight }: Weighed, fence: string): Promise<boolean> {
    try {
      const stored = await requireWorld(this.core.store, id);
      if (stored.owner?.fence !== fence || !(await this.#worlds?.takeOver(stored))) return false;
      const lease = this.core.leases.get(id);
      if (lease) this.#samples.set(lease, [weight]);
      return true;
    } finally {
      this.stopExpecting(id);
    }
  }

  async #drainHere(isDrained: boolean): Promise<true> {
    if (isDrained && !this.isDrained) {
      if (!this.#worlds) throw new TidekeepError('conflict', `${SAVED_ROOMS_STAY}. Stop the process instead`);
      await this.refresh();
      if (!Object.keys(this.#worlds.versions).some((game) => this.takersOf(game).length > 0))
        throw new TidekeepError('conflict', 'No other process could take its worlds');
    }
    this.isDrained = isDrained;
    await this.announce();
    return true;
  }
}

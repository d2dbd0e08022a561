// Gives this process's worlds away, a few at a time, while it is drained or has more than its share.
import { setTimeout as sleep } from 'node:timers/promises';
import { chooseMoves, type Move } from './balance.ts';
import type { CoreProcess } from './core.ts';
import type { Placement } from './placement.ts';
import { sharedPoll } from './shared-poll.ts';

const ROUND_MS = 500;
const MOVES_PER_ROUND = 8;
/** Moving starts at a difference of a fifth and goes on to a tenth, so that a small change does not start it again. */
const TOLERANCE = { toStart: 1 / 5, toStop: 1 / 10 };
/** A difference must last this many rounds, so that an upgrade or a failover is over before anything moves. */
const UNEVEN_ROUNDS = 4;
/**
 * A move interrupts play, and new worlds even out a difference by themselves. So worlds move only for a minute after
 * a process has come or gone, or from a process that is this heavy.
 */
const ROUNDS_AFTER_CHANGE = 120;
const HEAVY = 50;

/**
 * Worlds that moved together would wait for each other's saves, loads and joins. A move that fails is chosen again in
 * a later round, if it is still due.
 */
async function oneByOne<Item>(items: Item[], move: (item: Item) => Promise<unknown>): Promise<void> {
  for (const item of items) await move(item).catch(() => {});
}

export class Balancer {
  #members = '';
  #roundsSinceChange = 0;
  #unevenRounds = 0;

  constructor(private readonly placement: Placement) {}

  async run(signal: AbortSignal): Promise<void> {
    const isRoundDue = sharedPoll(() => this.placement.peers.all.length + 1);
    while (await sleep(ROUND_MS, true, { signal, ref: false }).catch(() => false)) {
      // The loop reports a store that is away.
      if (this.placement.isDrained || isRoundDue()) await this.round().catch(() => {});
    }
  }

  async round(): Promise<void> {
    const { placement } = this;
    placement.workload.sample();
    this.#noteChanges(await placement.refresh());
    if (placement.isDrained) return this.#drain();
    let left = placement.workload.weight;
    await oneByOne(this.#dueMoves().slice(0, MOVES_PER_ROUND), ({ world, to }) => {
      left -= world.weight;
      return placement.moveFromHere(world.id, { to, most: left });
    });
  }

  async #drain(): Promise<void> {
    const { placement } = this;
    if (!placement.peers.all.some(({ takesWorlds }) => takesWorlds)) return;
    await oneByOne(placement.movable, async ({ id }) => placement.isDrained && placement.moveFromHere(id));
  }

  #noteChanges(others: CoreProcess[]): void {
    const sharing = others.filter(({ placement }) => placement?.release && !placement.isDrained);
    const members = String(sharing.map(({ id }) => id).sort());
    this.#roundsSinceChange++;
    if (members === this.#members) return;
    this.#members = members;
    this.#roundsSinceChange = this.#unevenRounds = 0;
  }

  #dueMoves(): Move[] {
    const { placement } = this;
    const { equals } = placement;
    const { weight } = placement.workload;
    const isMoving = this.#unevenRounds >= UNEVEN_ROUNDS;
    const isAllowed = isMoving || weight >= HEAVY || this.#roundsSinceChange < ROUNDS_AFTER_CHANGE;
    const tolerance = isMoving ? TOLERANCE.toStop : TOLERANCE.toStart;
    // Most rounds end here, without a look at each world.
    const isUneven = equals.some((peer) => weight > peer.weight * (1 + tolerance));
    const moves = isAllowed && isUneven ? chooseMoves(weight, placement.movable, equals, tolerance) : [];
    this.#unevenRounds = moves.length > 0 ? this.#unevenRounds + 1 : 0;
    return isMoving ? moves : [];
  }
}

// Gives this process's worlds away, a few at a time, while it is drained or has more than its share.
import { setTimeout as sleep } from 'node:timers/promises';
import { chooseMoves, type Move } from './balance.ts';
import type { CoreProcess } from './core.ts';
import type { Placement } from './placement.ts';

const ROUND_MS = 500;
const MOVES_AT_ONCE = 4;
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
/** A world that was not here at the last change of processes stays for this many rounds. */
const STAY_ROUNDS = 20;

type Mover = Pick<
  Placement,
  'refresh' | 'sampleCosts' | 'moveFromHere' | 'isDrained' | 'movable' | 'equals' | 'weight' | 'peers'
>;

export class Balancer {
  #round = 0;
  #members = '';
  #changedInRound = 0;
  #unevenRounds = 0;
  /** By world id, the round from which it may move. */
  #staysUntil = new Map<string, number>();

  constructor(private readonly placement: Mover) {}

  async run(signal: AbortSignal): Promise<void> {
    while (await sleep(ROUND_MS, true, { signal, ref: false }).catch(() => false)) {
      // The loop reports a store that is away, and a move that failed is chosen again if it is still due.
      await this.round().catch(() => {});
    }
  }

  async round(): Promise<void> {
    const { placement } = this;
    placement.sampleCosts();
    this.#noteChanges(await placement.refresh());
    if (placement.isDrained) return this.#drain();
    const moves = this.#dueMoves().slice(0, MOVES_AT_ONCE);
    let left = placement.weight;
    await Promise.allSettled(
      moves.map(({ world, to }) => {
        left -= world.weight;
        return placement.moveFromHere(world.id, to, left);
      }),
    );
  }

  async #drain(): Promise<void> {
    const { placement } = this;
    const waiting = placement.movable;
    const moveInTurn = async () => {
      for (let world = waiting.pop(); world && placement.isDrained; world = waiting.pop())
        await placement.moveFromHere(world.id).catch(() => {});
    };
    if (placement.peers.all.some(({ takesWorlds }) => takesWorlds))
      await Promise.all(Array.from({ length: MOVES_AT_ONCE }, moveInTurn));
  }

  #noteChanges(others: CoreProcess[]): void {
    const { movable } = this.placement;
    const round = ++this.#round;
    const members = String(
      others.flatMap(({ id, placement }) => (placement?.release && !placement.isDrained ? id : [])).sort(),
    );
    const hasChanged = members !== this.#members;
    if (hasChanged) [this.#members, this.#changedInRound, this.#unevenRounds] = [members, round, 0];
    const staysUntil = (id: string) =>
      hasChanged ? round : (this.#staysUntil.get(id) ?? round + STAY_ROUNDS);
    this.#staysUntil = new Map(movable.map(({ id }) => [id, staysUntil(id)]));
  }

  #dueMoves(): Move[] {
    const { weight, movable, equals } = this.placement;
    const isMoving = this.#unevenRounds >= UNEVEN_ROUNDS;
    const isAllowed = isMoving || weight >= HEAVY || this.#round - this.#changedInRound < ROUNDS_AFTER_CHANGE;
    const free = movable.filter(({ id }) => (this.#staysUntil.get(id) ?? 0) <= this.#round);
    const tolerance = isMoving ? TOLERANCE.toStop : TOLERANCE.toStart;
    const moves = isAllowed ? chooseMoves(weight, free, equals, tolerance) : [];
    this.#unevenRounds = moves.length > 0 ? this.#unevenRounds + 1 : 0;
    return isMoving ? moves : [];
  }
}

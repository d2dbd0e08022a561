// The arithmetic of sharing worlds out between processes.

/** A world weighs one for each so many milliseconds that it takes of a second. */
const MS_PER_WEIGHT = 5;

/** Every world weighs at least one, for its memory and sockets, and so that noise in tiny costs moves nothing. */
export const weightOfCost = (msPerSecond: number): number => Math.max(1, msPerSecond / MS_PER_WEIGHT);

export interface Weighed {
  id: string;
  weight: number;
}

export const byWeight = (a: Weighed, b: Weighed): number => a.weight - b.weight;

export interface Move {
  world: Weighed;
  to: string;
}

/**
 * The worlds that a process of weight `own` should give away, the lightest first, until it is within `tolerance` of
 * the lightest other. Only a process above the mean gives, and no move makes the taker heavier than the giver, so
 * no world is ever sent back.
 */
export function chooseMoves(
  own: number,
  worlds: readonly Weighed[],
  others: readonly Weighed[],
  tolerance: number,
): Move[] {
  const takers = others.map(({ id, weight }) => ({ id, weight }));
  const mean = takers.reduce((sum, { weight }) => sum + weight, own) / (takers.length + 1);
  const moves: Move[] = [];
  let left = own;
  for (const world of worlds.toSorted(byWeight)) {
    const [taker] = takers.sort(byWeight);
    if (!taker || left <= mean) break;
    const gap = left - taker.weight;
    if (gap <= taker.weight * tolerance || gap < 2 * world.weight) break;
    moves.push({ world, to: taker.id });
    taker.weight += world.weight;
    left -= world.weight;
  }
  return moves;
}

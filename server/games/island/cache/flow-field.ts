import {
  CENTRE,
  CRYSTAL_TILE,
  distanceToTile,
  MAP_SIZE,
  TILE_COUNT,
} from '../../../../shared/island/terrain.ts';

export interface Direction {
  dx: number;
  dy: number;
  /** What it adds to a tile's number. */
  offset: number;
  cost: number;
}

/** The cost of one straight step, in which tolls are also counted. A diagonal one is 7. */
export const STEP_COST = 5;

// biome-ignore format: clockwise from east
const compass = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]] as const;
export const directions: readonly Direction[] = compass.map(([dx, dy]) => ({
  dx,
  dy,
  offset: dy * MAP_SIZE + dx,
  cost: dx !== 0 && dy !== 0 ? 7 : STEP_COST,
}));

/** Takes in the largest island and the water from which enemies come. */
const RADIUS = 32;
const UNREACHED = 0xffff;
const OUTSIDE = 0xff;
export const MAX_TOLL = OUTSIDE - 1;
/** With more changed tiles than this, starting afresh is quicker. */
const MOST_REPAIRS = 32;

const openSea = Uint8Array.from({ length: TILE_COUNT }, (_, tile) =>
  distanceToTile(CENTRE, CENTRE, tile) <= RADIUS ? 0 : OUTSIDE,
);

/**
 * The cost of the cheapest way from each tile to the crystal, where a tile that must be broken through has a
 * toll. Cheapest costs are unique, so a field that was repaired equals one built afresh, and a loaded world
 * takes the same paths.
 */
export class FlowField {
  readonly #tolls = openSea.slice();
  readonly #costs = new Uint16Array(TILE_COUNT);
  readonly #changed: number[] = [];
  #stale = true;

  setToll(tile: number, toll: number): void {
    if (this.#tolls[tile] === toll || !this.covers(tile)) return;
    this.#tolls[tile] = toll;
    if (this.#changed.length === MOST_REPAIRS) this.#stale = true;
    else this.#changed.push(tile);
  }

  covers(tile: number): boolean {
    return this.#tolls[tile] !== OUTSIDE;
  }

  isClear(tile: number): boolean {
    return this.#tolls[tile] === 0;
  }

  /** Nothing squeezes diagonally past a blocked tile. */
  canStep(tile: number, { dx, dy, offset }: Direction): boolean {
    const tolls = this.#tolls;
    if (tolls[tile + offset] === OUTSIDE) return false;
    return dx === 0 || dy === 0 || (tolls[tile + dx] === 0 && tolls[tile + offset - dx] === 0);
  }

  /** Call `settle` first, here and for `costVia`. */
  costFrom(tile: number): number {
    return this.#costs[tile] as number;
  }

  /** The cost from a tile, if the first step is in this direction. */
  costVia(tile: number, direction: Direction): number {
    if (!this.canStep(tile, direction)) return UNREACHED;
    const next = tile + direction.offset;
    return direction.cost + (this.#tolls[next] as number) + (this.#costs[next] as number);
  }

  /** Takes in the tolls that changed. By day nothing asks, so building costs nothing here. */
  settle(): void {
    if (this.#stale) {
      this.#costs.fill(UNREACHED)[CRYSTAL_TILE] = 0;
      this.#spread([CRYSTAL_TILE]);
    } else if (this.#changed.length > 0) this.#repair();
    else return;
    this.#stale = false;
    this.#changed.length = 0;
  }

  #cheapest(tile: number): number {
    let cheapest = tile === CRYSTAL_TILE ? 0 : UNREACHED;
    for (const direction of directions) cheapest = Math.min(cheapest, this.costVia(tile, direction));
    return cheapest;
  }

  /** Forgets each cost that no neighbour bears out any longer, then fills those in again. */
  #repair(): void {
    const costs = this.#costs;
    const open: number[] = [];
    for (const tile of this.#changed) {
      for (const { offset } of directions) if (this.covers(tile + offset)) open.push(tile + offset);
    }
    const doubted = open.slice();
    for (let tile = doubted.pop(); tile !== undefined; tile = doubted.pop()) {
      const cost = costs[tile] as number;
      if (cost === UNREACHED || this.#cheapest(tile) <= cost) continue;
      costs[tile] = UNREACHED;
      open.push(tile);
      for (const direction of directions) {
        const beyond = costs[tile + direction.offset] as number;
        if (beyond >= cost + direction.cost && beyond !== UNREACHED) doubted.push(tile + direction.offset);
      }
    }
    for (const tile of open) costs[tile] = this.#cheapest(tile);
    this.#spread(open);
  }

  #spread(start: number[]): void {
    const costs = this.#costs;
    for (let front = start; front.length > 0; ) {
      const next: number[] = [];
      for (const tile of front) {
        const entered = (costs[tile] as number) + (this.#tolls[tile] as number);
        for (const direction of directions) {
          const neighbour = tile + direction.offset;
          if (entered + direction.cost >= (costs[neighbour] as number) || !this.canStep(tile, direction))
            continue;
          costs[neighbour] = entered + direction.cost;
          next.push(neighbour);
        }
      }
      front = next;
    }
  }
}

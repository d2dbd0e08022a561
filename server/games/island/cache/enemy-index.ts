import { legPosition } from '../../../../shared/island/legs.ts';
import { CENTRE, tileX, tileY } from '../../../../shared/island/terrain.ts';
import { clamp } from '../../../../shared/math/clamp.ts';
import type { Enemy } from '../world.ts';

// The middle of the map is cut into 16 columns and 16 rows. The outermost ones run on to its edge.
const BAND_TILES = 4;
const FIRST_BAND = CENTRE - 8 * BAND_TILES;
const COLUMNS = 0xffff;

const band = (coordinate: number) => clamp(((coordinate - FIRST_BAND) / BAND_TILES) | 0, 0, 15);
const span = (one: number, other: number) =>
  (2 << band(Math.max(one, other))) - (1 << band(Math.min(one, other)));
/** A bit for each column and each row that a box touches. */
const bandsOf = (x1: number, y1: number, x2: number, y2: number) => span(x1, x2) | (span(y1, y2) << 16);

/**
 * Two numbers for each of the world's enemies, in the same order: when its leg ends, and the bands that the
 * leg touches. A search reads these, and opens only the enemies that pass. Both change once a leg.
 */
export class EnemyIndex {
  readonly legEnds: number[] = [];
  readonly bosses: Enemy[] = [];
  /** What the last search found. */
  readonly found: Enemy[] = [];
  readonly #bands: number[] = [];
  readonly #slots = new Map<number, number>();
  readonly #distances: number[] = [];
  readonly #at = { x: 0.5, y: 0.5 };

  constructor(private readonly enemies: Enemy[]) {
    enemies.forEach((enemy, slot) => void this.#enter(enemy, slot));
  }

  get(id: number): Enemy | undefined {
    const slot = this.#slots.get(id);
    return slot === undefined ? undefined : this.enemies[slot];
  }

  add(enemy: Enemy): void {
    this.#enter(enemy, this.enemies.push(enemy) - 1);
  }

  /** The last enemy takes its place. */
  remove(enemy: Enemy): void {
    const slot = this.#slots.get(enemy.id) as number;
    const last = this.enemies.pop() as Enemy;
    const legEnd = this.legEnds.pop() as number;
    const bands = this.#bands.pop() as number;
    this.#slots.delete(enemy.id);
    if (enemy.kind === 'boss') this.bosses.splice(this.bosses.indexOf(enemy), 1);
    if (last === enemy) return;
    this.enemies[slot] = last;
    this.legEnds[slot] = legEnd;
    this.#bands[slot] = bands;
    this.#slots.set(last.id, slot);
  }

  noteLeg({ id, from, to, startTick, ticks }: Enemy, slot = this.#slots.get(id) as number): void {
    this.legEnds[slot] = startTick + ticks;
    this.#bands[slot] = bandsOf(tileX(from), tileY(from), tileX(to), tileY(to));
  }

  /** Every enemy whose leg may come within a tile of this one. */
  passing(tile: number): Enemy[] {
    const wanted = bandsOf(tileX(tile) - 1, tileY(tile) - 1, tileX(tile) + 1, tileY(tile) + 1);
    return this.enemies.filter((_, slot) => overlap(this.#bands[slot] as number, wanted));
  }

  /** Puts up to `most` enemies in `found`, nearest and then oldest first, and returns how many. */
  findNearest(x: number, y: number, range: number, tick: number, most: number): number {
    const { enemies, found } = this;
    const bands = this.#bands;
    const distances = this.#distances;
    const wanted = bandsOf(x - range, y - range, x + range, y + range);
    let count = 0;
    let farthest = range * range;
    for (let slot = 0; slot < bands.length; slot++) {
      if (!overlap(bands[slot] as number, wanted)) continue;
      const enemy = enemies[slot] as Enemy;
      const at = legPosition(enemy, tick, this.#at);
      const distance = (at.x - x) * (at.x - x) + (at.y - y) * (at.y - y);
      if (distance > farthest) continue;
      let rank = count;
      for (; rank > 0; rank--) {
        const rival = distances[rank - 1] as number;
        if (rival < distance || (rival === distance && (found[rank - 1] as Enemy).id < enemy.id)) break;
        distances[rank] = rival;
        found[rank] = found[rank - 1] as Enemy;
      }
      distances[rank] = distance;
      found[rank] = enemy;
      if (count < most) count++;
      if (count === most) farthest = distances[most - 1] as number;
    }
    return count;
  }

  #enter(enemy: Enemy, slot: number): void {
    this.#slots.set(enemy.id, slot);
    this.noteLeg(enemy, slot);
    if (enemy.kind === 'boss') this.bosses.push(enemy);
  }
}

function overlap(one: number, other: number): boolean {
  const shared = one & other;
  return (shared & COLUMNS) !== 0 && shared >>> 16 !== 0;
}

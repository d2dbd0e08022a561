import { legPosition } from '../../../../shared/island/legs.ts';
import { tileX, tileY } from '../../../../shared/island/terrain.ts';
import { withRoom } from '../../../../shared/math/with-room.ts';
import type { Enemy } from '../world.ts';
import { BandIndex } from './band-index.ts';

const LEG_FIELDS = 4;

/** A literal would share its layout with every `{ x, y }` in the process, and so box each number that is put in it. */
class Position {
  x = 0.5;
  y = 0.5;
}

/**
 * The legs of the world's enemies, by slot, which is an enemy's place in the world's list. With many worlds
 * to a process the enemies themselves are seldom in the CPU's cache, so searches read only these.
 */
export class EnemyIndex {
  readonly bosses: Enemy[] = [];
  /** What the last search found. */
  readonly found: Enemy[] = [];
  #legs = new Int32Array(0);
  #legEnds = new Int32Array(0);
  readonly #bands = new BandIndex();
  readonly #slots = new Map<number, number>();
  readonly #distances: number[] = [];
  readonly #leg = { from: 0, to: 0, startTick: 0, ticks: 1 };
  readonly #at = new Position();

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
    this.#bands.clear(this.enemies.length);
    this.#slots.delete(enemy.id);
    if (enemy.kind === 'boss') this.bosses.splice(this.bosses.indexOf(enemy), 1);
    if (last === enemy) return;
    this.enemies[slot] = last;
    this.#slots.set(last.id, slot);
    this.noteLeg(last, slot);
  }

  noteLeg({ id, from, to, startTick, ticks }: Enemy, slot = this.#slots.get(id) as number): void {
    const legs = this.#legs;
    const first = slot * LEG_FIELDS;
    legs[first] = from;
    legs[first + 1] = to;
    legs[first + 2] = startTick;
    legs[first + 3] = ticks;
    this.#legEnds[slot] = startTick + ticks;
    this.#bands.set(slot, tileX(from), tileY(from), tileX(to), tileY(to));
  }

  /** The first slot from this one on whose leg is over by that tick, or -1. */
  nextAtRest(from: number, tick: number): number {
    const legEnds = this.#legEnds;
    const count = this.enemies.length;
    for (let slot = from; slot < count; slot++) if ((legEnds[slot] as number) <= tick) return slot;
    return -1;
  }

  /** The last slot before this one whose leg ends at that very tick, or -1. */
  previousArriving(before: number, tick: number): number {
    const legEnds = this.#legEnds;
    for (let slot = before - 1; slot >= 0; slot--) if (legEnds[slot] === tick) return slot;
    return -1;
  }

  /** Every enemy whose leg may come within a tile of this one. */
  passing(tile: number): Enemy[] {
    const count = this.#bands.search(tileX(tile), tileY(tile), 1, this.enemies.length);
    return Array.from(this.#bands.slots.subarray(0, count), (slot) => this.enemies[slot] as Enemy);
  }

  /** Puts up to `most` enemies in `found`, nearest and then oldest first, and returns how many. */
  findNearest(x: number, y: number, range: number, tick: number, most: number): number {
    const candidates = this.#bands.search(x, y, range, this.enemies.length);
    let count = 0;
    let farthest = range * range;
    for (let candidate = 0; candidate < candidates; candidate++) {
      const slot = this.#bands.slots[candidate] as number;
      const at = legPosition(this.#legAt(slot), tick, this.#at);
      const distance = (at.x - x) * (at.x - x) + (at.y - y) * (at.y - y);
      if (distance > farthest) continue;
      this.#rank(this.enemies[slot] as Enemy, distance, count);
      if (count < most) count++;
      if (count === most) farthest = this.#distances[most - 1] as number;
    }
    return count;
  }

  #legAt(slot: number) {
    const first = slot * LEG_FIELDS;
    const leg = this.#leg;
    leg.from = this.#legs[first] as number;
    leg.to = this.#legs[first + 1] as number;
    leg.startTick = this.#legs[first + 2] as number;
    leg.ticks = this.#legs[first + 3] as number;
    return leg;
  }

  /** Sorts an enemy in among the first `count` found. */
  #rank(enemy: Enemy, distance: number, count: number): void {
    const { found } = this;
    const distances = this.#distances;
    let rank = count;
    for (; rank > 0; rank--) {
      const rival = distances[rank - 1] as number;
      if (rival < distance || (rival === distance && (found[rank - 1] as Enemy).id < enemy.id)) break;
      distances[rank] = rival;
      found[rank] = found[rank - 1] as Enemy;
    }
    distances[rank] = distance;
    found[rank] = enemy;
  }

  #enter(enemy: Enemy, slot: number): void {
    const slotCount = slot + 1;
    this.#legEnds = withRoom(this.#legEnds, slotCount);
    this.#legs = withRoom(this.#legs, slotCount * LEG_FIELDS);
    this.#bands.makeRoom(slotCount);
    this.#slots.set(enemy.id, slot);
    this.noteLeg(enemy, slot);
    if (enemy.kind === 'boss') this.bosses.push(enemy);
  }
}

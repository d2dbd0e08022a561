import { limits } from '../../shared/protocol/limits.ts';
import type { Second } from '../../shared/protocol/ops.ts';
import type { Usage } from '../persistence/store.ts';

export interface CapacityOptions {
  /** The most rooms that this process runs. By default only its load limits them. */
  maxRooms?: number;
  /** The sustained load, in percent, above which it takes no more rooms. At 100 it always does. */
  maxLoad?: number;
  /** The size of the store from which no world can be made or imported. */
  maxStoreMb?: number;
}

/** A stall or a failover is over in a few seconds, so neither fills this many of the last so many. */
const BUSY_SECONDS = 8;
const REMEMBERED_SECONDS = 10;
/** With fewer rooms and less CPU than this, it is the machine that is slow, and refusing would not help. */
const FEW_ROOMS = 25;
const LITTLE_CPU = 0.6;
/** The rest of a store's disk or memory is kept for the worlds that it already has. */
const STORE_SHARE_FOR_NEW_WORLDS = 0.8;

/** Decides whether this process can take another room. */
export class Capacity {
  readonly #busy: boolean[] = [];

  constructor(private readonly options: CapacityOptions) {}

  record({ load, cpu }: Pick<Second, 'load' | 'cpu'>, rooms: number): void {
    const { maxLoad = limits.loadPercent } = this.options;
    const roomsAreTheCause = rooms >= FEW_ROOMS || (rooms > 0 && cpu >= LITTLE_CPU);
    this.#busy.push(load > maxLoad / 100 && roomsAreTheCause);
    if (this.#busy.length > REMEMBERED_SECONDS) this.#busy.shift();
  }

  isFull(rooms: number): boolean {
    return rooms >= (this.options.maxRooms ?? Infinity) || this.#busy.filter(Boolean).length >= BUSY_SECONDS;
  }

  /** How large the store may be and still take a new world. */
  storeLimitBytes({ usedBytes, freeBytes = Infinity }: Usage): number {
    const { maxStoreMb = limits.storeMb } = this.options;
    return Math.floor(Math.min(maxStoreMb * 2 ** 20, (usedBytes + freeBytes) * STORE_SHARE_FOR_NEW_WORLDS));
  }
}

import { limits } from '../../shared/protocol/limits.ts';
import type { Second } from '../../shared/protocol/ops.ts';
import type { Usage } from '../storage/store.ts';

export interface CapacityOptions {
  /** The most rooms that this process runs. By default only its load limits them. */
  maxRooms?: number;
  /** The sustained load, in percent, above which it takes no more rooms. At 100 it always does. */
  maxLoad?: number;
  /** The size of the store from which no world can be made or imported. */
  maxStoreMb?: number;
}

/** A stall is over sooner than this many of the last so many seconds. */
const BUSY_SECONDS = 8;
const REMEMBERED_SECONDS = 10;
/** About this much of a playing process's load is its ticks. The rest is messages, saves and joins. */
const TICKS_SHARE_OF_LOAD = 0.7;
/** With fewer rooms and less CPU than this, it is the machine that is slow, and refusing would not help. */
const FEW_ROOMS = 25;
const LITTLE_CPU = 0.6;

/** Decides whether this process can take another room. */
export class Capacity {
  readonly #busy: boolean[] = [];

  constructor(private readonly options: CapacityOptions) {}

  record({ load, cpu, ticksMs }: Second, rooms: number, loadedWorlds: boolean): void {
    const maxLoad = (this.options.maxLoad ?? limits.loadPercent) / 100;
    const busy = load > maxLoad && (rooms >= FEW_ROOMS || (rooms > 0 && cpu >= LITTLE_CPU));
    // A failover fills a process with loading for as long as it lasts, which says nothing of what play will cost.
    const ticking = ticksMs.reduce((sum, tickMs) => sum + tickMs, 0) / 1000;
    if (busy && loadedWorlds && ticking <= maxLoad * TICKS_SHARE_OF_LOAD) return;
    this.#busy.push(busy);
    if (this.#busy.length > REMEMBERED_SECONDS) this.#busy.shift();
  }

  isFull(rooms: number): boolean {
    return rooms >= (this.options.maxRooms ?? Infinity) || this.#busy.filter(Boolean).length >= BUSY_SECONDS;
  }

  /** How large the store may be and still take a new world. */
  storeLimitBytes({ usedBytes, freeBytes = Infinity }: Usage): number {
    const { maxStoreMb = limits.storeMb } = this.options;
    return Math.floor(
      Math.min(maxStoreMb * 1e6, ((usedBytes + freeBytes) * limits.storePercentForNewWorlds) / 100),
    );
  }

  /** Worlds that were let in can grow many times over. From here on, what is left is kept for play itself. */
  isStoreNearlyFull({ usedBytes, freeBytes = Infinity }: Usage): boolean {
    const { maxStoreMb = limits.storeMb } = this.options;
    const share = ((usedBytes + freeBytes) * limits.storePercentForGrowth) / 100;
    return usedBytes >= Math.min(maxStoreMb * 1e6 * limits.storeGrowthTimes, share);
  }
}

import type { Lease } from '../core/lease.ts';
import type { WorldRecord } from '../storage/store.ts';
import type { RoomRecord } from './room-record.ts';

/**
 * A load counts towards parking until the journal moves on. Spectators run no rule and so never move it, and a crash
 * while they alone watch says nothing about the rules. So the load is left out of the count until rules are to run.
 */
export class WatchedLoad {
  #runsRules = false;
  /** The count with this load in it, while that is left out. */
  #counted: WorldRecord['loads'];
  #writes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly lease: Lease,
    private readonly record: RoomRecord,
  ) {}

  /** Call it once the record has been read. */
  async spectatorArrived(): Promise<void> {
    const { loads } = this.record.latest;
    if (this.#runsRules || this.#counted || !loads) return;
    this.#counted = loads;
    this.lease.loadSurvived();
    await this.#write({ ...loads, count: loads.count - 1 });
  }

  async beforeRules(): Promise<void> {
    this.#runsRules = true;
    if (this.#counted) await this.#write(this.#counted);
    this.#counted = undefined;
  }

  #write(loads: NonNullable<WorldRecord['loads']>): Promise<unknown> {
    const write = () =>
      this.record.change((record) =>
        record.loads?.position === loads.position ? { ...record, loads } : record,
      );
    this.#writes = this.#writes.then(write, write);
    return this.#writes;
  }
}

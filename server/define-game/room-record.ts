import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { hasCode, isStoreError } from '../../shared/protocol/errors.ts';
import { type Seats, withAttended, withoutUndoneVisits, withSeating } from '../accounts/open-worlds.ts';
import { type GameAccess, reservesCharacters } from '../accounts/permissions.ts';
import { changeWorld } from '../accounts/worlds.ts';
import type { Lease } from '../core/lease.ts';
import { missingWorld, requireWorld } from '../storage/history.ts';
import type { Seating } from '../storage/records.ts';
import type { WorldRecord } from '../storage/store.ts';
import { makesTimeRun } from './seating.ts';
import type { State } from './simulation.ts';

const RETRY_MS = 250;

/** A live world's record: the room reads its members there, and copies there what the rules decide about seats. */
export class RoomRecord {
  /** Resolves once the record says what `follow` was last given, or once it never will. */
  settled: Promise<void> = Promise.resolve();
  /** Called when a read shows that the world is gone, or is another lease's. */
  onFenced = () => {};
  #seating: Seating | undefined;
  #isAttended = false;
  #attendanceCopied = Promise.resolve();

  constructor(
    private readonly lease: Lease,
    private readonly game: GameAccess,
    /** As it was last read or written. */
    public latest: WorldRecord,
    private readonly report: (error: unknown) => void,
  ) {
    this.#seating = latest.seating;
  }

  async read(): Promise<WorldRecord> {
    const { core, id, fence } = this.lease;
    const stored = await core.store.getWorld(id);
    if (stored?.owner?.fence !== fence) this.onFenced();
    if (!stored) throw missingWorld();
    this.latest = stored.record;
    return this.latest;
  }

  async change(edit: (record: WorldRecord) => WorldRecord): Promise<WorldRecord> {
    this.latest = await changeWorld(this.lease.core.store, this.lease.id, edit);
    return this.latest;
  }

  /** Takes the seating of a stored tick. True if that is news, and so is now being written. */
  follow({ seating, characters }: Seats): boolean {
    if (isDeepStrictEqual(seating, this.#seating)) return false;
    this.#seating = seating;
    const seats = { seating, characters: structuredClone(characters) };
    this.settled = this.settled.then(() => this.#write(seats));
    return true;
  }

  /** Takes who is playing at a stored tick. A visitor who came to a world that stands still could only wait. */
  followAttendance({ characters, paused }: Pick<State, 'characters' | 'paused'>): void {
    this.#isAttended = !paused && characters.some(makesTimeRun);
    void this.copyAttendance();
  }

  /** What the store does not take is tried again at the room's next check of its members. */
  copyAttendance(): Promise<void> {
    this.#attendanceCopied = this.#attendanceCopied.then(() =>
      this.#tryChange((record) => withAttended(record, this.#isAttended)),
    );
    return this.#attendanceCopied;
  }

  /** Takes the characters that the world was loaded with. */
  releaseUndoneVisits({ characters }: Pick<State, 'characters'>): void {
    // If the rollback were undone, the seat's next player would see its last one's secrets.
    if (this.game?.mine) return;
    const loaded = structuredClone(characters);
    this.settled = this.settled.then(() =>
      this.#tryChange((record) => withoutUndoneVisits(record, loaded, Date.now())),
    );
  }

  /** For a change that play can do without. It writes only if there is something to change, and never fails. */
  async #tryChange(edit: (record: WorldRecord) => WorldRecord): Promise<void> {
    try {
      if (edit(this.latest) !== this.latest) await this.change(edit);
    } catch (error) {
      if (!isStoreError(error) && !hasCode(error, 'not_found')) this.report(error);
    }
  }

  async #write(seats: Seats): Promise<void> {
    const { core, id, fence } = this.lease;
    while (!core.stopping?.aborted) {
      try {
        // A record's writes carry no fence. So this one is made only on the seating that was read under our lease,
        // and cannot undo that of a later owner, who copies the seating again on loading.
        const { record: before, owner } = await requireWorld(core.store, id);
        if (owner && owner.fence !== fence) return;
        await this.change((record) =>
          isDeepStrictEqual(record.seating, before.seating)
            ? withSeating(record, seats, reservesCharacters(this.game, record))
            : record,
        );
        return;
      } catch (error) {
        if (hasCode(error, 'not_found')) return;
        if (!isStoreError(error)) return this.report(error);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}

// A world with alarms has one task in the store, its wake-up, which is never later than its first alarm. So the
// alarm runs even if the world is unloaded or its process dies. While the world is loaded, a timer is quicker.
import { DAY_MS } from '../../shared/protocol/time.ts';
import type { Task, TaskChange } from '../storage/store.ts';

export const wakeTask = (worldId: string, dueAt: number, failures = 0): Task => ({
  kind: 'wake',
  id: worldId,
  dueAt,
  data: String(failures),
});

const NEVER = Number.POSITIVE_INFINITY;

export class WakeUp {
  /** The first alarm as of the last entry that was taken, and as of the last that was stored. */
  #taken: number;
  #stored: number;
  /** The same for each entry that the world has run ahead of, the oldest first. */
  readonly #setAside: number[] = [];
  /** When the task in the store is due, if that is known. */
  #taskDueAt: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #timerAt = NEVER;

  constructor(
    private readonly worldId: string,
    firstAlarmAt: number | undefined,
    private readonly onDue: () => void,
  ) {
    this.#taken = this.#stored = firstAlarmAt ?? NEVER;
  }

  /** What must be written with the entry that was just taken, after which the first alarm is at this time. */
  changeFor(firstAlarmAt = NEVER): TaskChange | undefined {
    const [dueAt, hadAlarm] = [this.#taskDueAt, this.#taken !== NEVER];
    this.#taken = firstAlarmAt;
    if (firstAlarmAt === NEVER) {
      this.#taskDueAt = undefined;
      return hadAlarm ? { kind: 'wake', id: this.worldId } : undefined;
    }
    if (dueAt === firstAlarmAt) return undefined;
    // An early wake-up does no harm, so a timer that each move puts off is written only once half of it has passed.
    const now = Date.now();
    if (dueAt !== undefined && dueAt < firstAlarmAt && dueAt - now > (firstAlarmAt - now) / 2)
      return undefined;
    this.#taskDueAt = firstAlarmAt;
    return wakeTask(this.worldId, firstAlarmAt);
  }

  /** The world goes on before its last entry is stored. */
  setAside(): void {
    this.#setAside.push(this.#taken);
  }

  /** The oldest entry in flight is stored. */
  stored(): void {
    this.#stored = this.#setAside.shift() ?? this.#taken;
    if (this.#stored !== this.#timerAt) this.#setTimer();
  }

  /** For whoever has claimed the task: when it should be due next, whether or not the entries in flight are stored. */
  handToClaimant(): number | undefined {
    this.#taskDueAt = undefined;
    const dueAt = Math.min(this.#stored, ...this.#setAside, this.#taken);
    return dueAt === NEVER ? undefined : dueAt;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #setTimer(): void {
    this.stop();
    this.#timerAt = this.#stored;
    if (this.#timerAt === NEVER) return;
    // Timers follow the monotonic clock and hold under 25 days, so the date is looked at again.
    const ring = () => {
      if (Date.now() < this.#timerAt) return this.#setTimer();
      this.#timerAt = NEVER;
      this.onDue();
    };
    this.#timer = setTimeout(ring, Math.max(0, Math.min(this.#timerAt - Date.now(), DAY_MS))).unref();
  }
}

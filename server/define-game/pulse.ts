import { IDLE_PULSE_MS, PULSE_MS } from '../../shared/protocol/time.ts';
import { onEvery } from '../storage/shared-timer.ts';

/** Returns a function that stops the calls. */
export const onEveryPulse = (listener: () => void) => onEvery(PULSE_MS, listener);

/** Long enough for a commit that hangs to count as a wait for the store. */
const STORE_CHECKS_PER_COMMAND = 4;

interface PulsedRoom {
  /** Tells clients that the room is alive, and looks whether they are. */
  pulse(elapsedMs: number): void;
  /** Tells clients if that has changed, and returns whether play is waiting for the store. */
  checkStore(): boolean;
}

/**
 * When a room looks after its clients. One whose world does not tick does so seldom, on a timer of its own so that
 * thousands do not all write at once, and watches the store only just after a command.
 */
export class RoomPulse {
  readonly #stop: () => void;
  #stopStoreChecks: (() => void) | undefined;
  #storeChecksLeft = 0;

  constructor(
    private readonly isTurnBased: boolean,
    private readonly room: PulsedRoom,
  ) {
    if (isTurnBased) {
      const idleTimer = setInterval(() => room.pulse(IDLE_PULSE_MS), IDLE_PULSE_MS);
      this.#stop = () => clearInterval(idleTimer);
    } else {
      this.#stop = onEveryPulse(() => {
        room.pulse(PULSE_MS);
        room.checkStore();
      });
    }
  }

  commandArrived(): void {
    if (!this.isTurnBased) return;
    this.#storeChecksLeft = STORE_CHECKS_PER_COMMAND;
    this.#stopStoreChecks ??= onEveryPulse(() => {
      if (!this.room.checkStore() && --this.#storeChecksLeft <= 0) this.#endStoreChecks();
    });
  }

  stop(): void {
    this.#stop();
    this.#endStoreChecks();
  }

  #endStoreChecks(): void {
    this.#stopStoreChecks?.();
    this.#stopStoreChecks = undefined;
  }
}

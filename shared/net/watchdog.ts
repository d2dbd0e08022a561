import { IDLE_PULSE_MS, LEASE_MS, SILENCE_MS } from '../protocol/time.ts';
import { sleep } from './sleep.ts';

const CHECK_MS = 250;
/** Long enough that the answer to a command usually makes a ping needless. */
const PING_AFTER_MS = 500;

interface WatchedRoom {
  /** The world does not tick, so its room says nothing for as long as nothing happens. */
  isTurnBased: boolean;
  ping(): void;
  isWaitingForStore(): boolean;
  /** Asks the server whether another room now runs the world. */
  isSuperseded(): Promise<boolean>;
  onSilent(): void;
  onSuperseded(): void;
}

/** Notices that a room is lost although its socket is still open. */
export class Watchdog {
  // Counting checks rather than reading a clock: a page that was itself frozen has heard nothing yet.
  #silentMs = 0;
  #hasHeard = false;
  #asking = false;
  #stopped = false;
  #timer: ReturnType<typeof setInterval> | undefined;
  readonly #idleTimer: ReturnType<typeof setInterval> | undefined;

  constructor(private readonly room: WatchedRoom) {
    this.expectWord();
    if (!room.isTurnBased) return;
    this.#idleTimer = setInterval(() => {
      if (!this.#hasHeard) this.expectWord();
      this.#hasHeard = false;
    }, IDLE_PULSE_MS + SILENCE_MS);
  }

  heard(): void {
    this.#silentMs = 0;
    this.#hasHeard = true;
    if (!this.room.isTurnBased) return;
    if (this.room.isWaitingForStore()) this.expectWord();
    else this.#stopChecking();
  }

  /** From now until the room is next heard, its silence counts. That of a ticking room always does. */
  expectWord(): void {
    if (!this.#stopped) this.#timer ??= setInterval(() => this.#check(), CHECK_MS);
  }

  stop(): void {
    this.#stopped = true;
    this.#stopChecking();
    clearInterval(this.#idleTimer);
  }

  #stopChecking(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #check(): void {
    this.#silentMs += CHECK_MS;
    const pingMs = this.room.isTurnBased ? PING_AFTER_MS : 0;
    if (this.#silentMs === pingMs) this.room.ping();
    if (this.#silentMs > SILENCE_MS + pingMs) this.room.onSilent();
    else if (this.room.isWaitingForStore() && !this.#asking) void this.#lookForNewOwner();
  }

  /** A room that has lost its store cannot know that another process has taken its world. */
  async #lookForNewOwner(): Promise<void> {
    this.#asking = true;
    await sleep(LEASE_MS);
    const superseded = !this.#stopped && this.room.isWaitingForStore() && (await this.room.isSuperseded());
    if (superseded && !this.#stopped) this.room.onSuperseded();
    this.#asking = false;
  }
}

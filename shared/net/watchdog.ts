import { LEASE_MS, SILENCE_MS } from '../protocol/time.ts';
import { sleep } from './sleep.ts';

const CHECK_MS = 250;

interface WatchedRoom {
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
  #asking = false;
  #stopped = false;
  readonly #timer = setInterval(() => this.#check(), CHECK_MS);

  constructor(private readonly room: WatchedRoom) {}

  heard(): void {
    this.#silentMs = 0;
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
  }

  #check(): void {
    this.#silentMs += CHECK_MS;
    if (this.#silentMs > SILENCE_MS) this.room.onSilent();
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

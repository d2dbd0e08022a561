import type { Emitted, Simulation } from './simulation.ts';
import type { RoomView } from './view/room-view.ts';

/** How often clients are told the journal's position. In between they count patches, of which a frame makes one at most. */
const FRAMES_PER_POSITION = 100;

/** What only some frames need of their room. `Unseated` is someone whose seat the frame has freed. */
interface Announcer<Unseated> {
  followSeating(): Unseated[];
  tellEvents(emitted: Emitted[], unseated: Unseated[]): void;
  tellPosition(position: number): void;
  tellStatus(): void;
}

/**
 * Shows a world's frames to its clients. Most need only a patch, and are shown without a look at the room: Colyseus
 * leaves a room's fields in a hash table, and reading those on every tick is slow.
 */
export class Publisher<Unseated> {
  /** Whether clients were last told that play waits for the store. The next frame tells them that it does not. */
  isWaitingForStore = false;
  #hasPatched = false;
  #rosterShown = -1;

  constructor(
    private readonly simulation: Simulation,
    private readonly view: RoomView,
    private toldPosition: number,
    private readonly room: Announcer<Unseated>,
  ) {}

  /** A change of the roster is written to the record and puts players out, neither of which can be held back. */
  get canPublishAhead(): boolean {
    return this.#rosterShown === this.simulation.rosterVersion && !this.isWaitingForStore;
  }

  /** Shows the world's last frame, or holds that at the gate if the frame is not yet stored. */
  publish(position: number): void {
    const { simulation, room } = this;
    const isRosterNew = this.#rosterShown !== simulation.rosterVersion;
    const unseated = isRosterNew ? room.followSeating() : [];
    if (this.view.publish()) this.#hasPatched = true;
    const emitted = simulation.takeEvents();
    if (emitted.length > 0) room.tellEvents(emitted, unseated);
    if (position - this.toldPosition >= FRAMES_PER_POSITION && simulation.game.tickRate > 0) {
      this.toldPosition = position;
      room.tellPosition(position);
    }
    if (this.canPublishAhead) return;
    this.#rosterShown = simulation.rosterVersion;
    room.tellStatus();
  }

  /** Whether everyone has been sent a patch since the last call. */
  takeHasPatched(): boolean {
    const hasPatched = this.#hasPatched;
    this.#hasPatched = false;
    return hasPatched;
  }
}

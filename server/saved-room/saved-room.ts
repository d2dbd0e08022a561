import { type ExtractRoomClient, Room, type RoomOptions } from '@colyseus/core';
import type { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { validate } from '../storage/validate.ts';
import { wrap } from './internals.ts';
import { guardRoom } from './room-guards.ts';
import { RoomLife } from './room-life.ts';
import { type SavedClock, Timers } from './saved-clock.ts';
import type { SavingOptions } from './saving-options.ts';

const saveName = typedText(limits.saveNameLength).optional();

/** A Colyseus room whose state, declared fields and named timers outlive it. */
export abstract class SavedRoom<T extends RoomOptions = RoomOptions> extends Room<T> {
  abstract saving: SavingOptions;
  override maxMessagesPerSecond: number = limits.messagesPerSecond;
  readonly savedClock: SavedClock<this>;
  #life: RoomLife | undefined;

  constructor() {
    super();
    const timers = new Timers(this);
    this.savedClock = timers;
    guardRoom(this);
    // Colyseus calls this once the subclass has its fields, and sets up plugins in it.
    wrap(this, '__init', (init) => {
      init();
      this.#life = new RoomLife(this, timers, baseKeys);
    });
    const baseKeys = Object.keys(this);
  }

  /** After `onCreate`, when a save has replaced what that made. Rebuild here whatever follows from the state. */
  onLoad?(load: { fellBack: boolean }): unknown;

  /** In place of `onJoin`, for a player who has been here before. Their entries are back, under the new session id. */
  onReturn?(client: ExtractRoomClient<T>, options?: unknown, auth?: unknown): unknown;

  /** An automatic save failed, which has also been logged. The next one tries again. */
  onSaveFailed?(error: TidekeepError): unknown;

  /** What stays the same about a player from one visit to the next. */
  playerIdOf({ auth }: ExtractRoomClient<T>): string | undefined {
    const id = typeof auth === 'object' ? (auth?.id ?? auth?.userId ?? auth?.playerId ?? auth?.sub) : auth;
    return ['string', 'number', 'bigint'].includes(typeof id) && id !== '' ? String(id) : undefined;
  }

  /** Everyone who has played here and can come back, by player id, with the session id that the room knows them by. */
  get savedPlayers(): ReadonlyMap<string, string> {
    const players = this.#life?.roster?.players ?? [];
    return new Map(players.flatMap(({ id, sessionId }) => (id === undefined ? [] : [[id, sessionId]])));
  }

  /** Keeps nothing for this player once they have left. If they come again, it is as a newcomer. */
  forgetPlayer(sessionId: string): void {
    const roster = this.#life?.roster;
    const player = roster?.withSession(sessionId);
    if (player?.entries) roster?.forget(player);
    else if (player) player.id = undefined;
  }

  /** Saves the room as it is now, and resolves once that is on disk. A save with a name is kept in its history. */
  async save(name?: string): Promise<Saved> {
    const { keeper } = this.#requireLoaded('save');
    const checkedName = validate(saveName, name, 'bad_request', 'name');
    return keeper.save(checkedName ? 'named' : 'manual', checkedName);
  }

  /** For a game that is over: deletes the save with its history, and closes the room. */
  async deleteSave(closeCode?: number): Promise<void> {
    this.#requireLoaded('deleteSave');
    await this.#life?.slot?.delete();
    // Not awaited: closing waits for `onLeave` and `onDispose`, from which this may have been called.
    void this.disconnect(closeCode);
  }

  #requireLoaded(method: string) {
    if (this.#life?.loaded) return this.#life.loaded;
    throw new Error(
      `${method}() cannot be called in onCreate or onLoad. The first player's join makes the first save`,
    );
  }
}

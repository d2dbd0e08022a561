import { type ExtractRoomClient, Room, type RoomOptions } from '@colyseus/core';
import type { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Saved } from '../../shared/protocol/room.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { fitFullState, sendPendingPatch, wrapStep } from '../colyseus/room.ts';
import { setMethod } from '../colyseus/wrap.ts';
import { worldGone } from '../core/owned-world.ts';
import { validate } from '../storage/validate.ts';
import { joinServers, prepareProcess } from './hosting/join-server.ts';
import { IS_SAVED_ROOM } from './hosting/room-hosts.ts';
import type { LiveRoom } from './live-room.ts';
import type { LastVisit } from './players/players.ts';
import { RoomCode } from './room-code.ts';
import { RoomLife, type RoomParts } from './room-life.ts';
import type { SavingOptions } from './saving-options.ts';
import { RoomTime } from './time/room-time.ts';
import type { SavedClock } from './time/saved-clock.ts';

const saveName = typedText(limits.saveNameLength).optional();

/** A Colyseus room that outlives its process. Nothing leaves it before it is stored, and its clients ride through. */
export abstract class SavedRoom<T extends RoomOptions = RoomOptions> extends Room<T> {
  abstract saving: SavingOptions;
  readonly savedClock: SavedClock<this>;
  #life: RoomLife | undefined;

  constructor() {
    super();
    prepareProcess();
    const room = this as unknown as RoomParts['room'];
    const code = new RoomCode(room);
    const time = new RoomTime(room, code);
    this.savedClock = time.named;
    wrapStep(room, 'sendFullState', (send, client) => {
      sendPendingPatch(room, client);
      fitFullState(room);
      send(client);
    });
    setMethod(this, IS_SAVED_ROOM, () => this.#life?.live);
    wrapStep(room, 'setUp', (setUp) => {
      setUp();
      this.#life = new RoomLife({ room, code, time, base });
    });
    const base = { type: SavedRoom, keys: Object.keys(this) };
  }

  /** After `onCreate`, when a save has replaced what that made. Rebuild here whatever is in `saving.unsaved`. */
  onLoad?(load: { fellBack: boolean }): unknown;

  /** In place of `onDispose`, when the room goes on in another process or after a restart. Free here what it holds. */
  onUnload?(): unknown;

  /** In place of `onJoin`, for a player who has been here before. Their entries are back, under the new session id. */
  onReturn?(client: ExtractRoomClient<T>, options?: unknown, auth?: unknown, last?: LastVisit): unknown;

  /** A snapshot failed, which has also been logged. The journal still holds all play, and the next one tries again. */
  onSaveFailed?(error: TidekeepError): unknown;

  /** What stays the same about a player from one visit to the next. */
  playerIdOf({ auth }: ExtractRoomClient<T>): string | undefined {
    const id =
      typeof auth === 'object'
        ? (auth?.id ?? auth?.userId ?? auth?.playerId ?? auth?.sub ?? auth?.uid ?? auth?.anonymousId)
        : auth;
    return ['string', 'number', 'bigint'].includes(typeof id) && id !== '' ? String(id) : undefined;
  }

  /** Everyone who has played here and can come back, by player id, with the session id that the room knows them by. */
  get savedPlayers(): ReadonlyMap<string, string> {
    return this.#life?.roster.sessionIds() ?? new Map();
  }

  /** Keeps nothing for this player once they have left. If they come again, it is as a newcomer. */
  forgetPlayer(sessionId: string): void {
    this.#life?.roster.forget(sessionId);
  }

  /** Adds the room as it is now to its history, and resolves once that is on disk. A save with a name stays there. */
  async save(name?: string): Promise<Saved> {
    return this.#requireLive('save').save(validate(saveName, name, 'bad_request', 'name'));
  }

  /** Has a handler of `saving.effects` called once what has happened is stored, and again until it succeeds. */
  effect(name: string, payload?: unknown): void {
    this.#requireLive('effect').effect(name, payload);
  }

  /** For a game that is over: deletes the save with its history, and closes the room. */
  async deleteSave(closeCode?: number): Promise<void> {
    const { reason } = await this.#requireLive('deleteSave').close(true);
    // Not awaited: closing waits for `onLeave` and `onDispose`, from which this may have been called.
    void this.disconnect(closeCode);
    if (reason !== 'deleted') throw worldGone();
  }

  #requireLive(method: string): LiveRoom {
    if (this.#life?.live) return this.#life.live;
    throw new Error(`${method}() cannot be called in onCreate or onLoad, which run again after each restart`);
  }
}

Reflect.set(SavedRoom, IS_SAVED_ROOM, true);
joinServers();

import { matchMaker, type Room } from '@colyseus/core';
import type { Room as Client, ColyseusSDK } from '@colyseus/sdk';
import { messageOf } from '../../shared/protocol/errors.ts';
import { wrap } from '../colyseus/wrap.ts';
import { hostFor, liveRoomOf, savedDefinitions, savingOf } from '../saved-room/hosting/room-hosts.ts';
import type { LiveRoom } from '../saved-room/live-room.ts';
import { strictRooms } from '../saved-room/problems.ts';
import { backAgain, delivered, HeldClients } from './held-clients.ts';
import { firstDifference, type Picture, pictureOf, pictureOfRoom } from './room-picture.ts';

export interface RestartsPlay {
  /** The server's side of a room as it is now. Each restart makes a new object, so do not keep it. */
  roomById<Found extends Room>(roomId: string): Promise<Found>;
}

const seenBy = (clients: Client[]): Picture =>
  pictureOf(clients.map((client) => [`the view of ${client.sessionId}: state`, client.state?.toJSON()]));

const hold = (room: Room, isHeld: boolean) => Object.assign(liveRoomOf(room) ?? {}, { isHeld });

class Restarts {
  count = 0;
  /** Rejects with the first difference, or with what stopped a room. */
  readonly failed: Promise<never>;
  readonly #rooms = new Map<string, Room>();
  readonly #queued = new Set<string>();
  #fail: (error: unknown) => void = () => {};
  #isOver = false;
  #resumed: ((room: Room) => void) | undefined;

  constructor(private readonly clients: HeldClients) {
    this.failed = new Promise((_resolve, reject) => {
      this.#fail = reject;
    });
  }

  readonly follow = (room: Room): void => {
    this.#resumed?.(room);
    this.#rooms.set(room.roomId, room);
    wrap(room, 'broadcastPatch', (broadcast) => {
      const hasPatched = broadcast();
      if (hasPatched && !liveRoomOf(room)?.isHeld) this.#restartSoon(room.roomId);
      return hasPatched;
    });
    // The room goes live in a listener that follows this one.
    queueMicrotask(() => this.#failOnFault(room));
  };

  /** A test fails when its room is stopped under it, and the room's reason is the more useful one. */
  async throwFault(): Promise<void> {
    const stopped = [...this.#rooms.values()].filter((room) => !liveRoomOf(room)?.world.isOpen);
    await Promise.race([this.failed, Promise.all(stopped.map((room) => this.#failOnFault(room)))]);
  }

  /** A last restart finds what has changed in a room's own fields since its last patch. */
  async finish(): Promise<void> {
    for (const roomId of this.#rooms.keys()) this.#restartSoon(roomId);
    await this.stop();
  }

  async stop(): Promise<void> {
    this.#isOver = true;
    await this.clients.inTurn(() => {});
  }

  async #failOnFault(room: Room): Promise<void> {
    const ending = await liveRoomOf(room)?.world.ended;
    if (ending?.reason === 'fault') this.#fail(new Error(`${room.roomName}: ${messageOf(ending.error)}`));
  }

  #restartSoon(roomId: string): void {
    if (this.#isOver || this.#queued.has(roomId)) return;
    this.#queued.add(roomId);
    const restart = async () => {
      const live = liveRoomOf(this.#rooms.get(roomId) as Room);
      if (live?.isOpen && live.roster.seats.length > 0) await this.#restart(live).catch(this.#fail);
      this.#queued.delete(roomId);
    };
    void this.clients.inTurn(restart);
  }

  async #restart(live: LiveRoom): Promise<void> {
    const { room } = live;
    const { roomId, roomName } = room;
    await Promise.all(this.clients.connectedTo(roomId).map(delivered));
    await live.finishHooks();
    if (!live.isOpen) return;
    hold(room, true);
    room.broadcastPatch();
    const clients = this.clients.connectedTo(roomId).filter(({ reconnection }) => reconnection.enabled);
    const pictures: Picture[] = [];
    const seen: Picture = new Map();
    for (const client of clients)
      client.onDrop.once(() => {
        for (const [path, value] of seenBy([client])) seen.set(path, value);
      });
    const back = Promise.all(clients.map(backAgain));
    this.#resumed = (resumed) => {
      if (resumed.roomId !== roomId) return;
      pictures.push(pictureOfRoom(resumed));
      queueMicrotask(() => hold(resumed, true));
    };
    await live.crash(() => pictures.push(pictureOfRoom(room)));
    const host = await hostFor(savingOf(matchMaker.getHandler(roomName)));
    await host.locate(live.world.lease.id);
    await back;
    this.#resumed = undefined;
    this.count++;
    hold(this.#rooms.get(roomId) as Room, false);
    const [before, after] = pictures as [Picture, Picture];
    const difference = firstDifference(before, after) ?? firstDifference(seen, seenBy(clients));
    if (difference) throw new Error(`${roomName} differs after restart ${this.count}: ${difference}`);
  }
}

/**
 * Runs `play` against a server from `@colyseus/testing`, and restarts each SavedRoom after every patch, as a crash
 * would. Rejects with the first field, view or timer that is not as it was, or that could not be saved.
 */
export async function checkRestarts(
  colyseus: { sdk: ColyseusSDK },
  play: (tools: RestartsPlay) => unknown,
): Promise<{ restarts: number }> {
  const definitions = savedDefinitions();
  if (definitions.length === 0) throw new Error('The server defines no room that extends SavedRoom');
  const clients = new HeldClients(colyseus.sdk);
  const restarts = new Restarts(clients);
  for (const definition of definitions) {
    strictRooms.add(definition.name);
    definition.on('create', restarts.follow);
  }
  const roomById = (roomId: string) => clients.inTurn(() => matchMaker.getLocalRoomById(roomId) as never);
  try {
    const played = async () => {
      await play({ roomById });
      await restarts.finish();
    };
    await Promise.race([restarts.failed, played()]);
  } catch (error) {
    await restarts.throwFault();
    throw error;
  } finally {
    await restarts.stop();
    clients.release();
    for (const definition of definitions) {
      strictRooms.delete(definition.name);
      definition.off('create', restarts.follow);
    }
  }
  if (restarts.count === 0) throw new Error('No room was restarted. Join a SavedRoom inside the function');
  return { restarts: restarts.count };
}

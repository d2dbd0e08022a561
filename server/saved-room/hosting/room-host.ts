// The SavedRooms of one store in this process. It sees to it that each save has one room, in whichever process.
import { setTimeout as sleep } from 'node:timers/promises';
import { type IRoomCache, matchMaker } from '@colyseus/core';
import { TidekeepError } from '../../../shared/protocol/errors.ts';
import { listingOf, type SocketOptions } from '../../colyseus/room.ts';
import { createRoomHere } from '../../colyseus/server.ts';
import { Calls } from '../../core/calls.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease.ts';
import { refuseParked } from '../../core/load-attempts.ts';
import type { StoredWorld } from '../../storage/store.ts';
import type { LiveRoom } from '../live-room.ts';
import { roomIdTag, roomNameOf, runningRoomIdOf } from '../room-save.ts';
import { acceptRelayed } from './relay.ts';

/** Among a room's options, it says which save to load. A client cannot send an instance of a class. */
export class Resumption {
  constructor(readonly lease: Lease) {}
}

/** A room that is live in some process. */
export interface Located {
  listing: IRoomCache;
  /** Of its owner in the store, which is not Colyseus's id for that process. */
  processId: string;
}

export interface Dial extends SocketOptions {
  sessionId: string;
}

interface Answers {
  listing(id: string): Promise<IRoomCache | undefined>;
  /** Lets go of a room that has no client here, because one has dialled the caller. */
  handOver(id: string, dial: Dial): Promise<boolean>;
  relay(id: string, dial: Dial, channel: string): Promise<boolean>;
}

/** Longer than a lease, a slow `onCreate` or a last save. */
const PATIENCE_MS = 15_000;
const ASK_MS = 400;
const POLL_MS = 50;
/** How long a room that was resumed for a client stays where it is, so that two processes do not pass it to and fro. */
const STAY_MS = 2000;

const stopping = () => new TidekeepError('moving', 'The server is stopping');

export class RoomHost {
  readonly calls: Calls<Answers>;
  /** By world id. */
  readonly rooms = new Map<string, LiveRoom>();
  /** Worlds whose room was stopped, or failed to load. Only a client's asking tries them again. */
  readonly failed = new Set<string>();
  readonly #staysUntil = new Map<string, number>();

  constructor(readonly core: Core) {
    this.calls = new Calls<Answers>('tidekeep-rooms', core, {
      listing: (id) => this.#listingOf(id),
      handOver: (id, dial) => this.#handOver(id, dial),
      relay: async (id, dial, channel) => {
        const live = this.rooms.get(id);
        return !!live?.isOpen && acceptRelayed(live, dial, channel);
      },
    });
  }

  add(id: string, live: LiveRoom): void {
    this.rooms.set(id, live);
    this.failed.delete(id);
    void live.world.ended.then(({ reason }) => {
      if (this.rooms.get(id) === live) this.rooms.delete(id);
      if (reason === 'fault') this.failed.add(id);
      this.#staysUntil.delete(id);
    });
  }

  /** For a room that is being created with a `saveId`: the save's lease, or the listing of the room that has it. */
  claim(id: string, roomId: string): Promise<{ lease: Lease; isNew: boolean } | Located> {
    return this.#keepTrying(id, async (stored) => {
      if (stored) refuseParked(stored.record);
      const lease = await (stored
        ? this.core.acquire(stored, runningRoomIdOf(stored.record) ?? roomId)
        : this.core.reserve(id));
      return lease && { lease, isNew: !stored };
    });
  }

  async reserveUnique(id: string): Promise<Lease> {
    if (this.core.loop.isStoreDown)
      throw new TidekeepError('store_unavailable', 'The store is not answering');
    const lease = await this.core.reserveUnique(id);
    if (!lease) throw stopping();
    return lease;
  }

  /** For a room that has chosen its own id: a lease, or the listing of the room that has that id already. */
  async reserveOrResume(id: string): Promise<Lease | IRoomCache> {
    const found = await this.#keepTrying<Lease | Located>(id, (stored) =>
      stored ? this.#resume(stored) : this.core.reserve(id),
    );
    return 'listing' in found ? found.listing : found;
  }

  async worldIdOf(roomId: string): Promise<string | undefined> {
    const find = async (partial: boolean) =>
      (await this.core.store.listWorldIds({ tag: roomIdTag(roomId) }, { partial }))[0];
    // Any shard can show that the room exists, but it takes all of them to show that it has ended.
    return (await find(true)) ?? find(false);
  }

  /** Where a room is live, after resuming it here if it was nowhere. Nothing, if it has ended. */
  async locate(id: string): Promise<Located | undefined> {
    const found = await this.#keepTrying<Located | 'ended'>(id, async (stored) =>
      stored && runningRoomIdOf(stored.record) !== undefined ? this.#resume(stored) : 'ended',
    );
    return found === 'ended' ? undefined : found;
  }

  /** As `locate`, but the room comes to this process unless it has clients elsewhere. */
  async fetch(id: string, dial: Dial): Promise<Located | undefined> {
    let found = await this.locate(id);
    const isElsewhere = found && found.processId !== this.core.processId;
    if (found && isElsewhere && (await this.calls.call(found.processId, PATIENCE_MS, 'handOver', id, dial)))
      found = await this.locate(id);
    if (this.rooms.has(id)) this.#staysUntil.set(id, performance.now() + STAY_MS);
    return found;
  }

  /** Resumes a room that nobody owns. Nothing, if another was quicker. */
  async #resume(stored: StoredWorld): Promise<Located | undefined> {
    const { game } = stored.record;
    const roomId = runningRoomIdOf(stored.record);
    refuseParked(stored.record);
    const lease = roomId === undefined ? undefined : await this.core.acquire(stored, roomId);
    if (!lease || roomId === undefined) return undefined;
    try {
      const listing = await createRoomHere(roomNameOf(game), { resumption: new Resumption(lease) }, roomId);
      return { listing, processId: this.core.processId };
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  resumeIfFree(stored: StoredWorld): Promise<unknown> {
    return stored.owner ? Promise.resolve() : this.#resume(stored);
  }

  /** Asks a world's owner for its room or, if it has none, calls `take`, until one of them has a result. */
  async #keepTrying<Taken>(
    id: string,
    take: (stored: StoredWorld | undefined) => Promise<Taken | undefined>,
  ): Promise<Taken | Located> {
    const { core } = this;
    for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; ) {
      if (core.stopping) throw stopping();
      const isHere = core.leases.has(id);
      const stored = isHere ? undefined : await core.store.getWorld(id);
      const other = stored ? stored.owner?.processId : !isHere && (await core.reserverOf(id));
      const processId = isHere ? core.processId : other !== core.processId && other;
      const listing = processId && (await this.calls.call(processId, ASK_MS, 'listing', id));
      // Its process has just listed it. If this one cannot see that, the two do not share a matchmaker.
      const isListed = listing && (isHere || (await matchMaker.driver.has(listing.roomId)));
      const found = processId ? isListed && { listing, processId } : await take(stored);
      if (found) return found;
      // Uneven, so that two which reserved a new save at the same moment do not do so again.
      await sleep(POLL_MS * (0.5 + Math.random()));
    }
    throw new TidekeepError(
      'moving',
      'The save is held by a room that cannot be reached. Try again. Processes that share a store must also share a Colyseus presence and driver',
    );
  }

  async #listingOf(id: string): Promise<IRoomCache | undefined> {
    const live = this.rooms.get(id);
    if (!live?.isOpen) return undefined;
    if (!(await matchMaker.driver.has(live.room.roomId))) await matchMaker.restoreMissingRoomCaches();
    return listingOf(live.room);
  }

  async #handOver(id: string, { sessionId, reconnectionToken }: Dial): Promise<boolean> {
    const live = this.rooms.get(id);
    const isTheirSeat = live?.roster.seatWithToken(reconnectionToken)?.client.sessionId === sessionId;
    const mustStay = performance.now() < (this.#staysUntil.get(id) ?? 0);
    if (!live?.isOpen || !isTheirSeat || live.hasConnectedClient || mustStay) return false;
    live.handOver();
    await live.world.ended;
    return true;
  }
}

import { type Client, ClientState, Protocol, type Room } from '@colyseus/core';
import type { Encoder } from '@colyseus/schema';
import { encoderOf } from '../../colyseus/room.ts';
import type { Simulation } from '../simulation.ts';
import { out } from './patch-writer.ts';
import { layoutOf, ownEncoder, publicEncoder, type ViewEncoder } from './view-encoder.ts';

interface Viewers {
  /** Undefined for a spectator. */
  characterOf(client: Client): string | undefined;
  /** A quicker way than `raw` to send one patch to all who have had the full state. */
  sendToAll?(patch: Uint8Array): void;
}

/** Sends a room's clients its state: the view that all share, followed by each one's own part. */
export class RoomView {
  readonly #public: ViewEncoder;
  /** Nothing is there if the game has no `mine`. */
  readonly #own: WeakMap<Client, ViewEncoder> | undefined;
  /** The public view as of the last patch, once someone has joined. After a failover all of a room's players do. */
  #whole: Uint8Array | undefined;

  constructor(
    private readonly room: Room,
    private readonly simulation: Simulation,
    private readonly viewers: Viewers,
  ) {
    const { handshake, mine } = layoutOf(simulation.game);
    // Colyseus sends a full state only from a room that has one. With `mirror` there is no object to put here.
    room.state = {};
    this.#public = publicEncoder(simulation, (view) => {
      room.state = view;
      return encoderOf(room) as unknown as Encoder;
    });
    this.#own = mine && new WeakMap();
    room.setSerializer({
      id: 'schema',
      handshake: () => handshake,
      getFullState: (client) => this.#fullStateFor(client),
      applyPatches: () => this.publish(),
      reset() {},
    });
  }

  /**
   * Sends what has changed, and says whether everyone got a patch. Call it only while the world is as it was stored,
   * in a room whose `patchRate` is null.
   */
  publish(): boolean {
    this.#whole = undefined;
    out.begin(Protocol.ROOM_STATE_PATCH);
    this.#public.writeChanges();
    const shared = out.message();
    const isShared = shared.length > 1;
    if (this.#own || !this.viewers.sendToAll) this.#sendToEach(shared);
    else if (isShared) this.viewers.sendToAll(shared);
    return isShared;
  }

  /** The whole state for a client that has had another view until now, with its own part. */
  firstStateFor(client: Client): Uint8Array {
    out.rewind(0);
    this.#ownEncoderOf(client)?.writeChanges();
    return this.#fullStateFor(client);
  }

  #sendToEach(shared: Uint8Array): void {
    for (const client of this.room.clients) {
      out.rewind(shared.length);
      // Also for a client that is still joining, whose full state will be made from what this leaves.
      this.#ownEncoderOf(client)?.writeChanges();
      if (client.state !== ClientState.JOINED) continue;
      if (out.offset > shared.length) client.raw(out.message());
      else if (shared.length > 1) client.raw(shared);
    }
  }

  #ownEncoderOf(client: Client): ViewEncoder | undefined {
    const character = this.#own && this.viewers.characterOf(client);
    if (character === undefined) return undefined;
    if (!this.#own?.has(client))
      this.#own?.set(client, ownEncoder(this.simulation, character) as ViewEncoder);
    return this.#own?.get(client);
  }

  #fullStateFor(client?: Client): Uint8Array {
    out.begin(Protocol.ROOM_STATE);
    if (this.#whole) out.append(this.#whole);
    else {
      this.#public.writeAll();
      this.#whole = out.message().slice(1);
    }
    if (client) this.#own?.get(client)?.writeAll();
    return out.message().slice();
  }
}

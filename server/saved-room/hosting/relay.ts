// A client dials the address that it knew, or whichever process a proxy picks. If its room has clients in another
// process by then, its socket is carried there through Colyseus's presence, which those processes share anyway.
import { EventEmitter } from 'node:events';
import { CloseCode, connectClientToRoom, createAuthContext, generateId, matchMaker } from '@colyseus/core';
import type { WebSocket } from 'ws';
import { messageOf } from '../../../shared/protocol/errors.ts';
import { DetachedClient } from '../../colyseus/client.ts';
import type { LiveRoom } from '../live-room.ts';
import type { Dial } from './room-host.ts';

/** A frame in base64, a close code, or nothing, which only says that the sender is alive. */
type Item = string | number | null;

const ALIVE_MS = 1000;
const SILENT_BEATS = 4;
/** The carrying process is stopping or has died, which is no doing of the client's. */
const LOST = 0;

/** One end of a relay. It emits `message`, and then `end` once, with a close code or `LOST`. */
class RelayEnd extends EventEmitter {
  #sent = 0;
  #received = 0;
  #silentBeats = 0;
  #timer: NodeJS.Timeout | undefined;
  #isEnded = false;

  constructor(
    private readonly incoming: string,
    private readonly outgoing: string,
  ) {
    super();
  }

  async open(): Promise<void> {
    await matchMaker.presence.subscribe(this.incoming, ([count, item]: [number, Item]) =>
      this.#receive(count, item),
    );
    this.#timer = setInterval(
      () => (++this.#silentBeats > SILENT_BEATS ? this.end(LOST) : this.#publish(null)),
      ALIVE_MS,
    );
  }

  send(frame: Uint8Array): void {
    if (!this.#isEnded)
      this.#publish(Buffer.from(frame.buffer, frame.byteOffset, frame.length).toString('base64'));
  }

  end(code: number): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    this.#publish(code);
    clearInterval(this.#timer);
    Promise.resolve(matchMaker.presence.unsubscribe(this.incoming)).catch(() => {});
    this.emit('end', code);
  }

  #publish(item: Item): void {
    const count = item === null ? this.#sent : ++this.#sent;
    Promise.resolve(matchMaker.presence.publish(this.outgoing, [count, item])).catch(() => {});
  }

  /** Redis drops what is published while a subscriber reconnects, and a client must not miss a patch unawares. */
  #receive(count: number, item: Item): void {
    this.#silentBeats = 0;
    if (count !== (item === null ? this.#received : ++this.#received)) this.end(LOST);
    else if (typeof item === 'string') this.emit('message', Buffer.from(item, 'base64'));
    else if (item !== null) this.end(item);
  }
}

/** The room's side. Its `ref` stands for the socket, and keeps the relay out of the client's saved fields. */
class RelayedClient extends DetachedClient {
  declare ref: DetachedClient['ref'] & { relay: RelayEnd };

  raw(bytes: Uint8Array, _options?: unknown, sent?: () => void): void {
    this.ref.relay.send(bytes);
    sent?.();
  }

  leave(code: number = CloseCode.NORMAL_CLOSURE): void {
    this.ref.relay.end(code);
  }

  override superseded(): void {
    this.ref.relay.end(LOST);
  }
}

export async function acceptRelayed(
  live: LiveRoom,
  { sessionId, ...options }: Dial,
  channel: string,
): Promise<boolean> {
  const relay = new RelayEnd(`${channel}:up`, `${channel}:down`);
  const client = Object.assign(new RelayedClient(), { sessionId });
  const ref = Object.assign(client.ref, { relay });
  relay.on('message', (frame) => ref.emit('message', frame));
  relay.once('end', (code) => {
    const seat = code === LOST && live.isOpen && live.roster.seats.find((each) => each.client.ref === ref);
    if (seat && !seat.leaving) live.players.awaited.awaitAgain(seat);
    else ref.emit('close', code === LOST ? CloseCode.ABNORMAL_CLOSURE : code);
  });
  await relay.open();
  connectClientToRoom(live.room, client, createAuthContext({ headers: {} }), options).catch((error) =>
    client.error(error.code, messageOf(error), () => client.leave(CloseCode.FAILED_TO_RECONNECT)),
  );
  return true;
}

const carried = new Set<RelayEnd>();

/** The dialled process's side. `connect` asks the room's process to take the other end. */
export async function carry(
  socket: WebSocket,
  connect: (channel: string) => Promise<unknown>,
): Promise<void> {
  const channel = `tidekeep-relay:${generateId(21)}`;
  const relay = new RelayEnd(`${channel}:down`, `${channel}:up`);
  carried.add(relay);
  relay.on('message', (frame) => socket.send(frame));
  relay.once('end', (code) => {
    carried.delete(relay);
    const isSendable = code === CloseCode.NORMAL_CLOSURE || code >= 3000;
    socket.close(isSendable ? code : CloseCode.MAY_TRY_RECONNECT);
  });
  socket.on('message', (frame: Buffer) => relay.send(frame));
  socket.on('error', () => {}).once('close', (code) => relay.end(code));
  const isConnected = await relay
    .open()
    .then(() => connect(channel))
    .catch(() => false);
  if (!isConnected) relay.end(LOST);
}

/** For a process that is stopping. Its relayed clients dial again, and their rooms wait for them. */
export function endRelays(): void {
  for (const relay of carried) relay.end(LOST);
}

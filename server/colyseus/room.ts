// The private parts of a Colyseus room: its listing, seats, serializer and end.
import type { EventEmitter } from 'node:events';
import {
  type AuthContext,
  ClientState,
  Deferred,
  type IRoomCache,
  matchMaker,
  type Room,
  RoomInternalState,
} from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import type { RoomClient } from './client.ts';
import type { StateEncoder } from './schema.ts';
import { setMethod, wrap } from './wrap.ts';

export interface SocketOptions {
  reconnectionToken?: string;
  skipHandshake?: boolean;
}

interface Serializer {
  encoder?: StateEncoder;
  hasFilters?: boolean;
  needFullEncode?: boolean;
  fullEncodeBuffer?: Uint8Array;
  getFullState(): Uint8Array;
  applyPatches(clients: readonly RoomClient[], state: unknown, timing?: { sNow: number }): boolean;
}

export interface RoomParts {
  _listing: IRoomCache;
  _events: EventEmitter;
  _internalState: RoomInternalState;
  _lockedExplicitly: boolean;
  _autoDisposeTimeout?: NodeJS.Timeout;
  _serializer: Serializer;
  _reservedSeats: Record<string, [options: unknown, auth: unknown, isTaken?: boolean, isReturn?: boolean]>;
  _reservedSeatTimeouts: Record<string, NodeJS.Timeout>;
  _reconnections: Record<string, [sessionId: string, wait: Deferred]>;
  _inputController?: {
    api: object;
    allocate(client: RoomClient): void;
    register(sessionId: string, client: RoomClient): void;
    release(sessionId: string): void;
  };
  onMessageEvents: { events: Record<string, unknown[] | undefined> };
  __init(): void;
  _onJoin(client: RoomClient, context: AuthContext, options?: SocketOptions): Promise<void>;
  _onLeave(client: RoomClient, code?: number): Promise<void>;
  _onMessage(client: RoomClient, frame: Buffer): void;
  _reserveSeat(
    sessionId: string,
    options: unknown,
    auth: unknown,
    seconds?: number,
    isReturn?: boolean,
  ): unknown;
  sendFullState(client: RoomClient): void;
}

const partsOf = (room: Room) => room as unknown as RoomParts;

export const clientsOf = (room: Room): RoomClient[] => room.clients as unknown as RoomClient[];

/** The steps of a room's life that Colyseus keeps to itself, by what they do. */
const steps = {
  /** Once the subclass has its fields, before `onCreate`. It sets up plugins. */
  setUp: '__init',
  connect: '_onJoin',
  reserveSeat: '_reserveSeat',
  sendFullState: 'sendFullState',
} as const;

export function wrapStep<Step extends keyof typeof steps>(
  room: Room,
  step: Step,
  wrapper: Parameters<typeof wrap<RoomParts, (typeof steps)[Step]>>[2],
): void {
  wrap(partsOf(room), steps[step], wrapper);
}

/** Hands what clients send to `receive`. Returns Colyseus's own method, unbound, because it runs for every message. */
export function replaceReceive(room: Room, receive: RoomParts['_onMessage']): RoomParts['_onMessage'] {
  const own = partsOf(room)._onMessage;
  setMethod(room, '_onMessage', receive);
  return own;
}

/** Fields that Colyseus gives a room after its constructor has run. */
export const LATE_FIELDS = [
  'state',
  'presence',
  'messages',
  'plugins',
  '_listing',
  '_autoPlugins',
  '_inputController',
  '_simulationInterval',
  '_autoDisposeTimeout',
  '_waitingForMessage',
  '_waitingForPatch',
  '_waitingForTimestep',
];

export const listingOf = (room: Room): IRoomCache => partsOf(room)._listing;
export const encoderOf = (room: Room): StateEncoder | undefined => partsOf(room)._serializer.encoder;
export const inputApiOf = (room: Room): object | undefined => partsOf(room)._inputController?.api;
export const isClosing = (room: Room): boolean =>
  partsOf(room)._internalState === RoomInternalState.DISPOSING;
export const isLockedByRoom = (room: Room): boolean => room.locked && partsOf(room)._lockedExplicitly;
export const handlesMessage = (room: Room, type: string): boolean =>
  !!partsOf(room).onMessageEvents.events[type];
export const isSeatReserved = (room: Room, sessionId: string): boolean =>
  sessionId in partsOf(room)._reservedSeats;
export const seatsTaken = (room: Room): number =>
  room.clients.length + Object.keys(partsOf(room)._reservedSeats).length;

/** Runs Colyseus's own course for a client that has gone: `onDrop` or `onLeave`, and freeing its seat. */
export const runLeave = (room: Room, client: RoomClient, code?: number): Promise<void> =>
  partsOf(room)._onLeave(client, code);

export function onceDisposing(room: Room, listener: () => void): void {
  partsOf(room)._events.prependOnceListener('dispose', listener);
}

/** Calls back when Colyseus has listed a room whose `onCreate` is now running, before it answers whoever asked. */
export function onceListed(room: Room, listener: () => void): void {
  const definition = matchMaker.getHandler(room.roomName).setMaxListeners(0);
  const onCreated = (created: Room) => {
    if (created !== room) return;
    definition.off('create', onCreated);
    listener();
  };
  definition.on('create', onCreated);
  onceDisposing(room, () => definition.off('create', onCreated));
}

/** Has Colyseus seat whoever caused this room in another one, and ends this one unseen. */
export function redirect(room: Room, elsewhere: IRoomCache): void {
  Object.assign(listingOf(room), { private: true, locked: true, unlisted: true });
  onceListed(room, () => {
    void room.disconnect();
    partsOf(room)._listing = elsewhere;
  });
}

/** Seats a client in a room that is being created, with no hook run. */
export function seatQuietly(room: Room, client: RoomClient): void {
  const { _inputController: inputs } = partsOf(room);
  inputs?.allocate(client);
  inputs?.register(client.sessionId, client);
  // A new room waits for its first client, and cannot end until that wait is over.
  clearTimeout(partsOf(room)._autoDisposeTimeout);
  partsOf(room)._autoDisposeTimeout = undefined;
  clientsOf(room).push(client);
  listingOf(room).clients++;
  matchMaker.stats.local.ccu++;
  listenForClose(room, client);
}

export function listenForClose(room: Room, client: RoomClient): void {
  client.ref.onleave = (code?: number) => void runLeave(room, client, code);
  client.ref.once('close', client.ref.onleave);
}

/**
 * Lets `connect` take a client that is seated already through Colyseus's reconnection, and keeps its place among
 * the clients. Colyseus adds the client to them before it first waits.
 */
export function reconnectSeated(room: Room, client: RoomClient, connect: () => Promise<void>): Promise<void> {
  const { _reservedSeats: seats, _reconnections: waits } = partsOf(room);
  const { sessionId, reconnectionToken } = client;
  const clients = clientsOf(room);
  const place = clients.indexOf(client);
  clients.splice(place, 1);
  seats[sessionId] = [true, undefined, false, true];
  waits[reconnectionToken] = [sessionId, new Deferred()];
  const connected = connect();
  delete seats[sessionId];
  delete waits[reconnectionToken];
  clients.splice(place, 0, clients.pop() as RoomClient);
  return connected;
}

/** Takes a client out of a room with no hook run, and without freeing its seat. */
export function unseatQuietly(room: Room, client: RoomClient): void {
  const clients = clientsOf(room);
  client.state = ClientState.LEAVING;
  client.ref.removeAllListeners('message');
  if (client.ref.onleave) client.ref.removeListener('close', client.ref.onleave);
  if (clients.includes(client)) clients.splice(clients.indexOf(client), 1);
  // Colyseus finds a client by its session id, which a room's `onAuth` may have given to the next one too.
  clients.push(...clients.splice(0));
}

/** Colyseus's own reservation, whether or not the room is full. It asks that before it first waits. */
export function reserveEvenIfFull(room: Room, reserve: () => unknown): unknown {
  room.hasReachedMaxClients = () => false;
  try {
    return reserve();
  } finally {
    Reflect.deleteProperty(room, 'hasReachedMaxClients');
  }
}

export const reserveSeat = (room: Room, sessionId: string, options: unknown, auth: unknown): unknown =>
  partsOf(room)._reserveSeat(sessionId, options, auth);

/** Frees the seat of a session that another has taken over. */
export async function freeSeat(room: Room, sessionId: string): Promise<void> {
  if (!room.clients.get(sessionId)) partsOf(room)._inputController?.release(sessionId);
  matchMaker.stats.local.ccu--;
  listingOf(room).clients--;
  // Setting it again has Colyseus work out whether the room is full, and write the listing.
  await room.setMatchmaking({ maxClients: room.maxClients });
}

/** Ends a room that goes on elsewhere. No reconnection runs out, and no listing but this process's is removed. */
export async function disposeQuietly(room: Room): Promise<void> {
  const parts = partsOf(room);
  const { roomId } = room;
  const { _listing: listing, _events: events } = parts;
  parts._internalState = RoomInternalState.DISPOSING;
  for (const timeout of Object.values(parts._reservedSeatTimeouts)) clearTimeout(timeout);
  parts._reconnections = {};
  const listed = await matchMaker.driver.findOne({ roomId });
  if (listed && listed.processId !== matchMaker.processId) Object.assign(listing, { roomId: undefined });
  // Colyseus unlists a room before it calls `onDispose`, and the next owner's listing must come after that.
  await matchMaker.driver.remove(listing.roomId);
  events.emit('dispose');
}

/** A client that got a full state which holds changes that are yet to be patched would apply them twice. */
export function sendPendingPatch(room: Room, except?: RoomClient): void {
  const { _serializer: serializer, _inputController: inputs } = partsOf(room);
  if (!serializer.encoder?.hasChanges) return;
  const others = clientsOf(room).filter((client) => client !== except);
  serializer.applyPatches(others, room.state, inputs && { sNow: room.clock.elapsedTime });
}

/** Colyseus encodes a full state that overflows into a new buffer, and then reads a view's part from the old. */
export function fitFullState(room: Room): void {
  const { _serializer: serializer } = partsOf(room);
  const held = serializer.fullEncodeBuffer;
  if (!held) return;
  const adopt = (bytes: number) => {
    serializer.fullEncodeBuffer = new Uint8Array(bytes);
    serializer.fullEncodeBuffer.set(held);
    serializer.needFullEncode = true;
    return bytes;
  };
  const bytes = held.length < limits.viewBufferBytes ? adopt(limits.viewBufferBytes) : held.length;
  const neededBytes = serializer.hasFilters ? serializer.getFullState().length : 0;
  if (neededBytes > bytes) adopt(2 * neededBytes);
}

/** Drops the changes that no patch has carried yet. */
export function forgetChanges(room: Room): void {
  partsOf(room)._serializer.applyPatches([], room.state);
}

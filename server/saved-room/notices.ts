// Tells a room's clients what the server has done to it. A notice shows nothing of the game, so it does not wait for
// the store, and it reaches them even from a room that can store no more.
import { getMessageBytes, logger, Protocol, type Room } from '@colyseus/core';
import { hasAnswered, type RoomClient } from '../colyseus/client.ts';
import { clientsOf } from '../colyseus/room.ts';
import type { Lease } from '../core/lease.ts';
import { sendNow } from './client-gate.ts';
import type { Inbox } from './inbox.ts';

const NOTICE_MESSAGE = 'tidekeep:notice';

const messages = {
  slowed: 'The room takes more than its share of the server, so it runs slowly.',
  full_speed: 'The room runs at full speed again.',
  went_back: "The server's store lost recent play, so the room has gone back.",
};

type NoticeCode = keyof typeof messages;

const tell = (client: RoomClient, code: NoticeCode) =>
  sendNow(client, getMessageBytes.raw(Protocol.ROOM_DATA, NOTICE_MESSAGE, { code, message: messages[code] }));

export function tellClients(room: Room, code: NoticeCode): void {
  for (const client of clientsOf(room)) if (hasAnswered(client)) tell(client, code);
}

/** Tells each client that joins or reconnects while `applies` is true, as soon as it is listening. */
export function tellArrivals(inbox: Inbox, code: NoticeCode, applies: () => boolean): void {
  inbox.onAnswer((client) => applies() && tell(client, code));
}

/** Tells clients and the log when a room is slowed for taking more than its share of the process, and when that ends. */
export function tellOfSlowing(room: Room, inbox: Inbox, { id, cost }: Lease): void {
  tellArrivals(inbox, 'slowed', () => cost.isSlowed);
  cost.onSlowedChange = () => {
    tellClients(room, cost.isSlowed ? 'slowed' : 'full_speed');
    const name = `${room.constructor.name} ${room.roomId} (world ${id})`;
    if (cost.isSlowed) logger.warn(`${name} takes more than its share of the process, and is slowed`);
    else logger.info(`${name} runs at full speed again`);
  };
}

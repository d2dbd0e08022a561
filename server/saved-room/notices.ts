// Tells a room's clients what the server has done to it. A notice shows nothing of the game, so it does not wait for
// the store, and it reaches them even from a room that can store no more.
import { getMessageBytes, Protocol, type Room } from '@colyseus/core';
import { hasAnswered, type RoomClient } from '../colyseus/client.ts';
import { clientsOf, wrapStep } from '../colyseus/room.ts';
import { sendNow } from './client-gate.ts';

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
export function tellArrivals(room: Room, code: NoticeCode, applies: () => boolean): void {
  wrapStep(room, 'receive', (receive, client, frame) => {
    const isArriving = !hasAnswered(client);
    receive(client, frame);
    if (isArriving && hasAnswered(client) && applies()) tell(client, code);
  });
}

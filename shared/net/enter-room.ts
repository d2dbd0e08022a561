import { Client, type Room } from '@colyseus/sdk';
import { TidekeepError } from '../protocol/errors.ts';
import { joinPieces, PIECES_PARAMETER } from '../protocol/pieces.ts';
import type { Welcome } from '../protocol/room.ts';

type Seat = Parameters<Client['consumeSeatReservation']>[0];

interface RoomListener {
  /** A callback, because the next message may be handled before a promise would settle. */
  welcomed(room: Room, welcome: Welcome): void;
  /** Something arrived, if only a piece of a message. */
  heard(): void;
}

function askForPieces(url: URL): string {
  url.searchParams.set(PIECES_PARAMETER, '1');
  return url.href;
}

function receivePieces({ connection: { events } }: Room, heard: () => void): void {
  const deliver = events.onmessage;
  const take = joinPieces();
  events.onmessage = ({ data }: { data: ArrayBuffer }) => {
    const message = take(new Uint8Array(data));
    if (message) deliver?.({ data: message.buffer });
    // Only now, so that the time spent decoding a large view does not count as the room's silence.
    heard();
  };
}

/** Takes a seat and waits to be welcomed, for as long as the room is never silent for `silenceMs`. */
export function enterRoom(url: string, seat: Seat, silenceMs: number, listener: RoomListener): Promise<void> {
  let waiting = true;
  let entered: Room | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<void>((resolve, reject) => {
    const fail = () => {
      if (waiting && entered) closeQuietly(entered);
      reject(new TidekeepError('unreachable', 'The room did not let us in'));
    };
    const restartTimer = () => {
      clearTimeout(timer);
      timer = setTimeout(fail, silenceMs);
    };
    restartTimer();
    new Client(url, { urlBuilder: askForPieces }).consumeSeatReservation(seat).then((room) => {
      // The SDK would dial the same dead address for a minute. Joining again finds the new owner.
      room.reconnection.enabled = false;
      if (!waiting) return closeQuietly(room);
      entered = room;
      restartTimer();
      receivePieces(room, () => (waiting ? restartTimer() : listener.heard()));
      room.onLeave(() => reject(new TidekeepError('unreachable', 'The room closed before it let us in')));
      room.onMessage('*', () => {});
      room.onMessage('welcome', (welcome: Welcome) => {
        listener.welcomed(room, welcome);
        resolve();
      });
    }, reject);
  }).finally(() => {
    waiting = false;
    clearTimeout(timer);
  });
}

/** None of the room's listeners hears of it, or of anything after. */
export function closeQuietly(room: Room): void {
  room.onStateChange.clear();
  room.onLeave.clear();
  room.connection.events.onmessage = () => {};
  room.connection.close();
}

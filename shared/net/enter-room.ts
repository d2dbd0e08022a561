import { Client, type Room } from '@colyseus/sdk';
import { TidekeepError } from '../protocol/errors.ts';
import type { Welcome } from '../protocol/room.ts';

type Seat = Parameters<Client['consumeSeatReservation']>[0];

/**
 * Takes a seat and waits to be welcomed. A room that answers too late is closed. `onWelcome` is a callback
 * because the next message may be handled before a promise would settle.
 */
export function enterRoom(
  url: string,
  seat: Seat,
  timeoutMs: number,
  onWelcome: (room: Room, welcome: Welcome) => void,
): Promise<void> {
  let waiting = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<void>((resolve, reject) => {
    const fail = () => reject(new TidekeepError('unreachable', 'The room did not let us in'));
    timer = setTimeout(fail, timeoutMs);
    new Client(url).consumeSeatReservation(seat).then((room) => {
      // The SDK would dial the same dead address for a minute. Joining again finds the new owner.
      room.reconnection.enabled = false;
      if (!waiting) return closeQuietly(room);
      room.onLeave(fail);
      room.onMessage('*', () => {});
      room.onMessage('welcome', (welcome: Welcome) => {
        if (waiting) onWelcome(room, welcome);
        else closeQuietly(room);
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

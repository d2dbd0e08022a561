import { Client } from '@colyseus/sdk';
import { expect, onTestFinished } from 'vitest';

/** Joins as an unmodified client does, and waits for the state. The token is the player's name. */
export async function enter(url, token, how) {
  const client = new Client(url);
  client.auth.token = token;
  const room = await how(client);
  Object.assign(room.reconnection, { minUptime: 0, minDelay: 10, delay: 10, maxDelay: 200, maxRetries: 200 });
  const closed = new Promise((resolve) => room.onLeave(resolve));
  onTestFinished(() => {
    Object.assign(room.reconnection, { enabled: false, maxRetries: 0 });
    room.connection.close();
  });
  await new Promise((resolve) => room.onStateChange.once(resolve));
  return Object.assign(room, { closed, me: () => room.state.players.get(room.sessionId) });
}

/** The same, by a saveId, for a client that does not reconnect by itself. */
export async function sit(url, roomName, token, options) {
  const room = await enter(url, token, (client) =>
    client.joinOrCreate(roomName, { name: token, ...options }),
  );
  room.reconnection.enabled = false;
  return room;
}

export const namesIn = ({ state }) => [...state.players.values()].map(({ name }) => name);

export const seesNames = (room, names) => expect.poll(() => namesIn(room).sort()).toEqual(names);

import { Client } from '@colyseus/sdk';
import { expect, onTestFinished } from 'vitest';

/** Joins as an unmodified client does, and waits for the state. The token is the player's name. */
export async function sit(url, roomName, token, options) {
  const client = new Client(url);
  client.auth.token = token;
  const room = await client.joinOrCreate(roomName, { name: token, ...options });
  room.reconnection.enabled = false;
  const closed = new Promise((resolve) => room.onLeave(resolve));
  onTestFinished(() => room.connection.close());
  await new Promise((resolve) => room.onStateChange.once(resolve));
  return Object.assign(room, { closed, me: () => room.state.players.get(room.sessionId) });
}

export const namesIn = ({ state }) => [...state.players.values()].map(({ name }) => name);

export const seesNames = (room, names) => expect.poll(() => namesIn(room).sort()).toEqual(names);

// A game of `defineGame` and a SavedRoom in one process and on one store. Each kind has a port of its own.
import { defineRoom, defineServer, RedisDriver, RedisPresence } from 'colyseus';
import { createServer } from 'tidekeep';
import { ledger } from './ledger-game.mjs';
import { Lobby } from './rooms/lobby.mjs';

const { STORE, GAME_PORT, ROOM_PORT, SHARED } = process.env;
const gameModules = [new URL('./ledger-game.mjs', import.meta.url)];

const matchmaker = SHARED && {
  presence: new RedisPresence(STORE),
  driver: new RedisDriver(STORE),
  publicAddress: `127.0.0.1:${ROOM_PORT}`,
};
const rooms = defineServer({ rooms: { lobby: defineRoom(Lobby) }, greet: false, ...matchmaker });
await rooms.listen(Number(ROOM_PORT), '127.0.0.1');
await createServer({
  games: [ledger],
  gameModules,
  store: STORE,
  port: Number(GAME_PORT),
  adminToken: 'admin-token-for-tests',
});
console.log('listening');

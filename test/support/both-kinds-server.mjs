// A game of `defineGame` and a SavedRoom in one process and on one store. Each kind has a port of its own.
import { defineRoom, defineServer } from 'colyseus';
import { createServer } from 'tidekeep';
import { ledger } from './ledger-game.mjs';
import { Lobby } from './rooms/lobby.mjs';

const { STORE, GAME_PORT, ROOM_PORT } = process.env;
const gameModules = [new URL('./ledger-game.mjs', import.meta.url)];

const rooms = defineServer({ rooms: { lobby: defineRoom(Lobby) }, greet: false });
await rooms.listen(Number(ROOM_PORT), '127.0.0.1');
await createServer({ games: [ledger], gameModules, store: STORE, port: Number(GAME_PORT) });
console.log('listening');

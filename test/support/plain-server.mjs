// A Colyseus server that knows nothing of Tidekeep. Usage: node plain-server.mjs PORT
import { defineRoom, defineServer, Room } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';

const State = schema({ tick: t.number().default(0), scores: t.map('number') }, 'State');

class Tapping extends Room {
  state = new State();
  messages = { tap: ({ sessionId }, score) => void this.state.scores.set(sessionId, score) };

  onCreate() {
    this.setFixedTimestep(() => this.state.tick++, 10);
  }

  onJoin({ sessionId }) {
    this.state.scores.set(sessionId, 0);
  }
}

class Stateless extends Room {
  messages = { quit: (client) => client.leave(4321) };
}

const rooms = { tapping: defineRoom(Tapping), stateless: defineRoom(Stateless) };
await defineServer({ transport: new WebSocketTransport(), rooms, greet: false }).listen(
  Number(process.argv[2]),
  '127.0.0.1',
);
console.log('listening');

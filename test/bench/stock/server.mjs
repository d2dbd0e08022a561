// The baseline: Colyseus as its tutorials use it. The schema is the world, each player sends an input on every
// tick, and the state goes to Redis as JSON every 30 s. Usage: node server.mjs PORT REDIS_URL SCENARIO
import { defineRoom, defineServer, Room } from '@colyseus/core';
import { Encoder } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { Redis } from 'ioredis';
import { random } from '../../../dist/shared/math/random.js';
import { movePlayer, newPlayer, TICKS_PER_SECOND } from './rules.mjs';
import { advance, newState, Player } from './state.mjs';

const [port, redisUrl, scenario] = process.argv.slice(2);
const redis = new Redis(redisUrl);

// As Colyseus's own warning asks of a state this large.
Encoder.BUFFER_SIZE = (scenario === 'horde' ? 256 : 64) * 1024;

class StockRoom extends Room {
  inputs = new Map();

  onCreate({ seed }) {
    const dice = { rng: seed };
    const roll = () => random(dice);
    this.state = newState(scenario, roll);
    this.onMessage('input', (client, input) => this.inputs.get(client.sessionId).push(input));
    this.setFixedTimestep(() => {
      this.state.players.forEach((player, id) => {
        for (const input of this.inputs.get(id).splice(0)) movePlayer(player, input);
      });
      advance(this.state, roll);
    }, TICKS_PER_SECOND);
    this.clock.setInterval(
      () => redis.set(`room:${this.roomId}`, JSON.stringify(this.state.toJSON())),
      30_000,
    );
  }

  onJoin({ sessionId }, { name }) {
    this.inputs.set(sessionId, []);
    this.state.players.set(sessionId, new Player(newPlayer(name)));
  }

  onLeave({ sessionId }) {
    this.inputs.delete(sessionId);
    this.state.players.delete(sessionId);
  }
}

const server = defineServer({
  transport: new WebSocketTransport(),
  rooms: { stock: defineRoom(StockRoom) },
  greet: false,
});
await server.listen(Number(port), '127.0.0.1');
console.log('listening');

// The baseline: Colyseus as its tutorials use it. The schema is the world, each player sends an input on every
// tick, and the state goes to Redis as JSON every 30 s. Given a store, the same room is a SavedRoom.
// Usage: node server.mjs PORT REDIS_URL SCENARIO [STORE [DEFERRED_FIELD...]]
import { defineRoom, defineServer, Room } from '@colyseus/core';
import { Encoder } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { Redis } from 'ioredis';
import { random } from '../../../dist/shared/math/random.js';
import { countWrites, timePatch } from './meters.mjs';
import { movePlayer, newPlayer, TICKS_PER_SECOND } from './rules.mjs';
import { advance, newState, Player } from './state.mjs';

const [port, redisUrl, scenario, location, ...deferred] = process.argv.slice(2);
const redis = new Redis(redisUrl);

// As Colyseus's own warning asks of a state this large.
Encoder.BUFFER_SIZE = ({ siege: 64, idle: 64, horde: 256 }[scenario] ?? 512) * 1024;

const tidekeep = location && (await import('../../../dist/server/index.js'));
const store = location && countWrites(await tidekeep.openStore(location));

class StockRoom extends (tidekeep?.SavedRoom ?? Room) {
  saving = { store, deferred };
  inputs = new Map();

  onCreate({ seed }) {
    const dice = { rng: seed };
    const roll = () => random(dice);
    this.state = newState(scenario, roll);
    this.onMessage('input', (client, input) => this.inputs.get(client.sessionId).push(input));
    this.setFixedTimestep(() => {
      if (scenario === 'idle') return;
      this.state.players.forEach((player, id) => {
        for (const input of this.inputs.get(id).splice(0)) movePlayer(player, input);
      });
      advance(this.state, roll);
    }, TICKS_PER_SECOND);
    // A timer that is counting down is a change too, which a SavedRoom stores once a second.
    if (scenario === 'idle') return;
    this.clock.setInterval(
      () => redis.set(`room:${this.roomId}`, JSON.stringify(this.state.toJSON())),
      30_000,
    );
  }

  onBeforePatch() {
    timePatch(this);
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

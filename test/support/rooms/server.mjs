// The five rooms on a user's own server, which shares a Redis with others if it has a PUBLIC_ADDRESS.
// Each hook that runs is noted in the file HOOKS, which no restart takes back.
import { appendFileSync } from 'node:fs';
import { defineRoom, defineServer, RedisDriver, RedisPresence } from 'colyseus';
import { classIn, rooms } from './index.mjs';

const { PORT, STORE, HOOKS, PUBLIC_ADDRESS } = process.env;

const noting = (Room) =>
  class extends Room {
    // One whose join was cut short by a kill never comes back, and must not keep a seat at the table for long.
    saving = { ...this.saving, returnSeconds: 20 };

    async onJoin(client, ...rest) {
      await super.onJoin(client, ...rest);
      appendFileSync(HOOKS, `join ${client.sessionId}\n`);
    }

    async onLeave(client, ...rest) {
      await super.onLeave(client, ...rest);
      appendFileSync(HOOKS, `leave ${client.sessionId}\n`);
    }
  };

const definitions = {};
for (const [name, { source }] of Object.entries(rooms))
  definitions[name] = defineRoom(noting(await classIn(source)));

await defineServer({
  rooms: definitions,
  greet: false,
  express: (app) => app.get('/readyz', (_request, response) => response.end()),
  ...(PUBLIC_ADDRESS && {
    presence: new RedisPresence(STORE),
    driver: new RedisDriver(STORE),
    publicAddress: PUBLIC_ADDRESS,
  }),
}).listen(Number(PORT), '127.0.0.1');
console.log('listening');

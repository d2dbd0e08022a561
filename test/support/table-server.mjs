// A room of version 0.1 on a user's own server, which shares a Redis with others if the store is one.
import { defineRoom, defineServer, matchMaker, RedisDriver, RedisPresence } from 'colyseus';
import { CardTable } from './released-table.ts';

const { PORT, STORE, ALONE, CREATE_MS = '0' } = process.env;

class Table extends CardTable {
  async onCreate() {
    await new Promise((resolve) => setTimeout(resolve, Number(CREATE_MS)));
    super.onCreate();
    this.onMessage('peek', () => ({ deck: this.deck, state: this.state.toJSON() }));
  }
}

const cluster = !ALONE &&
  STORE.startsWith('redis://') && {
    presence: new RedisPresence(STORE),
    driver: new RedisDriver(STORE),
    publicAddress: `127.0.0.1:${PORT}`,
    selectProcessIdToCreateRoom: async () => matchMaker.processId,
  };
const server = defineServer({
  rooms: { table: defineRoom(Table).filterBy(['saveId']) },
  greet: false,
  ...cluster,
});
await server.listen(Number(PORT), '127.0.0.1');
console.log('listening');

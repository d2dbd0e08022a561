// A user's own Colyseus server with the console mounted and, with GAME_PORT, a game beside it on the same accounts.
import { schema, t } from '@colyseus/schema';
import { defineRoom, defineServer } from 'colyseus';
import { createServer, operatorConsole, SavedRoom } from 'tidekeep';

const { PORT, GAME_PORT, STORE, ADMIN_TOKEN } = process.env;

const accountOf = (token) =>
  token && { id: token.split(':')[0], name: `Captain ${token.split(':')[0]}`, token };

const State = schema({ count: t.uint32().default(0), here: t.map('boolean') }, 'Tally');

class Tally extends SavedRoom {
  saving = { store: STORE };
  state = new State();
  secrets = new Map([['code', [4, 2]]]);

  static onAuth(token) {
    return accountOf(token) || true;
  }

  onCreate() {
    this.onMessage('add', () => ++this.state.count);
    this.onMessage('save', () => this.save('Kept'));
  }

  onJoin({ sessionId }) {
    this.state.here.set(sessionId, true);
  }

  // It waits even for those who chose to leave, so a kick has to end that wait.
  async onLeave(client) {
    await this.allowReconnection(client, 600).catch(() => this.state.here.delete(client.sessionId));
  }
}

await defineServer({
  rooms: { tally: defineRoom(Tally).filterBy(['saveId']) },
  greet: false,
  express: (app) => app.use('/admin', operatorConsole({ adminToken: ADMIN_TOKEN })),
}).listen(Number(PORT), '127.0.0.1');

if (GAME_PORT) {
  const module = new URL('./ledger-game.mjs', import.meta.url);
  const { ledger } = await import(module);
  const options = { store: STORE, port: Number(GAME_PORT), adminToken: ADMIN_TOKEN, identify: accountOf };
  await createServer({ games: [ledger], gameModules: [module], ...options });
}
console.log('listening');

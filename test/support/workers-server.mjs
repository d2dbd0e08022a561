// The ledger game under `createServer` with two workers. While the file BROKEN exists, a new worker fails as soon as it has started.
import { existsSync } from 'node:fs';
import { createServer } from 'tidekeep';
import { ledger } from './ledger-game.mjs';

const { STORE, BROKEN } = process.env;

const server = await createServer({
  games: [ledger],
  gameModules: [new URL('./ledger-game.mjs', import.meta.url)],
  store: STORE,
  port: 0,
  processes: 2,
  adminToken: 'admin-token-for-tests',
  routes(app) {
    app.get('/pid', (_request, response) => response.json(process.pid));
    app.get('/read/:id', async ({ params }, response) => response.json(await server.worlds.read(params.id)));
    app.get('/hang', (_request, response) =>
      response.end(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)),
    );
    app.post('/stop', (_request, response) =>
      response.end(() => server.stop().then(() => console.log('stopped'))),
    );
  },
});
if (existsSync(BROKEN)) throw new Error('This release is broken');
if (server.isFirst) console.log(`first at ${server.port}`);

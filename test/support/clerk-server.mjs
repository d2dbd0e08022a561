// The clerk game in a process of its own. It prints each try of an effect, and with HANG set, finishes none.
import { parseArgs } from 'node:util';
import { createServer } from '../../dist/server/index.js';
import { clerk } from './clerk-game.mjs';

const text = { type: 'string' };
const { values } = parseArgs({
  allowPositionals: true,
  options: { store: text, port: text, 'admin-token': text },
});

const server = await createServer({
  games: [clerk],
  gameModules: [new URL('./clerk-game.mjs', import.meta.url)],
  store: values.store,
  port: Number(values.port),
  effects: {
    async pay(payload, { key }) {
      console.log(`paying for ${payload.for} with ${key}`);
      if (process.env.HANG) await new Promise(() => {});
    },
  },
  routes(app) {
    app.get('/worlds/:method', async ({ params, query }, response) => {
      const call = server.worlds[params.method](...JSON.parse(query.args));
      response.json({ value: await call.catch(({ code }) => ({ code })) });
    });
  },
});
console.log(`Running at ${server.url}`);

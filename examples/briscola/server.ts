import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createServer } from 'tidekeep';
import { game, type Result } from './game.ts';
import { openRatings } from './ratings.ts';

const ratings = openRatings(process.env.RATINGS ?? './ratings');
const page = process.env.PAGE ?? fileURLToPath(new URL('page/dist', import.meta.url));
if (!existsSync(page)) console.log('There is no page yet. Build it with: npx vite build page');

const { url } = await createServer({
  games: [game],
  effects: { rate: (result: Result, { key }) => ratings.rate(result, key) },
  store: process.env.STORE ?? './data',
  port: Number(process.env.PORT ?? 2567),
  adminToken: process.env.ADMIN_TOKEN,
  page: existsSync(page) ? page : undefined,
  routes(app) {
    // The best players or, with `?account=`, one player.
    app.get('/ratings', ({ query: { account } }, response) => {
      response.json(typeof account === 'string' ? ratings.of(account.slice(0, 100)) : ratings.best());
    });
  },
});
console.log(`Briscola is running at ${url}`);

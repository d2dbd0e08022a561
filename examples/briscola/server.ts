import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createServer } from 'tidekeep';
import { game, type Result } from './game.ts';
import { openRatings } from './ratings.ts';

const port = Number(process.env.PORT ?? 2567);
const ratings = openRatings(process.env.RATINGS ?? './ratings');

// The ratings are a service of their own: the best players, or with `?account=`, one player.
const board = createHttpServer((request, response) => {
  const account = new URLSearchParams(request.url?.split('?')[1]).get('account')?.slice(0, 100);
  response.writeHead(200, { 'content-type': 'application/json', 'access-control-allow-origin': '*' });
  response.end(JSON.stringify(account ? ratings.of(account) : ratings.best()));
});
await once(board.listen(Number(process.env.RATINGS_PORT ?? (port && port + 1)), '127.0.0.1'), 'listening');

const { url } = await createServer({
  games: [game],
  effects: { rate: (result: Result, { key }) => ratings.rate(result, key) },
  store: process.env.STORE ?? './data',
  port,
  adminToken: process.env.ADMIN_TOKEN,
  // Where Vite serves index.html.
  allowOrigins: [process.env.PAGE_ORIGIN ?? 'http://localhost:5173'],
});
console.log(
  `Briscola is running at ${url}, and its ratings at http://localhost:${(board.address() as AddressInfo).port}`,
);

import { createServer } from 'tidekeep';
import { game } from './game.ts';

const { url } = await createServer({
  games: [game],
  store: process.env.STORE ?? './data',
  port: Number(process.env.PORT ?? 2567),
  // Where Vite serves index.html.
  allowOrigins: [process.env.PAGE_ORIGIN ?? 'http://localhost:5173'],
});
console.log(`Coins is running at ${url}`);

// A player in Node, who picks up one coin and saves. Run it again with the token that it prints, and it goes on.
import { TidekeepClient } from 'tidekeep/client';
import type { game } from './game.ts';

const client = new TidekeepClient({
  url: `http://localhost:${process.env.PORT ?? 2567}`,
  token: process.argv[2],
});
if (!client.token) await client.createPlayer('Walker');
const [world = await client.createWorld({ game: 'coins' })] = await client.listWorlds();
const session = await client.join<typeof game>(world.id);
const me = () => session.view.players.get(session.character);
console.log(`Joined at tick ${session.view.tick} with ${me()?.coins} coins`);

const stopWalking = session.on('view', ({ coins }) => {
  const [player, coin] = [me(), ...coins.values()];
  if (player && coin)
    session.send('walk', { x: Math.sign(coin.x - player.x), y: Math.sign(coin.y - player.y) });
});
await new Promise((found) => session.on('events', found));
stopWalking();
await session.request('walk', { x: 0, y: 0 });

const { tick } = await session.save();
console.log(`Saved at tick ${tick} with ${me()?.coins} coins. Token: ${client.token}`);
session.leave();

import { TidekeepClient } from 'tidekeep/client';
import type { game } from './game.ts';

const TILE = 20;

const port = new URLSearchParams(location.search).get('port') ?? 2567;
const client = new TidekeepClient({ url: `http://127.0.0.1:${Number(port)}`, token: localStorage.token });
// A kept token is unknown to a server whose data folder was deleted.
const isUnknown = () =>
  client.me().then(
    () => false,
    ({ code }) => code === 'unauthorized',
  );
if (!client.token || (await isUnknown())) localStorage.token = (await client.createPlayer('Walker')).token;

const [invitedTo, invite] = location.hash.slice(1).split('/');
const ownWorld = async () => (await client.listWorlds())[0] ?? client.createWorld({ game: 'coins' });
const session = await client.join<typeof game>(invitedTo || (await ownWorld()).id, invite);
const world = await client.getWorld(session.worldId);
document.querySelector('a')?.setAttribute('href', `#${world.id}/${world.invite}`);

const say = (text: string) => document.querySelector('output')?.replaceChildren(text);
session.on('events', ([event]) => say(`${event.finder} found a coin.`));

const pen = document.querySelector('canvas')?.getContext('2d') as CanvasRenderingContext2D;
function draw(now: number) {
  const { players, coins } = session.view;
  pen.fillStyle = 'darkseagreen';
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.fillStyle = 'gold';
  for (const { x, y } of coins.values()) pen.fillRect(x * TILE + 5, y * TILE + 5, TILE - 10, TILE - 10);
  pen.fillStyle = 'navy';
  for (const player of players.values()) {
    const { x, y } = session.smooth(player, now);
    pen.fillRect(x * TILE, y * TILE, TILE, TILE);
    pen.fillText(`${player.name}: ${player.coins}`, x * TILE, y * TILE - 4);
  }
  requestAnimationFrame(draw);
}
requestAnimationFrame(draw);

const held = new Set<string>();
const axis = (less: string, more: string) => Number(held.has(more)) - Number(held.has(less));
const walk = () =>
  session.send('walk', { x: axis('ArrowLeft', 'ArrowRight'), y: axis('ArrowUp', 'ArrowDown') });
// A player stops when their connection drops, so the keys that are still held are sent again.
session.on('rejoined', walk);

function onKey({ type, key, repeat }: KeyboardEvent) {
  if (repeat) return;
  if (type === 'keydown') held.add(key);
  else held.delete(key);
  walk();
  if (type !== 'keydown' || key !== 'b') return;
  session.request('buyBoots').then(
    ({ coinsLeft }) => say(`You have boots, and ${coinsLeft} coins.`),
    (refusal) => say(refusal.message),
  );
}
addEventListener('keydown', onKey);
addEventListener('keyup', onKey);

// Walk about a field, pick up coins, and spend them on boots that wear out. There is no save code.
import { defineGame, mirror, randomInt, refuse, secondsToTicks } from 'tidekeep';
import { z } from 'zod';

const SIZE = 20;
const MOST_COINS = 12;
const BOOTS_PRICE = 3;

const Direction = z.strictObject({ x: z.int().min(-1).max(1), y: z.int().min(-1).max(1) });
const Coin = z.strictObject({ id: z.int(), x: z.int(), y: z.int() });
const Player = z.strictObject({
  id: z.string(),
  name: z.string(),
  x: z.number(),
  y: z.number(),
  heading: Direction,
  coins: z.int().min(0),
  /** A timer is the tick on which it ends. */
  bootsUntil: z.int(),
});
const World = z.strictObject({
  tick: z.int(),
  rng: z.int(),
  nextId: z.int(),
  players: z.array(Player).max(8),
  coins: z.array(Coin).max(MOST_COINS),
});
type World = z.infer<typeof World>;

function dropCoin(world: World) {
  world.coins.push({
    id: world.nextId++,
    x: randomInt(world, 0, SIZE - 1),
    y: randomInt(world, 0, SIZE - 1),
  });
}

/** Commands come only from characters that have joined. */
const playerOf = (world: World, id: string) =>
  world.players.find((player) => player.id === id) as z.infer<typeof Player>;

const onField = (at: number) => Math.min(Math.max(at, 0), SIZE - 1);

export const game = defineGame({
  id: 'coins',
  rulesVersion: 2,
  world: World,
  options: z.strictObject({ coins: z.int().min(0).max(MOST_COINS).default(6) }),
  events: z.strictObject({ finder: z.string() }),
  // Clients see all but the generator, from which they could tell where coins will fall.
  ...mirror(World.omit({ rng: true, nextId: true }), { smooth: { 'players.x': 0.05, 'players.y': 0.05 } }),

  create({ seed, options }) {
    const world: World = { tick: 0, rng: seed, nextId: 1, players: [], coins: [] };
    while (world.coins.length < options.coins) dropCoin(world);
    return world;
  },
  join(world, { id, name }) {
    if (world.players.some((player) => player.id === id)) return;
    world.players.push({
      id,
      name,
      x: SIZE / 2,
      y: SIZE / 2,
      heading: { x: 0, y: 0 },
      coins: 0,
      bootsUntil: 0,
    });
  },
  leave(world, id) {
    playerOf(world, id).heading = { x: 0, y: 0 };
  },

  commands: { walk: Direction, buyBoots: z.undefined() },
  handlers: {
    walk(world, heading, { character }) {
      playerOf(world, character).heading = heading;
    },
    buyBoots(world, _input, { character }) {
      const player = playerOf(world, character);
      if (player.coins < BOOTS_PRICE) return refuse('too_poor', `Boots cost ${BOOTS_PRICE} coins`);
      player.coins -= BOOTS_PRICE;
      player.bootsUntil = world.tick + secondsToTicks(20);
      return { coinsLeft: player.coins };
    },
  },

  step(world, { emit }) {
    for (const player of world.players) {
      const tilesPerTick = world.tick < player.bootsUntil ? 0.5 : 0.25;
      player.x = onField(player.x + player.heading.x * tilesPerTick);
      player.y = onField(player.y + player.heading.y * tilesPerTick);
      const found = world.coins.findIndex(
        ({ x, y }) => Math.abs(x - player.x) < 1 && Math.abs(y - player.y) < 1,
      );
      if (found < 0) continue;
      world.coins.splice(found, 1);
      player.coins++;
      emit({ finder: player.name });
    }
    if (world.tick % secondsToTicks(2) === 0 && world.coins.length < MOST_COINS) dropCoin(world);
  },

  bot:
    ({ character }) =>
    (view) => {
      const me = view.players.get(character);
      const [coin] = view.coins.values();
      if (!me || !coin) return [];
      if (me.coins >= BOOTS_PRICE) return [['buyBoots', undefined]];
      return [['walk', { x: Math.sign(coin.x - me.x), y: Math.sign(coin.y - me.y) }]];
    },
});

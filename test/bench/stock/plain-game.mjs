// The stock room's rules as the manual teaches: a zod world, `mirror`, and a command when a player's input changes.
import { z } from 'zod';
import { defineGame, mirror, random } from '../../../dist/server/index.js';
import { hand, layOut, movePlayer, newCells, newEnemy, newPlayer, paint, SCENARIOS, step } from './rules.mjs';

const integers = (...names) => Object.fromEntries(names.map((name) => [name, z.int()]));
const place = { x: z.number(), y: z.number() };
const listOf = (fields) => z.array(z.strictObject({ id: z.int(), kind: z.string(), ...fields })).max(5000);
const Input = z.strictObject(integers('dx', 'dy', 'seq'));
const Player = z.strictObject({
  id: z.string(),
  name: z.string(),
  ...place,
  ...integers('health', 'gold', 'wood', 'stone', 'seq'),
  held: Input,
});
const MOST_PLAYERS = 100;
const World = z.strictObject({
  ...integers('tick', 'rng', 'nextId'),
  players: z.array(Player).max(MOST_PLAYERS),
  enemies: listOf({ ...place, ...integers('tier', 'health', 'maxHealth') }),
  structures: listOf(integers('x', 'y', 'level', 'health', 'rotation', 'firedTick')),
  obstacles: listOf(integers('x', 'y', 'swings')),
  cells: z.array(z.int()).max(SCENARIOS.grid.cells),
});
const Shown = World.omit({ rng: true, nextId: true });

const playerOf = (world, id) => world.players.find((player) => player.id === id);

const rules = {
  scenarios: Object.keys(SCENARIOS),
  maxPlayers: MOST_PLAYERS,
  world: World,
  create({ seed, scenario = 'siege' }) {
    const world = { tick: 0, rng: seed, nextId: 1, players: [], cells: newCells(scenario) };
    for (const [name, list] of Object.entries(layOut(scenario, () => random(world)))) {
      world[name] = list.map((fields) => ({ id: world.nextId++, ...fields }));
    }
    return world;
  },
  join(world, { id, name }) {
    if (!playerOf(world, id)) world.players.push({ id, ...newPlayer(name), held: { dx: 0, dy: 0, seq: 0 } });
  },
  leave(world, id) {
    Object.assign(playerOf(world, id).held, { dx: 0, dy: 0 });
  },
  commands: { input: Input },
  handlers: {
    input(world, held, { character }) {
      playerOf(world, character).held = held;
    },
  },
  step(world) {
    const roll = () => random(world);
    for (const player of world.players) movePlayer(player, player.held);
    paint(world.cells, roll);
    for (const index of step(world).reverse()) {
      world.enemies.splice(index, 1);
      world.enemies.push({ id: world.nextId++, ...newEnemy(roll) });
    }
  },
  bot({ seed }) {
    const dice = { rng: seed };
    const held = hand(() => random(dice));
    let lastSeq = 0;
    return () => {
      const now = held();
      if (now.seq === lastSeq) return [];
      lastSeq = now.seq;
      return [['input', now]];
    };
  },
};

export const plain = defineGame({ id: 'plain', ...rules, ...mirror(Shown) });

/** The same, with the one declaration. A client's x and y are never further than this from the world's. */
const ERROR = 0.05;
export const smooth = defineGame({
  id: 'smooth',
  ...rules,
  ...mirror(Shown, {
    smooth: { 'enemies.x': ERROR, 'enemies.y': ERROR, 'players.x': ERROR, 'players.y': ERROR },
  }),
});

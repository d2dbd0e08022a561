// The stock room's rules on our host, which tells the host's cost from the island's. As in the island, input is
// sent when it changes, and clients get each enemy's place once a second and work out the rest.
import { schema, t } from '@colyseus/schema';
import { z } from 'zod';
import { defineGame, random, syncMap } from '../../../dist/server/index.js';
import { ARMIES, hand, layOut, movePlayer, newEnemy, newPlayer, step, TICKS_PER_SECOND } from './rules.mjs';
import { Enemy, Obstacle, Player, Structure } from './state.mjs';

const View = schema(
  {
    tick: t.number(),
    players: t.map(Player),
    enemies: t.map(Enemy),
    structures: t.map(Structure),
    obstacles: t.map(Obstacle),
  },
  'HostedView',
);

const numbers = (...names) => Object.fromEntries(names.map((name) => [name, z.number()]));
const listOf = (...names) =>
  z.array(z.strictObject({ kind: z.string(), ...numbers('id', 'x', 'y', ...names) })).max(2000);
const input = z.strictObject(numbers('dx', 'dy', 'seq'));
const player = z.strictObject({
  id: z.string(),
  name: z.string(),
  held: input,
  ...numbers('x', 'y', 'health', 'gold', 'wood', 'stone', 'seq'),
});
const find = (world, id) => world.players.find((each) => each.id === id);
const show = (shown, { id, held, ...fields }) => Object.assign(shown, fields);

/** By view: the tick that it shows, and its entries by their place in the world's lists. */
const mirrors = new WeakMap();

function mirrorOf(world, view) {
  if (!mirrors.has(view)) {
    syncMap(view.obstacles, world.obstacles, Obstacle, show);
    syncMap(view.structures, world.structures, Structure, show);
    const towers = world.structures.filter(({ kind }) => kind === 'tower');
    const shownTowers = towers.map((tower) => [tower, view.structures.get(String(tower.id))]);
    mirrors.set(view, { towers: shownTowers, enemies: [] });
  }
  return mirrors.get(view);
}

function project(world, view) {
  const { towers, enemies } = mirrorOf(world, view);
  view.tick = world.tick;
  syncMap(view.players, world.players, Player, (shown, { name, x, y, seq }) =>
    Object.assign(shown, { name, x, y, seq }),
  );
  for (const [tower, shown] of towers) shown.firedTick = tower.firedTick;
  world.enemies.forEach((enemy, slot) => {
    const entry = enemies[slot];
    if (entry?.id !== enemy.id) {
      if (entry) view.enemies.delete(String(entry.id));
      const shown = show(new Enemy(), enemy);
      view.enemies.set(String(enemy.id), shown);
      enemies[slot] = {
        id: enemy.id,
        shown,
        health: enemy.health,
        dueTick: world.tick + (slot % TICKS_PER_SECOND),
      };
      return;
    }
    if (entry.health !== enemy.health) entry.shown.health = entry.health = enemy.health;
    if (world.tick < entry.dueTick) return;
    entry.dueTick += TICKS_PER_SECOND;
    entry.shown.x = enemy.x;
    entry.shown.y = enemy.y;
  });
}

export const hosted = defineGame({
  id: 'stock-rules',
  scenarios: Object.keys(ARMIES),
  world: z.strictObject({
    ...numbers('tick', 'rng', 'nextId'),
    players: z.array(player).max(8),
    enemies: listOf('tier', 'health', 'maxHealth'),
    structures: listOf('level', 'health', 'rotation', 'firedTick'),
    obstacles: listOf('swings'),
  }),
  create({ seed, scenario = 'siege' }) {
    const world = { tick: 0, rng: seed, nextId: 1, players: [] };
    for (const [name, list] of Object.entries(layOut(scenario, () => random(world)))) {
      world[name] = list.map((fields) => ({ id: world.nextId++, ...fields }));
    }
    return world;
  },
  join(world, { id, name }) {
    if (!find(world, id)) world.players.push({ id, held: { dx: 0, dy: 0, seq: 0 }, ...newPlayer(name) });
  },
  leave: (world, id) => Object.assign(find(world, id).held, { dx: 0, dy: 0 }),
  commands: { input },
  handlers: { input: (world, held, { character }) => void Object.assign(find(world, character).held, held) },
  step(world) {
    for (const each of world.players) movePlayer(each, each.held);
    for (const slot of step(world)) {
      const { kind, tier, x, y, health, maxHealth } = newEnemy(() => random(world));
      Object.assign(world.enemies[slot], { id: world.nextId++, kind, tier, x, y, health, maxHealth });
    }
  },
  view: View,
  project,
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
});
